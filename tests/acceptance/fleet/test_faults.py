"""Plants that cannot be read, a lake that changes, and runs that fail."""

import json
import shutil
import subprocess
import sys

import pyarrow as pa
import pytest

from mes_curator.apps.fleet import sources
from mes_curator.apps.fleet.project_files import copy_fleet_project
from mes_curator.apps.lake.location import Lake
from mes_curator.apps.lake.plant import SCHEMA, read_plant
from support.fleet import HeadOffice, oee_day, write_plant, write_table
from support.postgres import free_port
from support.s3 import BUCKET, SECRET

OEE = "select plant_id, oee from fleet_oee_day order by 1"


def only(folder, pattern):
    (file,) = folder.glob(pattern)
    return file


def spoil_pages(plant):
    """The footer stays whole, so only reading the values finds it."""
    file = only(plant, "fct_utilization/*.parquet")
    content = bytearray(file.read_bytes())
    footer = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
    content[4:footer] = b"\xff" * (footer - 4)
    file.write_bytes(content)


def replace_day(plant, **values):
    row = {name: value for name, value in (oee_day() | values).items() if value is not None}
    write_table(plant.parent, plant.name, "fct_oee_day", pa.Table.from_pylist([row]))


def keep_no_marts(plant):
    shutil.rmtree(plant)
    write_table(plant.parent, plant.name, "item_prod", pa.table({"row_id": [1]}))


def stop_publishing_days(plant):
    row = vars(read_plant(Lake.at(str(plant.parent)), plant.name)) | {"tables": "fct_oee_shift"}
    write_table(plant.parent, plant.name, "_curator", pa.Table.from_pylist([row], SCHEMA))


# {plant: (the damage, what its error names)}
DAMAGE = {
    "bad-log": (lambda p: only(p, "dim_item/_delta_log/*.json").write_text("{no"), "dim_item"),
    "no-log": (lambda p: shutil.rmtree(p / "fct_oee_day" / "_delta_log"), "no Delta log"),
    "no-file": (lambda p: only(p, "fct_production/*.parquet").unlink(), "fct_production"),
    "cut-file": (lambda p: only(p, "dim_item/*.parquet").write_bytes(b"PAR1"), "dim_item"),
    "bad-pages": (spoil_pages, "fct_utilization"),
    "bad-value": (lambda p: replace_day(p, good_qty="<b>lots</b>"), "<b>lots</b>"),
    "no-column": (lambda p: replace_day(p, good_qty=None), "no column good_qty"),
    "no-marts": (keep_no_marts, "has to build its marts"),
    "left-over": (stop_publishing_days, "does not publish fct_oee_day"),
    "bad-row": (lambda p: only(p, "_curator/*.parquet").write_text("?"), "_curator"),
    "no-row-log": (lambda p: shutil.rmtree(p / "_curator" / "_delta_log"), "_curator"),
}


def test_a_plant_that_cannot_be_read_is_named_and_the_others_are_built(office, lake):
    for name in ("good", *DAMAGE):
        write_plant(lake, name)
    for name, (damage, _) in DAMAGE.items():
        damage(lake / name)

    log = office.run(lake, "--json", exit_code=1)

    causes = {name: cause for name, (_, cause) in DAMAGE.items()}
    found = office.sql(
        "select plant_id, read_error from fleet_freshness where status = 'unreadable'"
    )
    assert dict(found).keys() == causes.keys()
    for name, error in found:
        assert causes[name] in error
        assert f"The plant {name} cannot be read. {error}" in log
        assert f'href="#plant-{name}"' in office.page.read_text()
    printed = json.loads(office.result.stdout)
    good, *others = printed["plants"]
    assert (printed["ok"], printed["page"]) == (False, str(office.page))
    assert (good["plant_id"], good["oee_rank"], good["oee"]) == ("good", 1, pytest.approx(0.54))
    assert {each["plant_id"]: each["read_error"] for each in others} == dict(found)
    assert "<b>lots" not in office.page.read_text()
    for mart in ("fleet_oee_day", "fleet_stock", "fleet_production_item"):
        plants = office.sql(f"select plant_id from {mart} order by 1")
        assert plants == [("good",)]


def test_later_runs_follow_new_removed_and_recreated_plants(office, lake):
    for name in ("again", "leaves", "restored", "stays"):
        write_plant(lake, name)
    backup = shutil.copytree(lake / "restored", lake.parent / "backup")
    write_plant(lake, "restored", fct_oee_day=[oee_day(good=100)])
    office.run(lake)
    for name in ("again", "leaves", "restored"):
        shutil.rmtree(lake / name)
    backup.rename(lake / "restored")
    write_plant(lake, "again", fct_oee_day=[oee_day(good=360)])
    # Its ids are no numbers, and 01 is not 1.
    write_plant(lake, "new", fct_oee_day=[oee_day("L1"), oee_day("01", good=0)])
    shutil.copytree(lake / "stays", lake / "stays-old")
    files = set(lake.rglob("*"))

    assert "The folder stays-old was published as stays." in office.run(lake)

    assert office.sql(
        "select plant_id, ent_id, ent_name, oee from fleet_oee_day order by 1, 2"
    ) == [
        ("again", "1", "Filler", 0.27),
        ("new", "01", None, 0),
        ("new", "L1", None, 0.54),
        ("restored", "1", "Filler", 0.54),
        ("stays", "1", "Filler", 0.54),
        ("stays-old", "1", "Filler", 0.54),
    ]
    assert set(lake.rglob("*")) == files


