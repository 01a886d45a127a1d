"""What `curator doctor` says of the SQL Server driver."""

import re
from importlib import metadata
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from mes_curator.base.messages import import_fix

# The same range as in pyproject.toml.
TESTED_MSSQL_PYTHON = (1, 16)
INSTALL_MSSQL_PYTHON = 'Run: python -m pip install "mssql-python>=1.16,<1.17"'
# Up to this version, it ends every statement that takes longer than the profile's login_timeout.
LAST_BROKEN_MSSQL_PYTHON = (1, 13)
INSTALL_ODBC = (
    "Set `backend: mssql-python` in the profile. Or install Microsoft's driver "
    "(Windows: winget install Microsoft.msodbcsql.18; Debian, from Microsoft's repository: "
    "apt-get install msodbcsql18) and set `driver: ODBC Driver 18 for SQL Server`."
)


def installed_driver(credentials: Any) -> tuple[str, str]:
    """(level, message). It needs no connection, since the driver may be why there is none."""
    return _pyodbc(credentials.driver or "") if credentials.backend == "pyodbc" else _mssql_python()


def loaded_odbc_driver(engine: sa.Engine) -> str:
    """An ODBC driver tells its exact version only through a connection."""
    import pyodbc

    with engine.connect() as connection:
        handle: Any = connection.connection.dbapi_connection
        file, version = map(handle.getinfo, (pyodbc.SQL_DRIVER_NAME, pyodbc.SQL_DRIVER_VER))
    return f"The ODBC driver is {file}, version {version}."


def _mssql_python() -> tuple[str, str]:
    try:
        version = metadata.version("mssql-python")
    except metadata.PackageNotFoundError:
        return "problem", f"mssql-python is not installed. {INSTALL_MSSQL_PYTHON}"
    release = tuple(int(number) for number in re.findall(r"\d+", version)[:2])
    if release <= LAST_BROKEN_MSSQL_PYTHON:
        return "problem", (
            f"mssql-python {version} ends every statement that takes longer than login_timeout, "
            f"so no large load can finish. {INSTALL_MSSQL_PYTHON}"
        )
    if release != TESTED_MSSQL_PYTHON:
        return "warning", f"mssql-python {version} has not been tested. {INSTALL_MSSQL_PYTHON}"
    return "ok", f"mssql-python {version}."


def _pyodbc(driver: str) -> tuple[str, str]:
    try:
        import pyodbc
    except ImportError as error:
        return "problem", f"pyodbc cannot be loaded: {error}. {import_fix(error)}"
    name, installed = driver.strip().strip("{}"), pyodbc.drivers()
    both = f"pyodbc {pyodbc.version}, with the ODBC driver '{name}'"
    if name.lower() not in map(str.lower, installed) and not Path(name).is_file():
        others = ", ".join(installed) or "none"
        return "problem", f"{both}, which is not installed. Installed: {others}. {INSTALL_ODBC}"
    if name.lower() == "sql server":
        return "problem", f"{both}, which is too old to know the type datetime2. {INSTALL_ODBC}"
    if not re.search(r"(odbc driver |msodbcsql-?)1[78]", name, re.IGNORECASE):
        return "warning", f"{both}, which is not Microsoft's version 17 or 18. {INSTALL_ODBC}"
    return "ok", f"{both}."
