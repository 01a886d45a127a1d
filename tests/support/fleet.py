"""A lake written as a publisher would leave it, and `curator fleet` on either engine."""

import os
from contextlib import chdir
from datetime import date, datetime
from itertools import count
from unittest.mock import patch

import duckdb
import pyarrow as pa
import pytest
import yaml
from click.testing import CliRunner
from deltalake import write_deltalake

from mes_curator import cli
from mes_curator.apps.lake import plant
from support.site import ago

DAY, SHIFT, HOUR = date(2025, 3, 4), datetime(2025, 3, 3, 22), 3600.0
ENGINES = ["duckdb", pytest.param("trino", marks=pytest.mark.trino)]
_schemas = count()


def oee_day(ent_id=1, day=DAY, *, run=6, down=2, expected=1000, good=720, rejected=80):
    """As it stands: availability 0.75, performance 0.8, quality 0.9 and OEE 0.54."""
    row = {"ent_id": ent_id, "shift_day": day, "shift_count": 1}
    row |= {"runtime_seconds": run * HOUR, "downtime_seconds": down * HOUR}
    row |= {"excluded_seconds": 0.0, "unrated_seconds": 0.0, "expected_qty": float(expected)}
    return row | {"good_qty": float(good), "rejected_qty": float(rejected)}


def usual_tables():
    """One line, for one shift that starts the day before in UTC."""
    shift = {"ent_id": 1, "shift_start_utc": SHIFT}
    made = shift | {"item_id": "A", "is_byproduct": 0, "good_qty": 0.0, "rejected_qty": 0.0}
    event = shift | {"shift_day": DAY, "is_downtime": 1}
    reason = {"ent_id": 1, "month_start": DAY.replace(day=1), "runtime_seconds": 6 * HOUR}
    reason |= {"reas_grp_desc": "Faults", "is_failure": 1, "stop_count": 2}
    lot = {"item_id": "A", "lot_no": "L1", "date_in_utc": SHIFT.replace(microsecond=123456)}
    return {
        "fct_oee_day": [oee_day()],
        "fct_oee_shift": [shift | {"shift_day": DAY}],
        "fct_utilization": [
            event | {"reas_cd": 1, "duration_seconds": 6 * HOUR, "is_downtime": 0},
            event | {"reas_cd": 2, "duration_seconds": 0.5 * HOUR},
            event | {"reas_cd": 3, "duration_seconds": 1.5 * HOUR},
        ],
        "fct_downtime_reason": [
            reason | {"reas_cd": 2, "reas_desc": "Jam", "downtime_seconds": 0.5 * HOUR},
            reason | {"reas_cd": 3, "reas_desc": "Fault", "downtime_seconds": 1.5 * HOUR},
        ],
        "fct_production": [
            made | {"qty_prod": 720.0, "good_qty": 720.0},
            made | {"qty_prod": 80.0, "rejected_qty": 80.0},
            made | {"qty_prod": 5.0, "is_byproduct": 1},
        ],
        "fct_inventory_on_hand": [lot | {"qty_left": 30.0}, lot | {"qty_left": 12.5}],
        "dim_entity": [{"ent_id": 1, "ent_name": "Filler", "ent_path": "A", "target_oee": 60.0}],
        "dim_item": [{"item_id": "A", "item_desc": "Ale", "uom_abbreviation": "l"}],
    }


def write_plant(lake, plant_id, behind=60, edit=None, problem=None, **tables):
    """`tables` replace the usual ones, and None leaves one out. `edit` changes each pyarrow table.

    `behind` is in seconds. With None, the plant has no row of its publisher's.
    """
    for name, rows in (usual_tables() | tables).items():
        if rows is None:
            continue
        table = pa.Table.from_pylist(rows)
        table = table.append_column("plant_id", pa.repeat(plant_id, len(rows)))
        write_table(lake, plant_id, name, edit(table) if edit else table)
    if behind is not None:
        row = {"plant_id": plant_id, "copy_id": "1", "time_zone": "Asia/Tokyo", "problem": problem}
        row |= {"published_at_utc": ago(), "current_through_utc": ago(seconds=behind)}
        write_table(lake, plant_id, plant.TABLE, pa.Table.from_pylist([row], plant.SCHEMA))


def write_table(lake, plant_id, name, table):
    write_deltalake(f"{lake}/{plant_id}/{name}", table, mode="overwrite", schema_mode="overwrite")


def retyped(**types):
    """An `edit` that casts these columns, in each table that has them."""

    def edit(table):
        fields = [(field.name, types.get(field.name, field.type)) for field in table.schema]
        return table.cast(pa.schema(fields))

    return edit


class HeadOffice:
    """A folder in which `curator fleet` is run. With a Trino server it has a profile for that."""

    def __init__(self, folder, trino=None):
        self.folder, self.trino, self.schema = folder, trino, f"fleet_{next(_schemas)}"
        self.page = folder / "fleet.html"
        folder.mkdir(exist_ok=True)
        if trino:
            profile = {"target": "trino", "outputs": {"trino": trino.output(self.schema)}}
            (folder / "profiles.yml").write_text(yaml.safe_dump({"mes_fleet": profile}))

    def run(self, lake, *options, exit_code=0):
        """In this process. Returns the log."""
        # The user's own dbt settings and profile must not reach a test.
        own = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
        own["DBT_PROFILES_DIR"] = str(self.folder)
        with chdir(self.folder), patch.dict(os.environ, own, clear=True):
            arguments = ["fleet", "--from", *map(str, (lake, *options))]
            self.result = CliRunner().invoke(cli.main, arguments, catch_exceptions=False)
        assert self.result.exit_code == exit_code, self.result.output
        return self.result.stderr

    def rows(self, query):
        if self.trino:
            return self.trino.sql(query, self.schema)
        with duckdb.connect(self.folder / "fleet.duckdb", read_only=True) as database:
            return database.sql(query).to_arrow_table().to_pylist()

    def sql(self, query):
        """Tuples, rounded since a sum depends on its order."""
        return [tuple(map(rounded, row.values())) for row in self.rows(query)]

    def tables(self):
        schema = self.schema if self.trino else "main"
        query = f"select table_name from information_schema.tables where table_schema = '{schema}'"
        return {name for (name,) in self.sql(query)}


def rounded(value):
    return float(f"{value:.10g}") if isinstance(value, float) else value
