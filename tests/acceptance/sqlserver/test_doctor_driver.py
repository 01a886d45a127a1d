"""What `curator doctor` says of the SQL Server driver."""

import tomllib
from contextlib import closing
from importlib import metadata
from pathlib import Path

import pytest

from support import recording
from support.doctor import doctor, said
from support.libraries import assert_names_the_packages, need_pyodbc, take_away
from support.recording import ODBC
from support.refusing import database_state
from support.site import Site

pyodbc = need_pyodbc()


@pytest.fixture
def server(refusing_server):
    return refusing_server


@pytest.fixture
def plant(server, refusing_backend):
    server.closed_as = database_state(state="OFFLINE")
    with closing(Site(refusing_backend)) as site:
        yield site


@pytest.fixture
def use_pyodbc(plant, monkeypatch):
    def use(driver):
        credentials = plant.dbt.credentials
        monkeypatch.setattr(credentials, "backend", type(credentials.backend)("pyodbc"))
        monkeypatch.setattr(credentials, "driver", driver)
        monkeypatch.setattr(pyodbc, "drivers", lambda: [ODBC, "SQL Server", "FreeTDS"])

    return use


def test_the_installed_driver_is_the_tested_one_and_is_named_without_a_connection(plant):
    findings = doctor(plant)

    assert f"ok driver: mssql-python {metadata.version('mssql-python')}." in findings
    assert said(findings, "problem set-up", "OFFLINE")


@pytest.mark.parametrize(
    ("version", "level"),
    [("1.7.1", "problem"), ("1.13.0", "problem"), ("1.15.0", "warning"), (None, "problem")],
)
def test_another_mssql_python_comes_with_the_command_that_mends_it(
    plant, monkeypatch, version, level
):
    (required,) = [each for each in dependencies() if each.startswith("mssql-python")]
    real = metadata.version

    def pretend(name):
        return (version or real("no-such-package")) if name == "mssql-python" else real(name)

    monkeypatch.setattr(metadata, "version", pretend)

    assert said(doctor(plant), f"{level} driver: mssql-python", f'pip install "{required}"')


@pytest.mark.parametrize(
    ("driver", "level", "words"),
    [
        (f"{{{ODBC}}}", "ok", ODBC),
        ("ODBC Driver 17 for SQL Server", "problem", f"not installed. Installed: {ODBC}"),
        ("SQL Server", "problem", "winget install"),
        ("FreeTDS", "warning", "not Microsoft's"),
    ],
)
def test_the_odbc_driver_is_judged(plant, use_pyodbc, driver, level, words):
    use_pyodbc(driver)

    assert said(doctor(plant), f"{level} driver: pyodbc {pyodbc.version}", words)


def test_a_pyodbc_that_cannot_be_loaded_is_a_problem(plant, use_pyodbc, monkeypatch):
    use_pyodbc(ODBC)
    take_away("unixodbc", monkeypatch)

    outcome = plant.command("doctor")

    assert_names_the_packages(outcome, "unixodbc", exit_code=1)
    assert "problem  driver: pyodbc cannot be loaded" in outcome.stdout


def test_a_connection_gives_the_odbc_drivers_exact_version(plant, server, use_pyodbc, monkeypatch):
    use_pyodbc(ODBC)
    server.closed_as = None
    server.answers = [(r"(?i)serverproperty\('productversion", [("16.0.1000.6",)])]
    facts = {pyodbc.SQL_DRIVER_NAME: "msodbcsql18.dll", pyodbc.SQL_DRIVER_VER: "18.06.0002"}
    monkeypatch.setattr(recording.Connection, "getinfo", staticmethod(facts.get), raising=False)
    monkeypatch.setattr(recording.Connection, "add_output_converter", lambda *_: 0, raising=False)
    monkeypatch.setattr("mes_curator.ops.checks.doctor._database", lambda _: [])

    assert "ok driver: The ODBC driver is msodbcsql18.dll, version 18.06.0002." in doctor(plant)


def dependencies():
    text = (Path(__file__).parents[3] / "pyproject.toml").read_text(encoding="utf-8")
    return tomllib.loads(text)["project"]["dependencies"]
