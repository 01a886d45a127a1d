"""What a restore needs beside the tables. It is JSON, in the column `state` of the plant's row."""

import json
from typing import Any, Literal, TypedDict

from mes_curator.apps.lake.plant import PlantRow

Kind = Literal["type", "versions", "departures"]
# A row of a state table, with its times as text.
Row = dict[str, Any]


class StoredColumn(TypedDict):
    name: str
    type: str | None
    collation: str | None


class TableState(TypedDict):
    # Its folder in the lake.
    name: str
    # All that it has in the database.
    columns: list[StoredColumn]
    # In lower case: those that the lake does not get in clear, and those that it has had hashes in.
    withheld: list[str]
    hashed: list[str]


class TypeState(TypedDict):
    tables: dict[str, TableState]
    # Of staging_write_status, from before the tables were read: the marks are never too late.
    status: Row
    # Of staging_curated_table.
    record: Row | None


class PlantState(TypedDict):
    # The dbt adapter.
    database: str
    types: dict[str, TypeState]
    # staging_type_config and staging_erasure.
    schedule: list[Row]
    erasures: list[Row]


def state_of(row: PlantRow) -> PlantState:
    """It is empty in a lake of an earlier release, and until a pass has ended."""
    empty = PlantState(database="", types={}, schedule=[], erasures=[])
    found: PlantState = json.loads(row.state) if row.state else empty
    return found
