"""The wheel, and what a start of the command costs."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import dbt.include
import duckdb
from hatchling.builders.wheel import WheelBuilder

from support.backend import MES_SCHEMA, write_profile
from support.process import curator

ROOT = Path(__file__).parents[3]


def test_the_wheel_curates_in_an_empty_folder_and_writes_nothing_into_itself(tmp_path):
    installed, home = tmp_path / "installed", tmp_path / "home"
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(installed)
    shipped = set(installed.rglob("*"))
    write_profile(home, {"type": "duckdb", "path": "plant.duckdb", "schema": "curated"})
    with duckdb.connect(home / "plant.duckdb") as database:
        database.execute(f"create schema dbo; use dbo; {MES_SCHEMA}")
        database.execute("insert into uom (uom_id, last_edit_at) values (1, '2020-01-01')")
    # A first line that only the wheel's own copy of the project has.
    model = installed / "mes_curator" / "dbt_project" / "models" / "reference" / "uom.sql"
    model.write_text(model.read_text().replace("select ", "select 'wheel' as origin, "))

    environment = {"PYTHONPATH": str(installed), "PYTHONDONTWRITEBYTECODE": "1"}
    run = curator("run", "--once", "--json", "--select", "uom", cwd=home, env=environment)

    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout)["types"][0]["upserted"] == 1
    with duckdb.connect(home / "plant.duckdb") as database:
        assert database.execute("select origin from curated.uom").fetchall() == [("wheel",)]
    assert set(installed.rglob("*")) == shipped
    assert sorted(os.listdir(home)) == ["plant.duckdb", "profiles.yml"]  # noqa: PTH208
    for data in (
        "apps/demo/mes_schema.sql",
        "apps/pages/parts.html.jinja",
        "core/project/first_release.json",
    ):
        assert installed / "mes_curator" / data in shipped


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "mes_curator", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)

    imported = {line.split("|")[-1].strip().split(".")[0] for line in run.stderr.splitlines()}

    assert "click" in imported and "verify" in run.stdout
    assert not imported & {"dbt", "sqlalchemy", "duckdb", "rich", "plotly", "senzing", "yaml"}


def test_no_macro_replaces_one_of_dbts_by_accident():
    def macros(*folders):
        files = [path for folder in folders for path in Path(folder).rglob("*.sql")]
        text = "".join(path.read_text(encoding="utf-8") for path in files)
        return set(re.findall(r"{%-? *macro (\w+)", text))

    replaced = macros(ROOT / "macros") & macros(*dbt.include.__path__)

    assert replaced == {
        "generate_schema_name",
        "get_where_subquery",
        "list_schemas",
        "sqlserver__get_test_sql",
    }
