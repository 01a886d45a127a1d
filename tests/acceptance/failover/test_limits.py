"""A service on a full disk, or on a server that takes no more connections."""

import os
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import pytest

from mes_curator.base.messages import connection_problem, is_outage
from support.backend import MES_SCHEMA, write_profile
from support.failover.fleet import NOW, wait_for
from support.postgres import PASSWORD

QUICK = ("--interval", "0.3", "--select", "item_prod")
PRODUCE = f"insert into dbo.item_prod (row_id, last_edit_at) values (%s, {NOW})"
FULL = "/dev/full"
needs_a_full_disk = pytest.mark.skipif(not Path(FULL).exists(), reason=f"There is no {FULL}.")


def has_row(fleet, key):
    is_loaded = fleet.sql("select to_regclass('curated.item_prod')")[0][0]
    return is_loaded and fleet.sql("select 1 from curated.item_prod where row_id = %s", key)


def start(folder, *arguments, redirect="", **variables):
    """A whole process: Python's own flush at its exit can change the exit code."""
    own = {n: v for n, v in os.environ.items() if not n.startswith(("DBT_", "PYTHONUNBUFFERED"))}
    with (folder / "log").open("w") as log:
        return subprocess.Popen(
            ["sh", "-c", f'exec "$0" -m mes_curator "$@" {redirect}', sys.executable, *arguments],
            cwd=folder,
            env=own | {"DBT_PROFILES_DIR": str(folder)} | variables,
            stdout=log,
            stderr=log,
        )


@contextmanager
def service(folder, *options, **how):
    with start(folder, "run", *QUICK, *options, **how) as process:
        try:
            yield process
            process.terminate()
            assert process.wait() == 0
        finally:
            process.kill()


def outlives(process, condition, what):
    def is_met():
        assert process.poll() is None, f"The service exited with {process.returncode}."
        return condition()

    wait_for(is_met, what)


@needs_a_full_disk
def test_a_service_curates_with_every_log_on_a_full_disk(fleet, tmp_path):
    write_profile(tmp_path, fleet.server.output())
    (tmp_path / "dbt.log").symlink_to(FULL)

    how = {"redirect": f">{FULL} 2>{FULL}", "DBT_LOG_PATH": str(tmp_path)}
    with service(tmp_path, "--json", **how) as process:
        for key in (1, 2):
            fleet.sql(PRODUCE, key)
            outlives(process, lambda key=key: has_row(fleet, key), "the row")

    assert fleet.holder() is None


@needs_a_full_disk
def test_a_service_says_once_that_its_output_is_lost(fleet):
    runner = fleet.start("runner", *QUICK, stdout=FULL)
    renewed = "select service_last_ran_utc from curated.staging_curator_status"
    runner.logs("Active: ")
    for _ in range(6):
        before = fleet.sql(renewed)
        runner.wait_for(lambda before=before: fleet.sql(renewed) != before, "a further cycle")

    assert runner.stop() == 0
    assert runner.log.count("Cannot write to standard output") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits a running process.")
