"""The table of one row in which a plant says whose its tables are, and how current."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from mes_curator.apps.lake.data_files import read_rows
from mes_curator.apps.lake.location import Lake, LakeError, reaching
from mes_curator.apps.lake.store import open_store

TABLE = "_curator"
SCHEMA = pa.schema(
    {
        "plant_id": pa.string(),
        "copy_id": pa.string(),
        "time_zone": pa.string(),
        "published_at_utc": pa.timestamp("us", "UTC"),
        "current_through_utc": pa.timestamp("us", "UTC"),
        "problem": pa.string(),
        "tables": pa.string(),
        "state": pa.string(),
    }
)


@dataclass(frozen=True)
class PlantRow:
    plant_id: str
    # Made when a copy first publishes, and kept in its database.
    copy_id: str
    # The plant's var mes_time_zone.
    time_zone: str | None
    # When a publisher last wrote this row, by the clock of the plant's database.
    published_at_utc: datetime
    # The lake has what MES had at this time. None until all its tables have been published.
    current_through_utc: datetime | None
    # Why that time is standing still, if the publisher knows.
    problem: str | None
    # The tables that this time holds for, with commas between. None until a pass has ended.
    tables: str | None = None
    # For a restore: see plant_state.py. An earlier release wrote none.
    state: str | None = None

    def keeps_current(self, table: str) -> bool:
        return self.tables is None or table in self.tables.split(",")


def read_plant(lake: Lake, plant_id: str) -> PlantRow | None:
    """None if no copy has published under this name."""
    table = lake.open(plant_id, TABLE)
    if table is None:
        return None
    store = open_store(lake, plant_id, TABLE)
    with reaching(lake):
        paths = table.get_add_actions().column("path").to_pylist()
        files = [read_rows(store, unquote(path)) for path in paths]
    rows = [row for file in files if file is not None for row in file.to_pylist()]
    return plant_row(lake, plant_id, rows)


def plant_row(lake: Lake, plant_id: str, rows: list[dict[str, Any]]) -> PlantRow:
    if len(rows) != 1 or not rows[0].keys() >= set(SCHEMA.names) - {"state"}:
        raise LakeError(
            f"{lake.uri}/{plant_id}/{TABLE} is damaged. Put it back from a backup of the lake. Or, "
            "if the plant's copy is whole, move that folder away and publish again."
        )
    found = {"state": None} | rows[0]
    values: dict[str, Any] = {name: found[name] for name in SCHEMA.names}
    times: dict[str, Any] = {
        n: v.replace(tzinfo=None) for n, v in values.items() if isinstance(v, datetime)
    }
    return PlantRow(**values | times)
