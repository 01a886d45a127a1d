"""What an earlier run has left at head office never passes for today's."""

import time

import pyarrow.parquet as pq
import pytest

from mes_curator.apps.fleet.project_files import copy_fleet_project
from mes_curator.core.dbt.inputs import TICK_SECONDS
from support.fleet import HeadOffice, write_plant


def test_a_table_leaves_with_its_model_unless_no_run_could_make_it_again(office, lake):
    copy_fleet_project(office.folder)
    write_plant(lake, "a")
    models = {
        "gone": "select 1 as n",
        "frozen": "select 1 as n",
        "grown": "select 1 as n",
        # By default Trino allows no insert.
        "ledger": "{{ config(materialized='incremental', full_refresh=true) }} select 2 as n",
    }
    for name, text in models.items():
        (office.folder / f"models/{name}.sql").write_text(text)
    office.run(lake)
    before = office.tables()

    for name in models:
        (office.folder / f"models/{name}.sql").unlink()
    (office.folder / "models/grown.sql").write_text(models["ledger"])
    (office.folder / "models/own.yml").write_text(
        "sources: [{name: own, schema: '{{ target.schema }}', tables: [{name: frozen}]}]"
    )
    log = office.run(lake)

    assert before - office.tables() == {"gone"}
    assert "gone, which no model builds any more" in log
    assert office.sql("select n from grown") == [(2,)]
    (office.folder / "models/grown.sql").unlink()
    office.run(lake)
    assert "grown" in office.tables()


@pytest.mark.slow
def test_so_it_does_when_a_run_repeats_the_sql_of_an_earlier_project(lake, tmp_path):
    office = HeadOffice(tmp_path / "office")
    copy_fleet_project(office.folder)
    write_plant(lake, "a")
    (office.folder / "models/own.sql").write_text("{{ config(enabled=var('has')) }} select 1")
    time.sleep(2 * TICK_SECONDS)

    for has in (True, False, True, False):
        office.run(lake, "--vars", f"{{has: {has}}}")
        assert ("own" in office.tables()) == has


def test_a_damaged_part_is_read_again_and_a_damaged_database_is_named(lake, tmp_path):
    office, oee = HeadOffice(tmp_path / "office"), "select plant_id, oee from fleet_oee_plant"
    write_plant(lake, "a")
    office.run(lake)
    parts = sorted(office.folder.glob("fleet.duckdb.sources/*.parquet"))
    for part in parts:
        if "expected_qty" in (rows := pq.read_table(part)).column_names:
            place = rows.column_names.index("good_qty")
            pq.write_table(rows.set_column(place, "good_qty", [[1.0]]), part)
        else:
            part.write_bytes(part.read_bytes()[:50])

    office.run(lake)

    assert office.sql(oee) == [("a", 0.54)]
    assert len(list(office.folder.glob("fleet.duckdb.sources/*.parquet"))) == len(parts)

    file = office.folder / "fleet.duckdb"
    whole = file.read_bytes()
    for damaged in (b"", whole[:5000], whole[:4200] + b"x" * 9000 + whole[13200:]):
        file.write_bytes(damaged)
        assert "the file is damaged" in office.run(lake, exit_code=2)
    file.unlink()
    office.run(lake)
    assert office.sql(oee) == [("a", 0.54)]