def test_a_service_outlives_a_time_when_it_can_write_no_file_at_all(fleet):
    import resource

    runner = fleet.start("runner", *QUICK)
    runner.reaches("active", after=1)
    limits = resource.prlimit(runner.pid, resource.RLIMIT_FSIZE)

    resource.prlimit(runner.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    fleet.sql(PRODUCE, 1)
    failing = "select error from curated.staging_type_result where failures > 5"
    ((error,),) = runner.wait_for(lambda: fleet.sql(failing), "six failures")
    assert "set TMPDIR" in error

    resource.prlimit(runner.pid, resource.RLIMIT_FSIZE, limits)
    runner.logs("Active: curated item_prod")
    runner.wait_for(lambda: has_row(fleet, 1), "the row")
    assert runner.stop() == 0
    assert not any("retry_at_utc" in each for cycle in runner.cycles for each in cycle["types"])


def test_a_first_load_with_standard_error_closed_prints_only_its_json(fleet, tmp_path):
    write_profile(tmp_path, fleet.server.output())
    fleet.sql(PRODUCE, 1)

    assert start(tmp_path, "run", "--once", "--json", *QUICK, redirect="2>&-").wait() == 0

    (line,) = (tmp_path / "log").read_text().splitlines()
    assert '"upserted": 1' in line


@needs_a_full_disk
def test_a_command_whose_output_is_lost_fails_and_says_why(tmp_path):
    assert start(tmp_path, "init", "plant", redirect=f">{FULL}").wait() == 1

    (line,) = (tmp_path / "log").read_text().splitlines()
    assert "Cannot write to standard output" in line and "No space left" in line


@pytest.fixture
def limited(fleet):
    """Gives what sets the limit of the login `limited`. A superuser has none."""
    fleet.sql("drop role if exists limited; create role limited login password %s", PASSWORD)
    fleet.sql(
        "grant create on database postgres to limited; grant usage on schema dbo to limited;"
        "grant select on all tables in schema dbo to limited"
    )
    yield lambda limit: fleet.sql("alter role limited connection limit %s", limit)
    for runner in fleet.runners:
        if runner.exit_code is None:
            runner.stop()
    fleet.sql("drop owned by limited cascade")


def test_a_service_waits_for_a_second_connection_and_does_not_back_off(fleet, limited):
    profile = {"user": "limited", "retries": 0}
    limited(1)
    once = fleet.start("once", *QUICK, "--once", profile=profile)
    assert once.wait() == 2

    runner = fleet.start("runner", *QUICK, profile=profile)
    runner.logs("Cannot start yet", times=2)
    assert "too many connections" in once.log and "raise its limit" in once.log
    limited(-1)
    runner.reaches("active", after=1)

    limited(1)
    fleet.sql(PRODUCE, 1)
    runner.logs("item_prod failed", times=6)
    limited(-1)
    runner.wait_for(lambda: has_row(fleet, 1), "the row")
    assert not any("retry_at_utc" in each for cycle in runner.cycles for each in cycle["types"])


def test_a_service_waits_for_a_duckdb_file_that_another_process_has_open(tmp_path):
    write_profile(tmp_path, {"type": "duckdb", "path": "plant.duckdb", "schema": "curated"})
    log = tmp_path / "log"

    with closing(duckdb.connect(tmp_path / "plant.duckdb")) as other, service(tmp_path) as process:
        other.execute("create schema dbo;" + MES_SCHEMA.replace("table ", "table dbo."))
        outlives(process, lambda: "Waiting up to" in log.read_text(), "a wait")
        other.close()
        outlives(process, lambda: "Active: curated item_prod" in log.read_text(), "a cycle")


@pytest.mark.parametrize(
    "cause",
    [
        "FATAL: sorry, too many clients already",
        'FATAL: too many connections for database "ssl"',
        "FATAL: remaining connection slots are reserved for roles with the SUPERUSER attribute",
        "FATAL: no more connections allowed (max_client_conn)",
        "FATAL: the database system is shutting down",
        'connection to server at "esslingen" (127.0.0.1), port 5432 failed: Connection refused',
        "Could not connect because the maximum number of '10' user connections has already been "
        "reached.",
        "Resource ID : 2. The session limit for the database is 300 and has been reached.",
        "Logon failed for login 'curator' due to trigger execution.",
        "Login failed for user 'curator'. Reason: Server is in single user mode.",
        "Login timeout expired",
    ],
)
def test_a_refusal_is_an_outage_for_dbts_connection_and_for_the_runners(cause):
    assert is_outage(cause) and is_outage(connection_problem(Exception(cause)))
    assert "password" not in connection_problem(Exception(cause))


def test_marts_that_hang_are_stored_as_failing(fleet):
    fleet.sql(PRODUCE, 1)
    assert fleet.start("load", "--once").wait() == 0

    with closing(fleet.connect()) as other:
        other.cursor().execute("begin; lock table curated.staging_mart_status")
        options = ("--build-timeout", "8", "--vars", "{lock_timeout_seconds: 86400}")
        runner = fleet.start("runner", "--once", *options)
        assert runner.wait() == 1

    ((status, error),) = fleet.sql("select status, error from curated.staging_step_result")
    assert status == "failed" and "Giving up: the marts" in error
