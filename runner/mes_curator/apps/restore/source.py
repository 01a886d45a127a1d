"""A plant in a lake, as a restore reads it."""

import json
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from mes_curator.apps.lake import plant
from mes_curator.apps.lake.exact import EXACT, exact_texts, odd_values, origin
from mes_curator.apps.lake.location import Lake, LakeError
from mes_curator.apps.lake.plant import PlantRow, read_plant
from mes_curator.apps.lake.plant_state import StoredColumn, TableState, state_of
from mes_curator.apps.publish.hashing import HASH
from mes_curator.apps.publish.lake_table import LakeFile, LakeTable
from mes_curator.apps.publish.tables import PLANT_COLUMN
from mes_curator.apps.restore.plan import Column
from mes_curator.base.errors import SetupError
from mes_curator.core.store.session import Session

log = logging.getLogger(__name__)

SUFFIXES = {"type": "", "versions": "_versions", "departures": "_departures"}
# A type or a collation goes into a statement as it is.
PLAIN_SQL = re.compile(r'(?:[\w .\[\]]|"[^"]*"|\((?:[\w ,\[\]-]|\'[^\']*\')*\))*')


def find_plant(session: Session, lake: Lake) -> PlantRow:
    plant_id, folders = str(session.plan["settings"].get("plant_id") or ""), lake.folders()
    if plant_id in folders and (row := read_plant(lake, plant_id)):
        return row
    plants = [name for name in folders if plant.TABLE in lake.folders(name)]
    if not plants:
        raise SetupError(f"{lake.uri} has no plant. Give the URI that `curator publish` was given.")
    cause = f"{lake.uri} has no plant {plant_id}" if plant_id else "The var plant_id is not set"
    raise SetupError(
        f"{cause}. Name one of the lake's plants, as in --vars '{{plant_id: \"{plants[0]}\"}}'. "
        f"They are: {', '.join(plants)}."
    )


@dataclass
class SourceTable:
    table: LakeTable
    # By the database's name, in lower case.
    columns: dict[str, StoredColumn]
    fields: dict[str, str]
    blank: set[str]
    hashed: set[str]

    def values(self, file: LakeFile, wanted: Sequence[Column], as_text: bool) -> pa.Table:
        """The file's rows, with the `wanted` columns in a form that the database takes exactly."""
        rows = self.table.read(file)
        arrays = [self._values(rows, column, as_text) for column in wanted]
        return pa.table(arrays, [f"c{place}" for place in range(len(wanted))])

    def _values(self, rows: pa.Table, column: Column, as_text: bool) -> pa.Array:
        key = column["name"].lower()
        if (name := self.fields.get(key, "")) not in rows.column_names:
            return pa.nulls(len(rows), pa.string())
        values, has_zone = rows[name], "with time zone" in column["type"]
        if key in self.hashed and values.type == pa.string():
            return pc.if_else(pc.match_substring_regex(values, HASH), None, values)
        if pa.types.is_binary(values.type):
            return values
        # A numeric with no size would keep the zeros that the lake has padded it with.
        is_padded = pa.types.is_decimal(values.type) and "(" not in column["type"]
        if as_text or has_zone or is_padded or odd_values(rows, name) is not None:
            return exact_texts(rows, name, has_zone)
        return values.cast(pa.timestamp("us")) if pa.types.is_timestamp(values.type) else values


def type_tables(
    session: Session, lake: Lake, row: PlantRow
) -> Iterator[tuple[str, dict[str, SourceTable]]]:
    """Each type that the lake has, with its three tables."""
    states, folders = state_of(row)["types"], lake.folders(row.plant_id)
    if unknown := sorted(states.keys() - session.plan["types"].keys()):
        raise SetupError(
            f"The lake has types that this project has no model for: {', '.join(unknown)}. "
            "Restore from the plant's own project."
        )
    database = session.dbt.credentials.type
    is_same_kind = state_of(row)["database"] == database
    for name in session.plan["types"]:
        known = states[name]["tables"] if name in states else {}
        folder = known["type"]["name"] if known else name
        if not known and folder not in folders:
            log.info("%s is not in the lake. The next cycle loads it from MES.", name)
            continue
        tables = {}
        for kind, suffix in SUFFIXES.items():
            found = LakeTable(lake, row.plant_id, folder + suffix)
            if found.schema is None and kind in known and states[name]["status"]:
                raise LakeError(
                    f"{lake.uri}/{row.plant_id}/{folder}{suffix} is missing. Put it back."
                )
            tables[kind] = source_table(found, known.get(kind), database, is_same_kind)
        if tables["type"].table.schema is not None:
            yield name, tables


def source_table(
    table: LakeTable,
    state: TableState | None = None,
    database: str = "",
    is_same_kind: bool = False,
) -> SourceTable:
    """The table's own columns count, since it can be a pass ahead of the `state`."""
    columns = {
        each["name"].lower(): each if is_same_kind else each | {"type": None, "collation": None}
        for each in (state["columns"] if state else ())
    }
    withheld = json.loads(table.stored_description() or "{}").get("withheld", {})
    fields, schema = {}, table.schema or pa.schema([])
    is_history = "recorded_at_utc" in schema.names and "departure" in schema.names
    for field in schema:
        if was := origin(field):
            if not was.place:
                continue
            kind, collation = (
                (was.sql_type, was.collation) if was.database == database else ("", "")
            )
            column = StoredColumn(name=was.name, type=kind or None, collation=collation or None)
        elif (
            state
            or field.name in (PLANT_COLUMN, EXACT)
            or (is_history and field.name == "curated_at_utc")
        ):
            continue
        else:
            name = PLANT_COLUMN if field.name == f"mes_{PLANT_COLUMN}" else field.name
            column = StoredColumn(name=name, type=None, collation=None)
        columns[column["name"].lower()], fields[column["name"].lower()] = column, field.name
    for column in columns.values():
        if not all(
            PLAIN_SQL.fullmatch(text or "") for text in (column["type"], column["collation"])
        ):
            raise LakeError(f"The lake gives the column {column['name']} a type that is none.")
    blank = {*withheld, *(state["withheld"] if state else ())}
    return SourceTable(table, columns, fields, blank, set(state["hashed"] if state else ()))
