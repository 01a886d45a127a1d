"""What each driver is handed when the runner connects from a profile. No server is reached."""

import sys
from types import SimpleNamespace

import mssql_python
import pytest
from click.testing import CliRunner
from dbt.adapters.factory import load_plugin
from dbt.adapters.sqlserver import SQLServerCredentials

from mes_curator import cli
from mes_curator.base.errors import SetupError
from mes_curator.base.messages import is_outage
from mes_curator.base.watchdog import Watchdog
from mes_curator.core.store.database import CONNECT_TIMEOUT_SECONDS, open_engine
from support.libraries import PACKAGES, assert_names_the_packages, need_pyodbc, take_away

ODBC = "ODBC Driver 18 for SQL Server"
SIGN_INS = {
    "sql": ({"user": "curator", "password": "p@ss; w}rd"}, "PWD={p@ss; w}}rd}"),
    "windows": ({"windows_login": True}, "Trusted_Connection=yes"),
    "entra": (
        {
            "authentication": "ActiveDirectoryServicePrincipal",
            "client_id": "a",
            "client_secret": "b",
        },
        "Authentication=ActiveDirectoryServicePrincipal",
    ),
}


def credentials_of(**fields):
    load_plugin("sqlserver")
    fields = {"backend": "mssql-python", "database": "d", "schema": "s"} | fields
    return SQLServerCredentials.from_dict(SQLServerCredentials.translate_aliases(fields))


@pytest.mark.parametrize("sign_in", SIGN_INS)
@pytest.mark.parametrize("driver", ["mssql-python", "pyodbc"])
@pytest.mark.parametrize(("encrypt", "trust_cert"), [(True, False), (False, True)])
def test_sign_in_and_encryption_reach_the_driver(monkeypatch, driver, sign_in, encrypt, trust_cert):
    module = need_pyodbc() if driver == "pyodbc" else mssql_python
    calls = []

    def connect(text, **options):
        calls.append((text, options))
        raise module.ProgrammingError("08001", "SSL Provider: certificate verify failed")

    monkeypatch.setattr(module, "connect", connect)
    fields, expected = SIGN_INS[sign_in]
    fields = fields | {"backend": driver, "driver": ODBC, "server": "127.0.0.1", "port": 14333}
    credentials = credentials_of(**fields, encrypt=encrypt, trust_cert=trust_cert)

    with pytest.raises(SetupError, match="Install the server's certificate"):
        open_engine(credentials)

    ((text, options),) = calls
    words = {True: "Yes", False: "No"}
    assert expected in text and "SERVER=127.0.0.1,14333" in text
    assert f"encrypt={words[encrypt]};TrustServerCertificate={words[trust_cert]}" in text
    assert (ODBC in text) == (driver == "pyodbc")
    assert (options["autocommit"], options["timeout"]) == (True, CONNECT_TIMEOUT_SECONDS)


def test_a_named_instance_is_reached_without_the_profiles_port(monkeypatch):
    calls = []

    def connect(text, **_options):
        calls.append(text)
        raise mssql_python.ProgrammingError("08001", "SSL Provider: certificate verify failed")

    monkeypatch.setattr(mssql_python, "connect", connect)
    with pytest.raises(SetupError):
        open_engine(credentials_of(server=r"127.0.0.1\MES", port=14333))

    assert calls[0].startswith(r"SERVER=127.0.0.1\MES;")


@pytest.mark.parametrize("mode", ["cli", "environment", "ActiveDirectoryAccessToken"])
def test_an_entra_mode_that_needs_pyodbc_is_not_taken_for_a_wrong_password(mode):
    with pytest.raises(SetupError, match="Use `backend: pyodbc`") as refused:
        open_engine(credentials_of(server="127.0.0.1", authentication=mode))

    assert "Correct the user and password" not in str(refused.value)


@pytest.mark.parametrize("library", PACKAGES)
@pytest.mark.parametrize("command", ["run", "run --once", "doctor", "status", "redo --failed"])
def test_a_missing_library_is_named_by_its_packages_and_not_waited_for(
    monkeypatch, command, library
):
    take_away(library, monkeypatch)
    driver = "mssql-python" if library == "libltdl" else "pyodbc"
    credentials = credentials_of(
        backend=driver, driver=ODBC, server="127.0.0.1", user="curator", password="hunter2pw"
    )
    dbt = SimpleNamespace(credentials=credentials, check_release=lambda: 0, close=lambda: 0)
    monkeypatch.setattr("mes_curator.core.dbt.client.Dbt", lambda *_, **__: dbt)
    monkeypatch.setattr(Watchdog, "rest", lambda *_, **__: pytest.fail("The service waits."))

    outcome = CliRunner().invoke(cli.main, command.split(), catch_exceptions=False)

    assert_names_the_packages(outcome, library, exit_code=1 if command == "doctor" else 2)


@pytest.mark.parametrize("driver", ["mssql-python", "pyodbc"])
def test_a_driver_that_pip_has_not_installed_is_no_outage(monkeypatch, driver):
    monkeypatch.setitem(sys.modules, driver.replace("-", "_"), None)

    with pytest.raises(SetupError, match="Install the curator again") as refused:
        open_engine(credentials_of(backend=driver, driver=ODBC, server="127.0.0.1"))

    assert not is_outage(str(refused.value))
