"""The runner's own connection, for the lease, the schedule and the scan.

dbt's adapter opens it, so the profile's sign-in and encryption settings apply unchanged. Every
statement commits by itself: a frozen runner never holds a lock through it.
"""

import copy
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa

from mes_curator.base.errors import SetupError
from mes_curator.base.messages import connection_problem, import_fix
from mes_curator.core.dbt.connections import open_handle
from mes_curator.core.store import duckdb_file
from mes_curator.core.store.engines import create_engine

DIALECTS = {
    ("postgres", None): "postgresql+psycopg2://",
    ("duckdb", None): "duckdb://",
    ("sqlserver", "pyodbc"): "mssql+pyodbc://",
    ("sqlserver", "mssql-python"): "mssql+mssqlpython://",
}
ENGINE_OPTIONS: dict[str, dict[str, Any]] = {
    # An update for each of many rows then takes one round trip and one commit.
    "postgres": {"isolation_level": "AUTOCOMMIT", "executemany_mode": "values_plus_batch"},
    "duckdb": {},
    "sqlserver": {"isolation_level": "AUTOCOMMIT"},
}
# For a profile that sets none, which to a driver means no limit.
CONNECT_TIMEOUT_SECONDS = 15
# For each connection, since a plan takes the server's memory.
MOST_PREPARED = 16


class Unreachable(sa.exc.SQLAlchemyError):
    """No connection could be opened."""


def open_engine(credentials: Any) -> sa.Engine:
    from mes_curator.core.dbt.sign_in import guard_sign_ins

    url = DIALECTS.get((credentials.type, getattr(credentials, "backend", None)))
    if url is None:
        raise SetupError(
            f"The profile's type is {credentials.type}. Use sqlserver, postgres or duckdb."
        )
    guard_sign_ins(credentials)
    credentials = copy.copy(credentials)
    for setting in ("connect_timeout", "login_timeout"):
        if hasattr(credentials, setting) and not getattr(credentials, setting):
            setattr(credentials, setting, CONNECT_TIMEOUT_SECONDS)
    try:
        engine = create_engine(
            url,
            creator=lambda: _connect(credentials),
            poolclass=sa.QueuePool,
            hide_parameters=True,
            **ENGINE_OPTIONS[credentials.type],
        )
        duckdb_file.register(engine, credentials)
        engine.connect().close()
    except ImportError as error:
        raise SetupError(f"The driver cannot be loaded: {error}. {import_fix(error)}") from error
    except sa.exc.SQLAlchemyError as error:
        raise SetupError(str(error)) from error
    return engine


def apply_to_sessions(engine: sa.Engine, settings_sql: str) -> None:
    @sa.event.listens_for(engine, "connect")
    def _(connection: Any, _record: object) -> None:
        connection.cursor().execute(settings_sql)

    engine.dispose()


def fetch(engine: sa.Engine, sql: str) -> list[sa.Row[Any]]:
    """Run a query that a macro wrote, in which `%` and `:` are no placeholders."""
    with engine.connect() as connection:
        return list(connection.execution_options(no_parameters=True).exec_driver_sql(sql))


def fetch_often(engine: sa.Engine, query: str, before: str = "") -> list[sa.Row[Any]]:
    """As fetch(), for a query that is slow to plan. SQL Server keeps such a plan unasked."""
    if engine.name != "postgresql":
        return fetch(engine, before + query)
    name = f"curator_{hashlib.sha256(query.encode()).hexdigest()[:32]}"
    with engine.connect() as connection:
        # After a failure nothing says what is prepared, so the names go back only at the end.
        prepared: set[str] = connection.info.pop("prepared", set())
        if name not in prepared:
            if not 0 < len(prepared) < MOST_PREPARED:
                prepared, before = set(), f"deallocate all; {before}"
            before += f"prepare {name} as {query};"
        sql = f"{before}execute {name}"
        rows = list(connection.execution_options(no_parameters=True).exec_driver_sql(sql))
        connection.info["prepared"] = prepared | {name}
    return rows


def _connect(credentials: Any) -> Any:
    try:
        handle = open_handle(credentials)
    except Exception as error:
        raise Unreachable(connection_problem(error)) from error
    if credentials.type == "duckdb":
        from duckdb_engine import ConnectionWrapper

        class Autocommitting(ConnectionWrapper):  # type: ignore[misc]
            def begin(self) -> None: ...
            def commit(self) -> None: ...
            def rollback(self) -> None: ...

            def close(self) -> None:
                handle.close()

        return Autocommitting(handle.cursor())
    # A profile's `role` is set in a transaction.
    handle.commit()
    if credentials.type == "postgres":
        handle.set_client_encoding("UTF8")
    return handle


@contextmanager
def transaction(connection: sa.Connection, first: str = "") -> Iterator[None]:
    """On a connection that otherwise commits each statement. `first` is SQL, such as a lock."""
    begin = f"begin transaction; {first}" if first else "begin transaction"
    try:
        connection.exec_driver_sql(begin, execution_options={"no_parameters": True})
        yield
        connection.exec_driver_sql("commit")
    except BaseException:
        with suppress(sa.exc.SQLAlchemyError):
            connection.exec_driver_sql("rollback")
        raise
