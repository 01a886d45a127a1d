"""On DuckDB a run repeats dbt's SQL without dbt, but only where that gives the same."""

import time

import duckdb
import pytest
import yaml

from mes_curator.apps.fleet.profile import parse_project
from mes_curator.apps.fleet.project_files import copy_fleet_project
from mes_curator.apps.fleet.replayable import is_replayable
from mes_curator.apps.fleet.roll_up import BUILT_IN_PROFILES
from mes_curator.core.dbt.client import Dbt
from mes_curator.core.dbt.inputs import TICK_SECONDS
from mes_curator.core.project.location import ProjectOptions
from support.fleet import HeadOffice, oee_day, write_plant
from support.process import curator


def test_dbt_starts_only_when_it_is_needed(lake, tmp_path, monkeypatch):
    office, calls, invoke = HeadOffice(tmp_path / "office"), [], Dbt.invoke

    def noting(self, arguments, **options):
        calls.append(arguments[0])
        return invoke(self, arguments, **options)

    def run(exit_code=0):
        calls.clear()
        # A project that has only just been edited is not kept.
        time.sleep(2 * TICK_SECONDS)
        return office.run(lake, exit_code=exit_code)

    monkeypatch.setattr(Dbt, "invoke", noting)
    copy_fleet_project(office.folder)
    seed = office.folder / "seeds/reason_map.csv"
    seed.write_text("plant_id,reason,fleet_reason\n,Jam,Stuck\nosaka,Jam,Other")
    causes = "select cause, plant_count from fleet_cause where is_mapped"
    write_plant(lake, "a")
    run()

    write_plant(lake, "b", fct_oee_day=[oee_day(good=360)])
    assert "not in the lake: osaka." in run() and calls == []
    assert office.sql("select plant_id, oee from fleet_oee_plant order by 1")[1] == ("b", 0.27)
    assert office.sql(causes) == [("Stuck", 2)]

    write_plant(lake, "b", fct_oee_day=[oee_day(), oee_day()])
    assert "fleet_oee_day_has_no_key_twice failed" in run(exit_code=1) and calls == ["test"]

    write_plant(lake, "b")
    with duckdb.connect(office.folder / "fleet.duckdb") as database:
        database.execute("delete from reason_map")
    run()
    assert calls == ["build", "test"] and office.sql(causes) == [("Stuck", 2)]

    seed.write_text("plant_id,reason,fleet_reason\n,Jam,Wedged")
    run()
    assert office.sql(causes) == [("Wedged", 2)]


def test_a_later_run_imports_dbt_only_for_a_profile_with_settings(lake, tmp_path):
    office = HeadOffice(tmp_path / "office")
    copy_fleet_project(office.folder)
    (office.folder / "models/own.sql").write_text("select 7 / 2 as half")
    write_plant(lake, "a")

    def later_run(**fields):
        output = {"type": "duckdb", "path": "fleet.duckdb"} | fields
        profile = {"mes_fleet": {"target": "x", "outputs": {"x": output}}}
        (office.folder / "profiles.yml").write_text(yaml.safe_dump(profile))
        time.sleep(2 * TICK_SECONDS)
        office.run(lake)
        variables = {"PYTHONPROFILEIMPORTTIME": "1", "DBT_PROFILES_DIR": str(office.folder)}
        run = curator("fleet", "--from", lake, cwd=office.folder, env=variables)
        assert run.returncode == 0 and "dbt.cli.main" not in run.stderr
        return "dbt.adapters" in run.stderr, office.sql("select half from own")

    assert later_run() == (False, [(3.5,)])
    assert later_run(settings={"integer_division": True}) == (True, [(3,)])


@pytest.mark.slow
def test_a_project_that_needs_more_than_plain_sql_is_left_to_dbt(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy_fleet_project(tmp_path)
    (tmp_path / "macros/own.sql").write_text(
        "{% macro asks() %}{{ run_query('select 1') }}{% endmacro %}"
    )
    models = {
        "select now() as today": True,
        "select '{{ run_started_at }}'": False,
        "select '{{ asks() }}'": False,
        "{{ config(post_hook='select 1') }} select 1": False,
        "{{ config(materialized='incremental') }} select 1": False,
    }
    for model, expected in models.items():
        (tmp_path / "models/own.sql").write_text(model)
        dbt = parse_project(tmp_path, ProjectOptions(profiles_dir=tmp_path), BUILT_IN_PROFILES)
        assert is_replayable(dbt) == expected, model
        dbt.close()
