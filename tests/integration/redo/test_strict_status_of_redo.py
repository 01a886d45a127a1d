"""`curator status --strict` after a real drain."""

import json

import pytest

from mes_curator.redo.configuration import VARIABLE
from mes_curator.redo.drain import Redo
from mes_curator.redo.settings import RedoSettings


class RejectingEngine:
    def process(self, message):
        raise RuntimeError("2207E|Data source code [SUPPLIERS] does not exist.")

    def adopt_default_configuration(self):
        return False

    def close(self): ...


@pytest.mark.on("postgres", "sqlserver")
def test_rows_that_all_fail_as_bad_input_fail_the_strict_check(site, queue, monkeypatch):
    site.configure(quiet_hours=0)
    failures = site.session.state.tables["staging_redo_failure"]
    site.sql("update curated.staging_type_config set is_enabled = :no", no=False)
    monkeypatch.setenv(VARIABLE, queue.configuration())
    queue.add([f"request {number}" for number in range(300)])
    assert site.command("status", "--strict").exit_code == 0

    settings = (failures, site.session.engine, RedoSettings())
    redo = Redo(queue.configuration(), *settings, start=lambda _: RejectingEngine())
    assert redo.drain(None, lambda: True).failed == 300
    redo.close()

    assert site.command("status").exit_code == 0
    # A monitor's shell need not hold Senzing's secrets.
    monkeypatch.delenv(VARIABLE)
    run = site.command("status", "--strict", "--json")
    (reason,) = json.loads(run.stdout)["reasons"]
    assert (run.exit_code, reason["check"]) == (1, "redo_set_aside")
    assert ": 300." in reason["message"]
