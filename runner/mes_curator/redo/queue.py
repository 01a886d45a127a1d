"""Reads and deletes rows of SYS_EVAL_QUEUE. Each method is one short transaction."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from mes_curator.engines import create_engine
from mes_curator.errors import CuratorError
from mes_curator.redo.configuration import VARIABLE
from mes_curator.redo.connection import Address

# In the order of Senzing's index. Schema 4 has only the first two.
KEY = ("ent_src_key", "dsrc_code", "etype_code", "lens_code")
# Curation waits for the drain, so the drain must not wait long for Senzing's database.
TIMEOUT_SECONDS = 15


class QueueUnusable(CuratorError):
    """The queue's database is down, locked, or refuses the account."""


@dataclass(frozen=True)
class Row:
    # By lower-case column name: the key, msg, and msg_id where the table has it.
    values: dict[str, Any]

    @cached_property
    def redo_id(self) -> str:
        """Names this message under this key, so that a newer redo never inherits a failure."""
        return hashlib.sha256(ascii(sorted(self.values.items())).encode()).hexdigest()[:16]


class RedoQueue:
    def __init__(self, address: Address) -> None:
        self._address = address
        self._backend = address.url.get_backend_name()
        timeout = "connect_timeout" if self._backend == "postgresql" else "timeout"
        try:
            self._database = create_engine(address.url, connect_args={timeout: TIMEOUT_SECONDS})
        except ImportError as error:
            fix = "mes-curator[postgres]" if self._backend == "postgresql" else "unixODBC"
            raise CuratorError(
                f"The driver for Senzing's queue at {address.label} cannot be loaded ({error}). "
                f"Install {fix}."
            ) from None
        except sa.exc.ArgumentError as error:
            raise CuratorError(
                f"The queue's connection string in {VARIABLE} has an option that cannot be used "
                f"({error}). Correct it or remove it."
            ) from None
        if self._backend == "sqlite":
            sa.event.listen(self._database, "connect", _read_any_bytes)

    def read(self, after: Row | None, limit: int) -> list[Row]:
        """The rows that follow `after` in index order, which is not their order of arrival."""
        table = self._table
        order = [table.c[name] for name in (["msg_id"] if "msg_id" in table.c else self._key)]
        query = sa.select(table).order_by(*order).limit(limit)
        if after:
            query = query.where(_beyond(order, after))
        with self._transaction() as connection:
            names = table.c.keys()
            rows = [Row(dict(zip(names, row, strict=True))) for row in connection.execute(query)]
        if len(rows) == limit and any(rows[-1].values[column.key] is None for column in order):
            raise CuratorError(
                f"SYS_EVAL_QUEUE at {self._address.label} has a null in "
                f"{', '.join(column.name for column in order)}, which Senzing's schema forbids. "
                "Give every row a value."
            )
        return rows

    def delete(self, rows: Sequence[Row]) -> list[Row]:
        """Delete each row that is still as it was read, and return the others."""
        if not rows:
            return []
        statement = self._delete
        with self._transaction() as connection:
            return [row for row in rows if connection.execute(statement, row.values).rowcount == 0]

    def count(self) -> int:
        query = sa.select(sa.func.count()).select_from(self._table)
        with self._transaction() as connection:
            return connection.execute(query).scalar_one()

    def check_access(self) -> None:
        """Fail unless the account may read and delete. No row is touched."""
        statement = sa.delete(self._table).where(sa.false())
        with self._transaction() as connection:
            connection.execute(statement)
            connection.rollback()

    def close(self) -> None:
        self._database.dispose()

    @property
    def _key(self) -> list[str]:
        return [name for name in KEY if name in self._table.c]

    @cached_property
    def _table(self) -> sa.Table:
        # Unquoted, as in Senzing's own scripts, so that each database folds the name alike.
        name = sa.quoted_name("SYS_EVAL_QUEUE", quote=False)
        schema = self._address.schema if self._backend == "mssql" else None
        probe = sa.select(sa.text("*")).select_from(sa.table(name, schema=schema))
        with self._transaction() as connection:
            result = connection.execute(probe.where(sa.false()))
            found = {column.lower(): column for column in result.keys()}  # noqa: SIM118
            result.close()
        if missing := {"dsrc_code", "ent_src_key", "msg"} - found.keys():
            raise CuratorError(
                f"SYS_EVAL_QUEUE at {self._address.label} has no column "
                f"{', '.join(sorted(missing)).upper()}. Use a repository of schema 2, 3 or 4."
            )
        wanted = [key for key in ("msg_id", *KEY, "msg") if key in found]
        columns: list[sa.Column[Any]] = [sa.Column(found[key], key=key) for key in wanted]
        return sa.Table(name, sa.MetaData(), *columns, schema=schema)

    @cached_property
    def _delete(self) -> sa.Delete:
        statement = sa.delete(self._table)
        for name, column in self._table.c.items():
            value: sa.BindParameter[Any] = sa.bindparam(name)
            if name == "msg" and self._backend == "mssql":
                statement = statement.where(_as_bytes(column) == _as_bytes(value))
            else:
                statement = statement.where(column == value)
        return statement

    @contextmanager
    def _transaction(self) -> Iterator[sa.Connection]:
        try:
            with self._database.begin() as connection:
                self._prepare(connection)
                yield connection
        except Exception as error:  # Drivers also raise outside their own classes.
            # The driver's own error, since SQLAlchemy's also quotes the statement's values.
            cause = str(getattr(error, "orig", error)).strip()
            raise QueueUnusable(
                f"Senzing's redo queue at {self._address.label} cannot be used ({cause}). "
                f"Check that the database is up, that its connection string in {VARIABLE} is "
                "right, and that the account may select from and delete from SYS_EVAL_QUEUE."
            ) from None

    def _prepare(self, connection: sa.Connection) -> None:
        if self._backend == "mssql":
            connection.exec_driver_sql(f"set lock_timeout {TIMEOUT_SECONDS * 1000}")
        elif self._backend == "postgresql":
            # For this transaction only: a pooler may share the session with Senzing's loaders.
            settings = {"lock_timeout": f"{TIMEOUT_SECONDS}s", "search_path": self._address.schema}
            calls = [sa.func.set_config(k, v, True) for k, v in settings.items() if v]
            connection.execute(sa.select(*calls))


def _beyond(order: list[sa.Column[Any]], row: Row) -> sa.ColumnElement[bool]:
    """(a, b) > (x, y), spelt out because T-SQL cannot compare rows."""
    column, *rest = order
    value: object = row.values[column.key]
    if not rest:
        return column > value
    return sa.and_(column >= value, sa.or_(column > value, _beyond(rest, row)))


def _as_bytes(text: sa.ColumnElement[Any]) -> sa.ColumnElement[bytes]:
    """SQL Server's = ignores trailing spaces and, in most collations, letter case."""
    return sa.cast(sa.cast(text, sa.NVARCHAR()), sa.VARBINARY())


def _read_any_bytes(connection: sqlite3.Connection, _record: object) -> None:
    """SQLite stores text unchecked, and one row that is not UTF-8 would fail its whole block."""
    connection.text_factory = lambda raw: raw.decode(errors="surrogateescape")
