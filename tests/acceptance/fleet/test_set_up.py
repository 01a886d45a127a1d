"""Which project and profile `curator fleet` takes, and a site's own models."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pyarrow as pa
import pytest
import yaml
from click.testing import CliRunner
from hatchling.builders.wheel import WheelBuilder

from mes_curator import cli
from mes_curator.apps.fleet.project_files import copy_fleet_project
from mes_curator.ops.project.copy import copy_project
from support.backend import write_profile
from support.fleet import DAY, HeadOffice, write_plant, write_table
from support.postgres import free_port
from support.process import curator

OEE = "select plant_id, oee from fleet_oee_day"
OWN_TABLE = """\
      - name: item_cons
        config: {meta: {optional: true}}
        columns:
          - {name: qty_cons, data_type: double}
          - {name: is_deleted, data_type: boolean}
      - name: nobody_has_it
        config: {meta: {optional: true}}
        columns: [{name: ent_id, data_type: id}]
"""


@pytest.fixture
def here(tmp_path, lake):
    write_plant(lake, "a")
    return HeadOffice(tmp_path / "here")


def list_first(folder, tables):
    file = folder / "models" / "lake.yml"
    file.write_text(file.read_text().replace("    tables:\n", f"    tables:\n{tables}", 1))


def test_the_wheel_needs_no_profile_and_leaves_only_its_own_files(here, lake, tmp_path):
    installed, scratch = tmp_path / "installed", tmp_path / "scratch"
    builder = WheelBuilder(str(Path(__file__).parents[3]))
    zipfile.ZipFile(*builder.build(directory=str(tmp_path), versions=["standard"])).extractall(
        installed
    )
    model = installed / "mes_curator" / "dbt_project" / "fleet" / "models" / "fleet_item.sql"
    model.write_text(model.read_text().replace("select", "select 'wheel' as origin,"))
    scratch.mkdir()
    shipped = set(installed.rglob("*"))
    environment = {"PYTHONPATH": str(installed), "PYTHONDONTWRITEBYTECODE": "1", "TMPDIR": scratch}

    run = curator("fleet", "--from", lake, cwd=here.folder, env=environment)

    assert (run.returncode, run.stderr) == (0, "")
    assert "1  a      54.0%  current" in run.stdout and str(here.page) in run.stdout
    assert here.sql("select origin from fleet_item") == [("wheel",)]
    assert {file.name for file in here.folder.iterdir()} == {
        "fleet.duckdb",
        "fleet.duckdb.sources",
        "fleet.html",
    }
    assert set(installed.rglob("*")) == shipped and not list(scratch.iterdir())


def test_in_a_plants_own_project_it_leaves_the_plants_database_alone(here, lake):
    copy_project(here.folder)
    write_profile(here.folder, {"type": "duckdb", "path": "plant.duckdb", "schema": "curated"})

    log = here.run(lake, "--target", "test", "--vars", "{plant_id: a}")

    assert "is a plant's database" in log
    assert here.sql(OEE) == [("a", 0.54)]
    assert not (here.folder / "plant.duckdb").exists()


def test_a_site_adds_a_model_of_another_table_and_sets_the_vars(office, lake):
    for name in ("a", "b"):
        write_plant(lake, name, behind=600)
    write_table(lake, "a", "item_cons", pa.table({"qty_cons": [2, 3, 9], "is_deleted": [0, 0, 1]}))
    assert CliRunner().invoke(cli.main, ["init", "--fleet", str(office.folder)]).exit_code == 0
    list_first(office.folder, OWN_TABLE)
    (office.folder / "models" / "used.sql").write_text(
        "select plant_id, sum(qty_cons) as qty from {{ source('lake', 'item_cons') }} "
        "where not is_deleted group by plant_id "
        "union all select plant_id, ent_id from {{ source('lake', 'nobody_has_it') }}"
    )
    variables = "{stale_after_minutes: ' 5', period_days: 2, last_day: 2025-03-05, lastday: 1}"

    log = office.run(lake, "--vars", variables, "-o", "pages/week.html")

    assert "Did you mean last_day?" in log
    assert office.sql("select * from used") == [("a", 5)]
    assert office.sql("select distinct status, first_day from fleet_oee_plant") == [("stale", DAY)]
    assert "No plant is current" in (office.folder / "pages" / "week.html").read_text()
    again = CliRunner().invoke(cli.main, ["init", "--fleet", str(office.folder)])
    assert again.exit_code == 2 and "already has" in again.stderr


def test_duckdb_may_install_no_extension_and_needs_none(here, lake):
    copy_fleet_project(here.folder)
    (here.folder / "profiles.example.yml").rename(here.folder / "profiles.yml")
    (here.folder / "models" / "seen.sql").write_text(
        "-- depends_on: {{ ref('fleet_oee_plant') }}\n"
        "select current_setting('autoinstall_known_extensions') as may_install, install_mode "
        "from duckdb_extensions() where loaded"
    )

    here.run(lake)

    assert here.sql("select distinct * from seen") == [(False, "STATICALLY_LINKED")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "trnio"], "no profile mes_fleet with the target trnio"),
        (["--vars", "{period_days: two}"], "The var period_days is 'two'"),
        (["--vars", "{last_day: '2025-02-30'}"], "The var last_day is '2025-02-30'"),
        (["--project-dir", "."], "has no dbt_project.yml"),
        (["--from", "https://127.0.0.1/lake"], "is not a lake"),
    ],
)
def test_a_wrong_option_is_named(here, lake, options, message):
    assert message in here.run(lake, *options, exit_code=2)
    assert not list(here.folder.iterdir())


def test_a_column_with_no_known_type_is_named(here, lake):
    copy_fleet_project(here.folder)
    list_first(here.folder, "      - {name: ent, columns: [{name: ent_id, data_type: int4}]}\n")

    assert "ent.ent_id has the data_type 'int4'" in here.run(lake, exit_code=2)


# The string is in dbt-trino's own macro for seeds.
@pytest.mark.filterwarnings("ignore:invalid escape sequence:DeprecationWarning")
def test_a_trino_target_in_a_plants_profile_is_used_and_its_password_is_not_shown(here, lake):
    output = {"type": "trino", "method": "ldap", "host": "127.0.0.1", "port": free_port()}
    output |= {"user": "u", "password": "open-sesame-1", "database": "d", "schema": "s"}
    write_profile(here.folder, output | {"retries": 1})

    log = here.run(lake, exit_code=2)

    assert "Cannot connect to the database" in log and "open-sesame" not in log
    assert not (here.folder / "fleet.duckdb").exists()


def test_head_offices_profile_may_not_be_of_another_type(here, lake):
    output = {"type": "postgres", "host": "127.0.0.1", "port": free_port(), "user": "u"}
    output |= {"password": "p", "dbname": "d", "schema": "s"}
    profiles = {"mes_fleet": {"target": "x", "outputs": {"x": output}}}
    (here.folder / "profiles.yml").write_text(yaml.safe_dump(profiles))

    assert "need duckdb or trino" in here.run(lake, exit_code=2)


def test_a_file_that_is_in_use_or_not_a_page_is_left_alone(here, lake, monkeypatch):
    monkeypatch.setattr("mes_curator.core.dbt.connections.MOST_WAIT_SECONDS", 0.2)
    here.page.write_text("Mine")
    assert "not a page that the curator wrote" in here.run(lake, exit_code=2)
    assert here.page.read_text() == "Mine"

    hold = "import duckdb; db = duckdb.connect('fleet.duckdb'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", hold], cwd=here.folder, **pipes) as other:
        other.stdout.readline()
        assert "one process at a time" in here.run(lake, "-o", "other.html", exit_code=2)
