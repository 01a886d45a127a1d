"""DBT_ variables in the curator's environment."""

import json
import logging
from contextlib import closing

import pytest
from dbt.cli.params import KNOWN_ENV_VARS

from mes_curator.base.errors import SetupError
from mes_curator.core.dbt.client import Dbt
from mes_curator.core.project.location import ProjectOptions
from support.backend import write_profile
from support.postgres import PASSWORD

# They say where things are, how dbt logs and parses, or are overruled by the curator's options.
HARMLESS = """
    PROJECT_DIR PROFILES_DIR PROFILE TARGET TARGET_PATH VERSION_CHECK SINGLE_THREADED
    LOG_PATH LOG_LEVEL LOG_LEVEL_FILE LOG_FORMAT LOG_FORMAT_FILE LOG_FILE_MAX_BYTES LOG_CACHE_EVENTS
    DEBUG QUIET PRINT NO_PRINT PRINTER_WIDTH USE_COLORS USE_COLORS_FILE SHOW_RESOURCE_REPORT
    WRITE_JSON SEND_ANONYMOUS_USAGE_STATS PARTIAL_PARSE STATIC_PARSER USE_EXPERIMENTAL_PARSER
    SQLPARSE USE_FAST_TEST_EDGES
"""
# Of commands that the curator never runs.
UNUSED = "HOST PORT INTROSPECT CLEAN_PROJECT_FILES_ONLY"
CHANGING_A_BUILD = {
    "DBT_FULL_REFRESH": "true",
    "DBT_EMPTY": "true",
    "DBT_ENGINE_EXCLUDE_RESOURCE_TYPES": "model",
    "DBT_RESOURCE_TYPES": "test",
    "DBT_STORE_FAILURES": "1",
    "DBT_SAMPLE": "1 hour",
    "DBT_DEFER": "true",
    "DBT_STATE": "nowhere",
    "DBT_EVENT_TIME_START": "2026-01-01",
}


@pytest.mark.on("duckdb", "sqlserver")
def test_variables_that_would_change_a_build_are_ignored(site, monkeypatch):
    site.insert("wo", wo_id="first")
    site.curate("wo")
    before = site.marks("wo")["curated_through_utc"]
    site.insert("wo", wo_id="second")
    for name, value in CHANGING_A_BUILD.items():
        monkeypatch.setenv(name, value)

    run = site.command("run", "--once", "--json", "--select", "wo")

    assert json.loads(run.stdout)["types"] == [
        {"type": "wo", "status": "curated", "upserted": 1, "deleted": 0}
    ]
    assert site.marks("wo")["curated_through_utc"] > before
    (warning,) = (line for line in run.stderr.splitlines() if "warning: Ignoring" in line)
    assert all(name in warning for name in CHANGING_A_BUILD)


def test_each_of_dbts_variables_is_ignored_or_known_to_be_harmless():
    from mes_curator.core.dbt.environment import IGNORED

    known = {variable.name.removeprefix("DBT_ENGINE_") for variable in KNOWN_ENV_VARS}

    assert known - {*IGNORED, *HARMLESS.split(), *UNUSED.split()} == set()


@pytest.fixture
def project(tmp_path, postgres_server):
    """The least that dbt parses."""
    (tmp_path / "macros").mkdir()
    (tmp_path / "dbt_project.yml").write_text("{name: mes_curator, profile: mes_curator}")
    (tmp_path / "macros" / "ask.sql").write_text(
        "{% macro echo(text) %}{% do run_query('select 6 * 7 -- ' ~ text) %}"
        "{% do log('curator answer: 1') %}{% endmacro %}"
    )
    return write_profile(tmp_path, postgres_server.output())


def test_dbt_log_path_gets_every_statement_and_no_password(project, monkeypatch):
    monkeypatch.chdir(project / "macros")
    monkeypatch.setenv("DBT_LOG_PATH", "new/folder")

    with closing(Dbt(ProjectOptions(project, project))) as dbt:
        dbt.ask("echo", text=PASSWORD)

    log = (project / "macros" / "new" / "folder" / "dbt.log").read_text()
    assert "select 6 * 7 -- *****" in log and PASSWORD not in log


def test_nor_a_password_that_the_profile_is_refused_for(project, postgres_server, monkeypatch):
    write_profile(project, postgres_server.output(password=73915528))
    monkeypatch.setenv("DBT_LOG_PATH", str(project))
    monkeypatch.setenv("DBT_LOG_LEVEL_FILE", "debug")
    (project / "dbt.log").touch()

    with pytest.raises(SetupError, match="Quote a password"):
        Dbt(ProjectOptions(project, project))

    assert "73915528" not in (project / "dbt.log").read_text()


def test_a_log_that_cannot_be_opened_stops_nothing_and_resumes(project, monkeypatch, caplog):
    monkeypatch.setattr(logging.getLogger("mes_curator"), "handlers", [caplog.handler])
    monkeypatch.setattr(logging.getLogger("mes_curator"), "propagate", False)
    (folder := project / "logs").write_text("a file, where the folder would be")
    monkeypatch.setenv("DBT_LOG_PATH", str(folder))

    with closing(Dbt(ProjectOptions(project, project))) as dbt:
        assert [dbt.ask("echo", text="early") for _ in range(2)] == [1, 1]
        folder.unlink()
        dbt.ask("echo", text="late")

    assert caplog.text.count("Check DBT_LOG_PATH") == 1
    assert "-- late" in (folder / "dbt.log").read_text()
