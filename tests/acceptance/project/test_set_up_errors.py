"""Each mistake of a first day ends in a short message with its cause and its fix."""

import subprocess
import sys

import pytest
from click.testing import CliRunner
from dbt.cli.main import dbtRunner

from mes_curator import cli
from support.backend import write_profile
from support.postgres import PASSWORD, free_port
from support.process import curator
from support.small_project import write_project

DUCKDB = {"type": "duckdb", "path": "plant.duckdb", "schema": "curated"}
HOLD_THE_FILE = "import duckdb; held = duckdb.connect('plant.duckdb'); print(flush=True); input()"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder. Its project is small, since each new profile needs a whole parse."""
    monkeypatch.chdir(tmp_path)
    return write_project(tmp_path)


def refusal(*options):
    arguments = ["run", "--once", "--profiles-dir", ".", *options]
    run = CliRunner().invoke(cli.main, arguments, catch_exceptions=False)
    assert (run.exit_code, run.stdout) == (2, ""), run.stderr
    assert "Traceback" not in run.stderr and len(run.stderr) < 700
    return run.stderr


def test_a_missing_profile_ends_the_process_with_only_that_message(tmp_path):
    run = curator("run", "--once", cwd=tmp_path)

    assert (run.returncode, run.stdout) == (2, ""), run.stderr
    assert "Traceback" not in run.stderr and len(run.stderr) < 700
    assert "Could not find profile named 'mes_curator'" in run.stderr
    assert "profiles.example.yml" in run.stderr


def test_a_profile_with_bad_yaml_is_not_quoted(folder):
    (folder / "profiles.yml").write_text("mes_curator:\n  password: @hunter2\n")

    message = refusal()

    assert "line 2" in message and "hunter2" not in message


def test_a_profile_that_reads_an_unset_variable(folder):
    write_profile(folder, DUCKDB | {"path": "{{ env_var('PLANT_FILE') }}"})

    assert "variable PLANT_FILE, which is not set. Set it" in refusal()


def test_seconds_with_a_unit():
    assert "'5m' is not a valid number of seconds" in refusal("--interval", "5m")


def test_an_unreachable_database(folder, postgres_server):
    write_profile(folder, postgres_server.output(port=free_port()))

    message = refusal()

    assert "Connection refused" in message and "the profile's host and port" in message


def test_a_wrong_password(folder, postgres_server):
    write_profile(folder, postgres_server.output(password=f"{PASSWORD}!"))

    message = refusal()

    assert "authentication failed" in message and "Correct the user and password" in message
    assert PASSWORD not in message


def test_a_locked_duckdb_file(folder, monkeypatch):
    monkeypatch.setattr("mes_curator.core.dbt.connections.MOST_WAIT_SECONDS", 0.2)
    write_profile(folder, DUCKDB)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD_THE_FILE], **pipes) as holder:
        assert holder.stdout.readline()

        assert "one process at a time" in refusal()
        holder.kill()


def test_a_target_schema_that_is_mes_is_refused_by_plain_dbt_too(folder):
    write_profile(folder, DUCKDB | {"schema": "DBO"})

    flags = ["--profiles-dir", ".", "--no-send-anonymous-usage-stats", "--log-level-file", "none"]
    plain = dbtRunner().invoke(["build", *flags])

    assert "never writes to MES" in str(plain.exception)
    assert not (folder / "plant.duckdb").exists()


@pytest.mark.parametrize("text", ["mes_schema=dbo", "{mes_schema:dbo}", "{a: [", "[1]"])
def test_vars_that_are_no_mapping(text):
    assert "as in '{mes_schema: dbo}'" in refusal("--vars", text)


@pytest.mark.on("duckdb")
def test_a_var_with_a_wrong_value(site):
    for variables, fix in [
        ({"lookback_minutes": "five"}, "lookback_minutes is 'five', and has to be a number"),
        ({"lookback_minutes": -1}, "a number from 0"),
        ({"delete_source": "trigger"}, "has to be log or compare"),
        ({"mes_time_zone": "CEST"}, "an IANA name"),
        ({"change_columns": {"jobs": "x"}}, "'jobs', which is not a type"),
    ]:
        site.dbt.vars = site.backend.vars | variables

        run = site.command("run", "--once")

        assert run.exit_code == 2 and fix in run.output
        assert site.tables() == set()


def test_a_missing_mes_table(site):
    site.sql("drop table mes.wo")

    run = site.command("run", "--once", "--select", "wo")

    assert run.exit_code == 1 and len(run.output) < 700
    assert '"wo" is missing' in run.output and "`curator pause wo`" in run.output
