"""A runner whose database, project or surroundings fail it."""

import io
import os
import shutil
import signal
import socket

import pytest

from mes_curator.base.errors import SetupError
from mes_curator.base.messages import connection_problem, is_outage
from mes_curator.core.store import database
from mes_curator.ops.project.copy import copy_project
from support.failover.fleet import NOW, wait_for

QUICK = ("--interval", "0.3", "--select", "item_prod")
PRODUCE = f"insert into dbo.item_prod (row_id, last_edit_at) values (%s, {NOW})"


def has_row(fleet, key):
    return fleet.sql("select 1 from curated.item_prod where row_id = %s", key)


@pytest.fixture
def silent_port():
    """The system completes each handshake, and nothing ever answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


def test_a_runner_outlives_restarts_while_idle_and_in_a_build(fleet):
    runner = fleet.start("runner", *QUICK)
    runner.reaches("active")
    with fleet.server_down():
        runner.logs("The cycle stopped: Cannot connect to the database")
    fleet.sql(PRODUCE, 1)
    runner.wait_for(lambda: has_row(fleet, 1), "the first row")

    with fleet.gate("before the mark"):
        fleet.sql(PRODUCE, 2)
        fleet.stalled(runner)
        with fleet.server_down("immediate"):
            pass
    runner.wait_for(lambda: has_row(fleet, 2), "the second row")

    with fleet.server_down():
        assert runner.stop() == 0
    assert "Could not release the lease" in runner.log


def test_a_service_waits_for_its_database_at_the_start_and_once_does_not(fleet):
    with fleet.server_down():
        service, stopped = fleet.start("service", *QUICK), fleet.start("stopped", *QUICK)
        once = fleet.start("once", *QUICK, "--once")
        assert once.wait() == 2
        (message,) = once.log.splitlines()
        assert "Cannot connect to the database" in message
        stopped.logs("Cannot start yet")
        assert stopped.stop() == 0
        service.logs("Cannot start yet", times=2)
    service.reaches("active")


def test_a_service_outlives_a_restart_while_it_creates_the_state_tables(fleet):
    fleet.sql("select pg_advisory_lock(hashtext('mes_curator curated'))")
    service = fleet.start("service", *QUICK)
    service.wait_for(lambda: fleet.sessions(service, "wait_event = 'advisory'"), "a wait")
    with fleet.server_down():
        service.logs("Cannot start yet")
    service.reaches("active")


def test_a_service_with_a_wrong_password_exits_and_does_not_show_it(fleet):
    password = "n0t; th}s @ne"
    service = fleet.start("service", *QUICK, profile={"password": password})
    assert service.wait() == 2
    assert "Correct the user and password" in service.log
    assert password not in service.log


@pytest.mark.parametrize(
    ("cause", "passes"),
    [
        ("FATAL: the database system is starting up", True),
        ("FATAL: sorry, too many clients already", True),
        ("SSL SYSCALL error: EOF detected", True),
        ("Login timeout expired", True),
        # What SQL Server says while a database recovers after a reboot.
        ('Cannot open database "mes_curated" requested by the login. The login failed.', True),
        ("Login failed for user 'mes_curator'.", False),
        ('FATAL: database "mse" does not exist', False),
        ("SSL Provider: certificate verify failed", False),
    ],
)
def test_which_refusals_are_worth_waiting_for(cause, passes):
    assert is_outage(connection_problem(Exception(cause))) == passes


def test_a_server_that_never_answers_holds_up_neither_once_nor_a_stop(fleet, silent_port):
    silent = {"port": silent_port.getsockname()[1], "retries": 0}
    service = fleet.start("service", profile=silent | {"connect_timeout": 100000})
    with silent_port.accept()[0]:
        service.send(signal.SIGINT)
        assert service.stop() == 0
    assert service.temporary_files() == []

    once = fleet.start("once", "--once", profile=silent | {"connect_timeout": 2})
    assert once.wait() == 2
    assert "timeout expired" in once.log


def test_a_profile_with_no_connect_timeout_gets_one(silent_port, monkeypatch):
    from dbt.adapters.factory import load_plugin

    monkeypatch.setattr(database, "CONNECT_TIMEOUT_SECONDS", 2)
    host, port = silent_port.getsockname()
    credentials = load_plugin("postgres")("d", "s", host, "u", port, "pw", 0, retries=0)
    with pytest.raises(SetupError, match="timeout expired"):
        database.open_engine(credentials)


def test_a_start_that_hangs_after_signing_in_gives_up(fleet):
    fleet.sql("select pg_advisory_lock(hashtext('mes_curator curated'))")
    options = ("--build-timeout", "2", "--vars", "{lock_timeout_seconds: 86400}")
    service = fleet.start("service", *QUICK, *options)
    assert service.wait() == 1
    assert "Giving up: the first contact with the database" in service.log


def test_a_runner_whose_output_is_not_read_gives_up_the_lease(fleet, tmp_path):
    assert fleet.start("state", "--once", *QUICK).wait() == 0
    os.mkfifo(pipe := tmp_path / "pipe")
    with io.FileIO(os.open(pipe, os.O_RDWR | os.O_NONBLOCK), "w") as full:
        while full.write(b" " * 4096):
            pass
        runner = fleet.start("runner", *QUICK, "--build-timeout", "8", stdout=pipe)
        assert runner.wait() == 1
    assert "Giving up: writing to standard output" in runner.log
    assert fleet.holder() is None


def test_a_runner_outlives_the_loss_of_its_temporary_folder_and_of_the_lease_row(fleet):
    runner = fleet.start("runner", *QUICK, "--interval", "1")
    runner.reaches("active", after=1)
    (scratch,) = (runner.folder / "temp").iterdir()
    shutil.rmtree(scratch)
    fleet.sql("delete from curated.staging_curator_status")
    fleet.sql(PRODUCE, 1)
    runner.wait_for(lambda: has_row(fleet, 1), "the row")
    assert fleet.holder() == "runner"


def test_a_project_that_does_not_parse_takes_no_lease(fleet, tmp_path):
    copy_project(project := tmp_path / "project")
    (project / "macros" / "broken.sql").write_text("{% macro broken( %}")
    runner = fleet.start("runner", "--project-dir", project, parse=True)
    assert runner.wait() == 2
    assert "dbt cannot parse the project" in runner.log
    assert "close tag for macro" in runner.log
    assert not fleet.sql("select 1 from pg_namespace where nspname = 'curated'")
    assert runner.temporary_files() == []


def test_ctrl_c_while_the_project_is_parsed_is_a_clean_stop(fleet):
    runner = fleet.start("runner", *QUICK, parse=True)
    wait_for(lambda: any((runner.folder / "temp").iterdir()), "the parse to begin")
    runner.send(signal.SIGINT)
    assert runner.stop() == 0
    assert "error" not in runner.log
