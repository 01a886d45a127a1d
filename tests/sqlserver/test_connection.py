"""What each driver is handed when the runner connects from a profile. No server is reached."""

import pytest
from dbt.adapters.factory import load_plugin
from dbt.adapters.sqlserver import SQLServerCredentials

from mes_curator.database import CONNECT_TIMEOUT_SECONDS, open_engine
from mes_curator.errors import SetupError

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


@pytest.mark.parametrize("sign_in", SIGN_INS)
@pytest.mark.parametrize("driver", ["mssql-python", "pyodbc"])
@pytest.mark.parametrize(("encrypt", "trust_cert"), [(True, False), (False, True)])
def test_sign_in_and_encryption_reach_the_driver(monkeypatch, driver, sign_in, encrypt, trust_cert):
    module = pytest.importorskip(driver.replace("-", "_"), exc_type=ImportError)
    calls = []

    def connect(text, **options):
        calls.append((text, options))
        raise module.ProgrammingError("28000", "Login failed for user 'curator'.")

    monkeypatch.setattr(module, "connect", connect)
    load_plugin("sqlserver")
    fields, expected = SIGN_INS[sign_in]
    fields = fields | {"backend": driver, "driver": ODBC, "server": "127.0.0.1", "port": 14333}
    fields |= {"database": "d", "schema": "s", "encrypt": encrypt, "trust_cert": trust_cert}
    credentials = SQLServerCredentials.from_dict(SQLServerCredentials.translate_aliases(fields))

    with pytest.raises(SetupError, match="Correct the user and password"):
        open_engine(credentials)

    ((text, options),) = calls
    words = {True: "Yes", False: "No"}
    assert expected in text and "SERVER=127.0.0.1,14333" in text
    assert f"encrypt={words[encrypt]};TrustServerCertificate={words[trust_cert]}" in text
    assert (ODBC in text) == (driver == "pyodbc")
    assert (options["autocommit"], options["timeout"]) == (True, CONNECT_TIMEOUT_SECONDS)
