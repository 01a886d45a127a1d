"""The two largest tables are kept as sums, and as rows only for what reads the rows."""

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import write_deltalake

from mes_curator.apps.fleet.project_files import copy_fleet_project
from support.fleet import HOUR, usual_tables, write_plant


def test_sums_add_up_over_files_and_a_model_can_still_read_the_rows(office, lake):
    def kept_events():
        parts = map(pq.read_table, office.folder.glob("fleet.duckdb.sources/*.parquet"))
        return sum(len(part) for part in parts if "duration_seconds" in part.column_names)

    write_plant(lake, "a")
    jam, made = usual_tables()["fct_utilization"][1], usual_tables()["fct_production"][2]
    more = {
        "fct_utilization": [jam, jam, jam | {"duration_seconds": -60.0}],
        "fct_production": [made, made, made | {"qty_prod": None}],
    }
    for table, rows in more.items():
        added = pa.Table.from_pylist([row | {"plant_id": "a"} for row in rows])
        write_deltalake(lake / "a" / table, added, mode="append")
    downtime = "select reas_cd, downtime_seconds from fleet_downtime_day order by 1"

    office.run(lake)

    assert office.sql(downtime) == [(2, 1.5 * HOUR), (3, 1.5 * HOUR)]
    assert office.sql("select good_qty, byproduct_qty from fleet_production_item") == [(720, 15)]
    if office.trino:
        assert office.sql(f"select count(*) from {office.schema}_lake.fct_utilization") == [(6,)]
        return
    assert kept_events() == 3

    copy_fleet_project(office.folder)
    own = "select count(*) as events from {{ source('lake', 'fct_utilization') }}"
    (office.folder / "models/own.sql").write_text(own)
    office.run(lake)
    assert office.sql("select events from own") == [(6,)] and kept_events() == 3 + 6

    sums = office.folder / "models/lake_sums.yml"
    sums.write_text(sums.read_text().replace("[duration_seconds]", "[shift_day]"))
    assert "the sum of downtime_sums has to list" in office.run(lake, exit_code=2)