def test_a_run_that_fails_leaves_the_marts_and_the_page(office, lake):
    write_plant(lake, "a")
    office.run(lake)
    page = office.page.read_text()
    write_plant(lake, "a", fct_oee_day=[oee_day(good=1)])
    copy_fleet_project(office.folder)
    (office.folder / "models" / "fleet_oee_day.sql").write_text("select no_such_column")

    assert "fleet_oee_day failed" in office.run(lake, exit_code=1)
    shutil.rmtree(lake / "a" / "fct_oee_shift")
    assert "No plant can be read" in office.run(lake, exit_code=1)
    assert "Give --from the folder above" in office.run(lake / "a", exit_code=2)
    assert "missing or empty" in office.run(lake / "nowhere", exit_code=2)

    assert office.sql(OEE) == [("a", 0.54)]
    assert office.page.read_text() == page
    assert not (lake / "nowhere").exists()


def test_a_failed_data_test_is_named_and_holds_no_mart_back(office, lake):
    write_plant(lake, "a", fct_oee_day=[oee_day(), oee_day()])
    write_plant(
        lake, "b", fct_oee_day=[oee_day(day=oee_day()["shift_day"].replace(day=1)), oee_day()]
    )

    log = office.run(lake, exit_code=1)

    assert "error: The test fleet_oee_day_has_no_key_twice failed" in log
    assert "warning: The test all_downtime_has_a_reason failed" in log
    assert "fleet_oee_day_has_no_key_twice" in office.page.read_text()
    assert office.sql("select oee from fleet_oee_plant where plant_id = 'b'") == [(0.54,)]


@pytest.mark.slow
def test_a_lake_on_s3(office, s3, tmp_path):
    lake = f"s3://{BUCKET}/fleet/{office.schema}"
    write_plant(lake, "a")
    write_plant(lake, "b", behind=None, fct_oee_day=[oee_day(good=360)])

    assert office.run(f"{lake}/") == ""

    assert office.sql(OEE) == [("a", 0.54), ("b", 0.27)]
    assert "missing or empty" in office.run(f"{lake}-none", exit_code=2)


def test_an_outage_in_mid_run_is_no_plants_fault(s3, tmp_path, monkeypatch):
    office, lake = HeadOffice(tmp_path / "office"), f"s3://{BUCKET}/fleet/outage"
    # The outage comes before any file is read.
    s3.touch("fleet/outage/a/fct_oee_day/_delta_log/0.json")
    read_plants = sources.read_plants

    def with_nothing_listening(*arguments):
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
        return read_plants(*arguments)

    monkeypatch.setattr(sources, "read_plants", with_nothing_listening)

    log = office.run(lake, exit_code=1)

    assert "does not answer" in log and "are as they were" in log
    assert "The plant a" not in log and SECRET not in log


def test_a_kill_in_the_middle_of_a_mart_leaves_the_earlier_one(lake, tmp_path):
    office = HeadOffice(tmp_path / "office")
    write_plant(lake, "a")
    office.run(lake)
    write_plant(lake, "a", fct_oee_day=[oee_day(good=360)])
    # dbt has moved the old table aside, and is about to put the new one in its place.
    die = """
import os, sys
from dbt.adapters.duckdb.environments.local import DuckDBCursorWrapper as Cursor
execute = Cursor.execute
def or_die(cursor, sql, bindings=None):
    if "fleet_oee_day__dbt_tmp" in sql and "rename to" in sql:
        os._exit(9)
    return execute(cursor, sql, bindings)
Cursor.execute = or_die
from mes_curator.cli import main
main()
"""
    command = [sys.executable, "-c", die, "fleet", "--from", lake, "--profiles-dir", "."]

    assert subprocess.run(command, cwd=office.folder, capture_output=True).returncode == 9

    assert office.sql(OEE) == [("a", 0.54)]
    office.run(lake)
    assert office.sql(OEE) == [("a", 0.27)]


@pytest.mark.trino
def test_on_trino_a_mart_that_a_kill_left_under_another_name_is_put_back(
    trino_server, lake, tmp_path
):
    office = HeadOffice(tmp_path / "office", trino_server)
    write_plant(lake, "a")
    office.run(lake)
    office.rows("alter table fleet_oee_day rename to fleet_oee_day__dbt_backup")
    copy_fleet_project(office.folder)
    (office.folder / "models" / "fleet_oee_day.sql").write_text("select no_such_column")

    office.run(lake, exit_code=1)

    assert office.sql(OEE) == [("a", 0.54)]
