"""A kept plan spares `status` the parse, and is never one that a parse would not give."""

import json
import subprocess
import sys
import time
from contextlib import closing
from unittest.mock import patch

import platformdirs
import pytest
from dbt.config.runtime import load_profile

from mes_curator.core.dbt import kept_plan, protocol
from mes_curator.core.dbt.client import Dbt
from mes_curator.core.dbt.plain_profile import read_target
from mes_curator.core.project.location import ProjectOptions
from support.backend import write_profile
from support.small_project import write

DUCKDB = {"type": "duckdb", "path": ":memory:", "schema": "curated"}
POSTGRES = {"type": "postgres", "host": "127.0.0.1", "port": 1, "dbname": "mes", "schema": "own"}
POSTGRES |= {"user": "curator", "password": "p@ss; w}rd"}
PROJECT = "{name: mes_curator, profile: mes_curator, vars: {line: 1}}"
PLAN = """
{% macro runner_plan(with_state) %}
    {% set plan = {'schema': target.schema, 'plant': env_var('PLANT', '')} %}
    {% do log('curator answer: ' ~ tojson(plan)) %}
{% endmacro %}
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(protocol, "check_fields", lambda *_: None)
    monkeypatch.setattr(kept_plan, "TICK_SECONDS", 0)
    folder = write_profile(tmp_path / "plant", DUCKDB)
    write(folder, "dbt_project.yml", PROJECT)
    write(folder, "macros/plan.sql", PLAN)
    write(folder, "dbt_packages/tools/dbt_project.yml", "name: tools")
    return folder


def is_recalled(project, **variables):
    options = ProjectOptions(project, project, vars=variables)
    with (
        patch.object(Dbt, "_parse", autospec=True) as parse,
        closing(Dbt(options, may_recall=True)),
    ):
        return not parse.called


def keep(project, meanwhile=lambda: None):
    with closing(Dbt(ProjectOptions(project, project), may_recall=True)) as dbt:
        meanwhile()
        return dbt.plan(with_state=False)


def test_a_recalled_plan_is_the_same_and_dbt_is_there_when_it_is_needed(project):
    plan = keep(project)

    with closing(Dbt(ProjectOptions(project, project), may_recall=True)) as dbt:
        with patch.object(Dbt, "invoke", None):
            assert dbt.plan(with_state=False) == plan == {"schema": "curated", "plant": ""}
        assert dbt.ask("runner_plan", with_state=True) == plan


def test_a_plan_is_not_recalled_after(project, monkeypatch, subtests):
    keep(project)
    assert is_recalled(project) and not is_recalled(project, line=2)

    for name, text in {
        "macros/plan.sql": PLAN.replace("plant", "Plant"),
        "dbt_project.yml": PROJECT.replace("1", "2"),
        "profiles.yml": (project / "profiles.yml").read_text().replace("curated", "other"),
        "macros/new.sql": "",
        ".dbtignore": "macros",
        "dbt_packages/tools/dbt_project.yml": "name: other",
    }.items():
        with subtests.test(name):
            path = project / name
            before = path.read_text() if path.exists() else None
            path.write_text(text)
            assert not is_recalled(project)
            path.unlink() if before is None else path.write_text(before)
            assert is_recalled(project)

    for name in ("PLANT", "DBT_PROFILE", "DBT_ENGINE_TARGET", "DBT_LOG_PATH", "UNREAD"):
        with subtests.test(name), monkeypatch.context() as variables:
            variables.setenv(name, "other")
            assert is_recalled(project) == (name == "UNREAD")

    for name in (
        "models/new.sql",
        "dbt_packages/tools/macros/new.sql",
        "dbt_packages/new/dbt_project.yml",
    ):
        with subtests.test(name):
            write(project, name, "")
            assert not is_recalled(project)
            (project / name).unlink()
            (project / name).parent.rmdir()
            assert is_recalled(project)


def test_nor_is_it_kept_if_a_file_changed_while_dbt_ran(project):
    def edit():
        time.sleep(0.02)
        write(project, "macros/plan.sql", PLAN.replace("plant", "Plant"))

    keep(project, meanwhile=edit)

    assert not is_recalled(project)


@pytest.mark.parametrize(
    ("fields", "is_plain"),
    [
        ({"pass": "{{ env_var('DBT_ENV_SECRET_WORD') }}", "threads": 3}, True),
        ({"pass": "no Jinja", "host": '{{env_var("UNSET", "db.plant")}}'}, True),
        ({"pass": "no Jinja", "port": "{{ env_var('PORT') | as_number }}"}, True),
        (
            {
                "pass": "{{ env_var('UNSET', 'a default') }}",
                "port": "{{ env_var('UNSET', '7') | int }}",
            },
            True,
        ),
        ({"pass": "{{ env_var('PORT') | upper }}"}, False),
        ({"pass": "{{ env_var('UNSET') }}"}, False),
        ({"pass": "a line\n"}, False),
        ({"pass": 5}, False),
    ],
)
def test_a_plain_profile_is_read_as_dbt_reads_it(project, monkeypatch, fields, is_plain):
    monkeypatch.setenv("DBT_ENV_SECRET_WORD", "s3{{cret")
    monkeypatch.setenv("PORT", "54329")
    write_profile(project, {k: v for k, v in POSTGRES.items() if k != "password"} | fields)

    target = read_target(project, "mes_curator", None)

    assert bool(target and target.credentials) == is_plain
    if is_plain:
        with closing(Dbt(ProjectOptions(project, project))):
            profile = load_profile(str(project), {})
        assert (target.name, target.threads) == (profile.target_name, profile.threads)
        assert target.credentials == profile.credentials


@pytest.mark.on("postgres")
def test_status_needs_no_dbt_core_the_second_time_and_no_password_is_kept(site):
    def status():
        command = [sys.executable, "-X", "importtime", "-m", "mes_curator", "status", "--json"]
        command += ["--project-dir", site.backend.project_dir]
        run = subprocess.run(command, cwd=site.backend.profiles_dir, capture_output=True, text=True)
        types = {each["type"]: each["status"] for each in json.loads(run.stdout)["types"]}
        return types, "dbt.cli.main" in run.stderr

    site.cycle("uom")
    types, _ = status()

    assert status() == (types, False)
    for path in platformdirs.user_cache_path("mes-curator", appauthor=False).iterdir():
        assert site.backend.output["password"].encode() not in path.read_bytes()
