"""The state that a restore leaves: from where the next cycle reads MES, and whose copy it is."""

import json
import uuid
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from mes_curator.apps.lake.plant import PlantRow
from mes_curator.apps.lake.plant_state import Row, state_of
from mes_curator.apps.restore.plan import TypePlan
from mes_curator.core.store.state import State
from mes_curator.ops.control.record import last_commands

MARKS = ("last_mes_polled_at_utc", "curated_through_utc")


def typed(table: sa.Table, row: Row) -> Row:
    """With times as times, and only the columns that this release has."""
    return {
        name: datetime.fromisoformat(value) if value and name.endswith("_utc") else value
        for name, value in row.items()
        if name in table.c
    }


def first_statements(state: State, plant: PlantRow) -> Iterator[sa.Executable]:
    """A new copy_id has the lake refuse the old server, once this copy has published."""
    own, lakes, erasures = (
        state.tables[f"staging_{name}"] for name in ("lake_copy", "lake_status", "erasure")
    )
    identity = {"copy_id": str(uuid.uuid4()), "plant_id": plant.plant_id, "heir_to": plant.copy_id}
    is_known = bool(state.read(own.select()))
    yield own.update().values(identity) if is_known else own.insert().values(place=1, **identity)
    yield lakes.update().values(published_at_utc=None, row_counts=None)
    known = {(row["erased_column"], row["erased_hash"]) for row in state.read(erasures.select())}
    for row in state_of(plant)["erasures"]:
        if (row["erased_column"], row["erased_hash"]) not in known:
            yield erasures.insert().values(typed(erasures, row))


def last_statements(
    state: State, plant: PlantRow, types: list[TypePlan], short: Collection[str]
) -> Iterator[sa.Executable]:
    """The types that are `short` of a file's rows are read from MES in full."""
    status, records, config, marts = (
        state.tables[f"staging_{name}"]
        for name in ("write_status", "curated_table", "type_config", "mart_status")
    )
    found = state_of(plant)
    statuses = {row["staging_type_id"]: row for row in state.read(status.select())}
    recorded = {row["table_name"] for row in state.read(records.select())}
    for plan in types:
        name, known = plan["name"], found["types"].get(plan["name"])
        values = _status(statuses[name], typed(status, known["status"]) if known else {}, plan)
        if name in short:
            values |= {"last_mes_polled_at_utc": None, "load_progress": None}
        yield status.update().where(status.c.staging_type_id == name).values(values)
        if plan["record"]["table_name"] not in recorded:
            record = (known and known["record"]) or plan["record"]
            source = {column: record[column] for column in ("mes", "source_table", "key_columns")}
            yield records.insert().values(plan["record"] | source)

    commands = last_commands(state, ("pause", "resume", "schedule"))
    for row in found["schedule"]:
        name = row["staging_type_id"]
        if name not in commands or commands[name]["done_at_utc"] < plant.published_at_utc:
            values = {n: v for n, v in typed(config, row).items() if n != "staging_type_id"}
            yield config.update().where(config.c.staging_type_id == name).values(values)
    # The restored rows have old stamps, so only a rebuild counts them.
    yield marts.update().values(signature=None)


def _status(own: Mapping[Any, Any], lake: Row, plan: TypePlan) -> Row:
    """With no mark in the lake, all of MES is read, and all of the delete log."""
    values = dict(lake)
    if own["curated_through_utc"]:
        # Each row is as current as the side that it came from, so the earlier mark holds for all.
        is_whole = not (own["load_progress"] or lake.get("load_progress"))
        times = [side.get(mark) for side in (own, lake) for mark in MARKS]
        mark = min(filter(None, times)) if is_whole and all(times) else None
        values = {"last_mes_polled_at_utc": mark, "load_progress": None}
        values |= {"curated_through_utc": mark or own["curated_through_utc"]}
        values |= {"audit_progress": own["audit_progress"] or lake.get("audit_progress")}
        values |= {"versions_from_utc": lake.get("versions_from_utc") or own["versions_from_utc"]}
        precedents = _stored(own, "purge_precedents") or []
        precedents += [x for x in _stored(lake, "purge_precedents") or [] if x not in precedents]
        values["purge_precedents"] = json.dumps(precedents) if precedents else None

    # An audit that was under way begins again, since some of the rows that it had passed are new.
    begun = _stored(values, "audit_progress")
    filling = sorted({*plan["backfill"]["filling"], *(begun["filling"] if begun else ())})
    audit = json.dumps(plan["backfill"] | {"filling": filling}) if filling or begun else None
    # The next build is a sweep, and sets each flag by the records, which can be a build ahead.
    unknown = ("last_swept_at_utc", "last_compared_at_utc", "last_snapshot", "last_judged_entry")
    values |= dict.fromkeys((*unknown, "model_checksum"))
    return values | {"audit_progress": audit, "judged_under": "restore" if lake else None}


def _stored(row: Mapping[Any, Any], column: str) -> Any:
    return json.loads(row.get(column) or "null")
