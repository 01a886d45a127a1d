"""Gathers the copy's state for the plant's row, with no name of a person in it."""

import hashlib
import json
import re
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from mes_curator.apps.lake.plant import PlantRow
from mes_curator.apps.lake.plant_state import PlantState, Row, TableState, TypeState, state_of
from mes_curator.apps.publish.tables import CopyTable
from mes_curator.core.store.session import Session
from mes_curator.ops.erasing.name import salted_hashes

# The other columns of staging_write_status are about one server, or a build makes them again.
STATUS = (
    *("last_mes_polled_at_utc", "curated_through_utc", "load_progress", "audit_progress"),
    *("retired_columns", "unfilled_columns", "model_signature", "versions_from_utc"),
    *("last_audited_at_utc", "last_reused_at_utc", "last_young_purge_at_utc", "purge_precedents"),
)


def copy_state(
    session: Session, tables: Sequence[CopyTable], plant: PlantRow, failed: Collection[str]
) -> str:
    """A type keeps its earlier state unless all its tables were sent. `failed` are types' names."""
    state, before = session.state, state_of(plant)["types"]
    records, schedule, erasures = (
        [dict(row) for row in state.read(state.tables[name].select())]
        for name in ("staging_curated_table", "staging_type_config", "staging_erasure")
    )
    record_of = {(row["staging_type_id"], row["table_name"]): row for row in records}
    types: dict[str, TypeState] = {}
    for table in (each for each in tables if each.described["kind"] not in ("mart", "view")):
        name, kind = table.described["model"], table.described["kind"]
        status = {} if name in failed else {column: table.status.get(column) for column in STATUS}
        record = record_of.get((name, table.name))
        own = types.setdefault(name, TypeState(tables={}, status=status, record=record))
        earlier = before[name]["tables"].get(kind) if name in before else None
        own["tables"][kind] = TableState(
            name=table.name,
            columns=[
                {"name": n, "type": t, "collation": c} for n, t, c in table.described["stored"]
            ],
            withheld=sorted(table.described["withheld"]),
            hashed=sorted({*table.hashed, *(earlier["hashed"] if earlier else ())}),
        )
    for own in types.values():
        is_hidden = any("delete_context" in each["withheld"] for each in own["tables"].values())
        if is_hidden and (text := own["status"].get("purge_precedents")):
            hidden = [_hidden(each, session, plant) for each in json.loads(text)]
            own["status"]["purge_precedents"] = json.dumps(hidden)
    types |= {name: before[name] for name in failed if name in before}
    database = session.dbt.credentials.type
    whole = PlantState(database=database, types=types, schedule=schedule, erasures=erasures)
    return json.dumps(whole, default=datetime.isoformat, separators=(",", ":"))


def _hidden(precedent: Row, session: Session, plant: PlantRow) -> dict[str, Any]:
    """A context can have a login. The macro has_context_of() knows it by these hashes."""
    if "hashes" in precedent:
        return precedent
    salt = hashlib.sha256(plant.copy_id.encode()).hexdigest()[:32]
    cohort = re.sub("[0-9]", "", precedent["context"] or "")
    found = salted_hashes(salt, [cohort], session.engine.name)
    hashes = [{"salt": salt, "hash": each} for each in sorted(found)]
    return precedent | {"context": "(not in the lake)", "hashes": hashes}
