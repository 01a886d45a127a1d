"""Requests that were taken out of a schema 4 queue, in the curator's table staging_redo_message."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from mes_curator.base.errors import CuratorError
from mes_curator.core.store.clock import utc_now
from mes_curator.redo.queue import Row, batches, first_line

TABLE = "staging_redo_message"
_TEXTS = ("dsrc_code", "ent_src_key", "msg")


@dataclass(frozen=True)
class Copy(Row):
    """One taking of a request. Dropping it leaves any later taking of the same request."""

    queued_as: str
    copy_id: str

    @property
    def redo_id(self) -> str:
        return self.queued_as


class Copies:
    """The table stands beside the record of failures, in the same schema."""

    def __init__(self, failures: sa.Table, database: sa.Engine) -> None:
        self._failures, self._database = failures, database
        declared = {table.name: table for table in failures.metadata.tables.values()}
        # A project creates the tables that it declares. A caller of open_redo may have only one.
        self._is_created = TABLE in declared
        self._table = declared[TABLE] if self._is_created else _define(failures.schema)

    def create(self) -> None:
        if not self._is_created:
            with self._connect() as connection:
                self._table.create(connection, checkfirst=True)
            self._is_created = True

    def add(self, rows: Sequence[Row]) -> list[Copy]:
        """The copies are on disk when this returns."""
        now = utc_now()
        records = [
            {"redo_id": row.redo_id, "copy_id": uuid.uuid4().hex, "taken_at_utc": now}
            | {name: _escape(row.values[name]) for name in _TEXTS}
            for row in rows
        ]
        with self._connect() as connection:
            for batch in batches(records):
                insert = sa.insert(self._table).values(batch)
                if self._database.name == "postgresql":
                    # Within the statement, which is a transaction of its own.
                    insert = insert.returning(_flush_at_commit())
                connection.execute(insert).close()
        return [_copy(record) for record in records]

    def of(self, rows: Sequence[Row]) -> list[Copy]:
        """The copies of the same requests as these."""
        return self._read(
            sa.select(self._table).where(self._table.c.redo_id.in_([row.redo_id for row in rows]))
        )

    def due(self, now: datetime, after: str, limit: int) -> list[Copy]:
        """The copies that are neither set aside nor backing off, from the redo id `after` on."""
        copy, failure = self._table.c, self._failures.c
        is_waiting = sa.exists().where(
            failure.redo_id == copy.redo_id,
            sa.or_(failure.is_set_aside == sa.true(), failure.next_attempt_at_utc > now),
        )
        query = sa.select(self._table).where(copy.redo_id > after, ~is_waiting)
        # In the order of the primary key, so that no block sorts the table.
        return self._read(query.order_by(copy.redo_id).limit(limit))

    def drop(self, copies: Sequence[Copy]) -> None:
        c = self._table.c
        for batch in batches(copies):
            delete = sa.delete(self._table).where(
                c.redo_id.in_([copy.redo_id for copy in batch]),
                c.copy_id.in_([copy.copy_id for copy in batch]),
            )
            with self._connect() as connection:
                connection.execute(delete)

    def failures_without_a_copy(self) -> list[str]:
        redo_id = self._failures.c.redo_id
        query = sa.select(redo_id).where(~sa.exists().where(self._table.c.redo_id == redo_id))
        with self._connect() as connection:
            return list(connection.scalars(query))

    def count(self) -> int:
        """A request that a crash has left with two copies counts once."""
        query = sa.select(sa.func.count(self._table.c.redo_id.distinct()))
        with self._connect() as connection:
            return connection.execute(query).scalar_one() if self._exists(connection) else 0

    def check_access(self) -> None:
        """Fail unless the login may read, add and drop copies. No row is touched."""
        table = self._table
        no_rows = sa.select(table).where(sa.false())
        with self._connect() as connection:
            if self._exists(connection):
                connection.execute(sa.insert(table).from_select(table.c.keys(), no_rows))
                connection.execute(sa.delete(table).where(sa.false()))

    def _exists(self, connection: sa.Connection) -> bool:
        return self._is_created or sa.inspect(connection).has_table(TABLE, self._table.schema)

    def _read(self, query: sa.Executable) -> list[Copy]:
        with self._connect() as connection:
            return [_copy(dict(record)) for record in connection.execute(query).mappings()]

    @contextmanager
    def _connect(self) -> Iterator[sa.Connection]:
        try:
            with self._database.begin() as connection:
                yield connection
        except sa.exc.SQLAlchemyError as error:
            cause = first_line(error)
            raise CuratorError(
                f"The table of Senzing's requests, {self._table.fullname}, cannot be used "
                f"({cause}). Check the curator's database, and this login's rights on the table."
            ) from None


def _define(schema: str | None) -> sa.Table:
    """As in models/state/staging_redo_message.yml."""
    return sa.Table(
        TABLE,
        sa.MetaData(schema=schema),
        sa.Column("redo_id", sa.Unicode(16), primary_key=True),
        sa.Column("copy_id", sa.Unicode(32), primary_key=True),
        *(sa.Column(name, sa.Unicode()) for name in _TEXTS),
        sa.Column("taken_at_utc", sa.DateTime()),
    )


def _flush_at_commit() -> sa.ColumnElement[str]:
    """With synchronous_commit off, a crash of the server could undo a copy of a deleted row."""
    setting = sa.func.current_setting("synchronous_commit")
    at_least_local = sa.case((setting == "off", "local"), else_=setting)
    return sa.func.set_config("synchronous_commit", at_least_local, True)


def _escape(value: object) -> str | None:
    """ASCII, which any database stores whole: a NUL, and bytes that are not UTF-8, included."""
    if value is None:
        return None
    text = value.decode(errors="surrogateescape") if isinstance(value, bytes) else str(value)
    return text.encode("unicode_escape").decode()


def _copy(record: dict[str, Any]) -> Copy:
    values = {
        name: record[name] and record[name].encode().decode("unicode_escape") for name in _TEXTS
    }
    return Copy(values, record["redo_id"], record["copy_id"])
