"""Which project each runner has."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any

from mes_curator.core.store.state import State
from mes_curator.ops.checks.strict import Reason, reason


def read_runners(state: State, now: datetime, grace: timedelta) -> list[dict[str, Any]]:
    """Without those that have been silent for long, or that a later start has replaced."""
    if (table := state.tables.get("staging_runner")) is None:
        return []
    leases = state.read(state.tables["staging_curator_status"].select())
    renewed = {row["holder_id"]: row["service_last_ran_utc"] for row in leases}
    rows, runners = state.read(table.select().order_by("host", "since_utc")), []
    for row in rows:
        seen = max(row["seen_at_utc"], renewed.get(row["runner_id"]) or datetime.min)
        is_replaced = any(
            other["host"] == row["host"] and other["since_utc"] > seen
            for other in rows
            if other["runner_id"] != "once"
        )
        if now - seen <= grace + timedelta(seconds=row["interval_seconds"]) and not is_replaced:
            runners.append(
                {
                    "host": row["host"],
                    "is_holder": row["runner_id"] in renewed,
                    "project": row["project"],
                    "since_utc": row["since_utc"],
                    "seen_at_utc": seen,
                    "refusal": row["refusal"],
                }
            )
    return runners


def difference_reasons(runners: Sequence[dict[str, Any]], grace: timedelta) -> Iterator[Reason]:
    """Only once both have been seen that long after the later one took up its project."""
    if any(
        min(a["seen_at_utc"], b["seen_at_utc"]) - max(a["since_utc"], b["since_utc"]) > grace
        for a in runners
        for b in runners
        if a["project"] != b["project"]
    ):
        projects = ", ".join(f"{each['host']} has {each['project']}" for each in runners)
        yield reason(
            "projects_differ",
            f"The runners have different projects: {projects}. A takeover would restate history. "
            "Give each the same files and vars.",
        )


def refusal_reasons(runners: Sequence[dict[str, Any]]) -> Iterator[Reason]:
    for each in runners:
        if each["refusal"]:
            yield reason("project_refused", refusal_message(each))


def refusal_message(runner: dict[str, Any]) -> str:
    return (
        f"{runner['host']} has refused the edited project, and runs on with "
        f"{runner['project']}. {runner['refusal']}"
    )
