"""Senzing's database is a SQL Server, and this machine lacks a library of its driver."""

import json

import pytest

from mes_curator.redo import VARIABLE
from mes_curator.service.watchdog import Watchdog
from support.libraries import assert_names_the_packages, take_away

CONNECTIONS = {
    "libltdl": "mssql://g2:hunter2pw@127.0.0.1:14333:G2",
    "unixodbc": "mssql://g2:hunter2pw@G2DSN",
    "msodbcsql": "mssql://g2:hunter2pw@127.0.0.1:14333:G2?driver=ODBC+Driver+18+for+SQL+Server",
}


def use_queue(library, monkeypatch):
    monkeypatch.setenv(VARIABLE, json.dumps({"SQL": {"CONNECTION": CONNECTIONS[library]}}))


@pytest.mark.on("duckdb")
@pytest.mark.parametrize("library", CONNECTIONS)
def test_each_command_names_the_packages_and_exits_2(site, monkeypatch, library):
    take_away(library, monkeypatch)
    use_queue(library, monkeypatch)
    monkeypatch.setattr(Watchdog, "rest", lambda *_, **__: pytest.fail("The service waits."))
    monkeypatch.setattr("mes_curator.checks.doctor._database", lambda _: [])

    for line in ("redo", "redo --follow", "run -s uom", "run --once -s uom", "status", "doctor"):
        assert_names_the_packages(site.command(*line.split()), library)


@pytest.mark.on("duckdb")
def test_a_queue_that_is_only_down_holds_up_no_curation(site, monkeypatch):
    def connect(*_, **__):
        raise OSError("Login timeout expired")

    monkeypatch.setattr("mssql_python.connect", connect)
    use_queue("libltdl", monkeypatch)
    site.insert("item_prod", row_id=1)

    outcome = site.command("run", "--once", "-s", "item_prod")

    assert (outcome.exit_code, site.live("item_prod")) == (1, [1])
    assert "Check that the database is up" in outcome.stderr
