"""Why a lake fails `status --strict`. It reads what the publisher has noted, and never the lake."""

import json
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any, TypedDict

from mes_curator.core.store.state import State
from mes_curator.ops.checks.strict import Reason, reason


class RowCount(TypedDict):
    # How many more rows a curated table has in the lake, and how many of those are known of.
    more: int
    accepted: int
    # While the publisher finds this again, `more` still holds.
    basis: int | None


def row_counts(lake: Mapping[Any, Any]) -> dict[str, RowCount]:
    counts: dict[str, RowCount] = json.loads(lake.get("row_counts") or "{}")
    return counts


def lake_reasons(state: State, now: datetime, grace: timedelta) -> Iterator[Reason]:
    lakes = state.tables.get("staging_lake_status")
    rows = [] if lakes is None else state.read(lakes.select().order_by("lake_uri"))
    statuses = state.read(state.tables["staging_write_status"].select()) if rows else []
    began = {x["staging_type_id"]: x.get("versions_from_utc") for x in statuses}
    for lake in rows:
        uri, tried, counts = lake["lake_uri"], lake["tried_at_utc"], row_counts(lake)
        forget = f'If the lake is no longer used, run `curator forget "{uri}"`.'
        # An earlier release did not say whether an error was the lake's or the copy's.
        if lake["error"] and lake.get("has_failed") in (None, True):
            yield reason("lake_failing", f"Publishing to {uri} fails: {lake['error']} {forget}")
        if tried and now - tried > timedelta(seconds=lake.get("interval_seconds") or 60) + grace:
            yield reason(
                "lake_late",
                f"No pass of `curator publish` to {uri} has ended since {tried:%Y-%m-%d %H:%M} "
                f"UTC. Check that it is up. If it runs rarely, give it --interval. {forget}",
            )
        if more := [f"{n} ({x['more']:,})" for n, x in counts.items() if x["more"] > x["accepted"]]:
            yield reason(
                "lake_has_more",
                f"The lake {uri} has more rows than the copy: {', '.join(more)}. Run "
                f'`curator restore --from "{uri}"`. To go on without them, run '
                f'`curator publish --to "{uri}" --accept-loss`.',
            )
        elif anew := [n for n in counts if tried and (began.get(n) or tried) > tried]:
            yield reason(
                "lake_has_more",
                f"Loaded anew or restored since the last pass to {uri}, which may have more rows: "
                f"{', '.join(anew)}. The next pass of `curator publish` counts them.",
            )
