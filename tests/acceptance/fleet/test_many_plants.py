"""Trino refuses a query of more than 150 stages. `-s` shows the times of performance.md."""

import shutil
import time

import pytest
from deltalake import DeltaTable

from support.fleet import HOUR, HeadOffice, oee_day, write_plant

PLANTS = 500


@pytest.mark.trino
@pytest.mark.slow
def test_500_plants_build_on_trino_with_its_default_limits(trino_server, lake, tmp_path):
    office = HeadOffice(tmp_path / "office", trino_server)
    write_plant(lake, "plant-0")
    for number in range(1, PLANTS):
        shutil.copytree(lake / "plant-0", lake / f"plant-{number}")

    for run, good in (("first", 720), ("next", 800)):
        write_plant(lake, "plant-7", fct_oee_day=[oee_day(good=good, rejected=800 - good)])
        started = time.monotonic()
        office.run(lake)
        print(f"The {run} run took {time.monotonic() - started:.0f} s.")

        totals = "select count(*), sum(good_qty) from fleet_oee_day"
        assert office.sql(totals) == [(PLANTS, 720 * (PLANTS - 1) + good)]
    assert office.sql("select plant_id from fleet_oee_plant where oee_rank = 1") == [("plant-7",)]
    causes = "select cause, plant_count, downtime_seconds from fleet_cause order by cause_rank"
    assert office.sql(causes) == [("Fault", PLANTS, 750 * HOUR), ("Jam", PLANTS, 250 * HOUR)]

    # As happens after a hundred runs.
    for log in trino_server.warehouse.glob(f"{office.schema}_lake/_kept_*/_delta_log"):
        DeltaTable(log.parent).create_checkpoint()
    assert any(trino_server.warehouse.glob(f"{office.schema}_lake/*/*/*.checkpoint.parquet"))
    office.rows("call system.flush_metadata_cache()")
    kept = f"select count(*), sum(good_qty) from {office.schema}_lake.fct_oee_day"
    assert office.sql(kept) == office.sql(totals)
