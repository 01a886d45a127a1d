"""Senzing's database is a SQL Server, and this machine lacks a library of its driver."""

import json

import pytest

from mes_curator.redo.configuration import VARIABLE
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
def test_redo_names_the_packages_and_curation_goes_on(site, monkeypatch, library):
    take_away(library, monkeypatch)
    use_queue(library, monkeypatch)
    monkeypatch.setattr("mes_curator.ops.checks.doctor._database", lambda _: [])
    site.insert("item_prod", row_id=1)

    for line in ("redo", "run --once -s item_prod", "doctor"):
        assert_names_the_packages(site.command(*line.split()), library, exit_code=1)
    assert site.live("item_prod") == [1]
