"""The lease: which of several runners works.

Taking and renewing it is one conditional UPDATE on the database's clock, so two runners cannot both
win and their own clocks do not matter. It does not fence: a holder that freezes past the timeout
can finish the build that it was in. That is harmless, since a build locks its type and commits rows
and mark together. The lease only saves the second runner's work. A renewal that is ahead of the
clock is as old as it is far ahead: a standby must not wait for a clock that has gone back.
"""

import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from mes_curator.base.messages import database_error
from mes_curator.core.dbt.protocol import Sql
from mes_curator.core.store import duckdb_file

log = logging.getLogger(__name__)

# Begins the holder_id of `curator restore`. Its lease never lapses, since the copy is not whole.
RESTORE = "restore "


@dataclass(frozen=True)
class Holder:
    host: str | None
    age_seconds: float | None


def read_holder(engine: sa.Engine, table: sa.Table, age_sql: str) -> Holder:
    query = sa.select(table.c.mes_curator_service_host, sa.literal_column(age_sql).label("age"))
    with engine.connect() as connection:
        row: Any = connection.execute(query).first()
    host, age = row or (None, None)
    return Holder(host, None if host is None or age is None else float(age))


def is_restoring(engine: sa.Engine, table: sa.Table) -> bool:
    with engine.connect() as connection:
        holders: Any = connection.execute(sa.select(table.c.holder_id)).scalars().all()
    return any(holder and holder.startswith(RESTORE) for holder in holders)


class Lease:
    def __init__(
        self, engine: sa.Engine, table: sa.Table, sql: Sql, host: str, timeout: float
    ) -> None:
        self.host = host
        self.is_held = False
        self._engine, self._table, self._timeout = engine, table, timeout
        self._age_sql = sql["lease_age"]
        self._lock = threading.Lock()
        self.identity = identity = uuid.uuid4().hex
        holder, renewed = table.c.mes_curator_service_host, table.c.service_last_ran_utc
        self._is_mine = sa.and_(holder == host, table.c.holder_id == identity)
        self._is_free = sa.or_(
            holder.is_(None), renewed.is_(None), sa.literal_column(self._age_sql) > timeout
        )
        self._is_free &= sa.func.coalesce(table.c.holder_id, "").not_like(f"{RESTORE}%")
        self._claim = table.update().values(
            mes_curator_service_host=host,
            service_last_ran_utc=sa.literal_column(sql["utc_now"]),
            holder_id=identity,
        )

    def take(self) -> bool:
        """Renew the lease, or take it if it is free or stale."""
        was_held, may_take = self.is_held, sa.or_(self._is_mine, self._is_free)
        if not self._update(may_take) and self._restore_row():
            self._update(may_take)
        if self.is_held and not was_held:
            log.info("Took the lease as %s.", self.host)
        return self.is_held

    def clear(self) -> None:
        """For one who knows that the holder is dead."""
        with self._lock, self._engine.connect() as connection:
            connection.execute(self._table.update().values(mes_curator_service_host=None))

    def move_to(self, engine: sa.Engine) -> None:
        """Another connection to the same copy."""
        self._engine = engine

    def renew(self) -> bool:
        return self.is_held and self._update(self._is_mine)

    def release(self) -> None:
        try:
            with self._lock, self._engine.connect() as connection:
                self.is_held = False
                free = self._table.update().values(mes_curator_service_host=None, holder_id=None)
                connection.execute(free.where(self._is_mine))
        except sa.exc.SQLAlchemyError as error:
            log.warning("Could not release the lease, so it will lapse: %s", database_error(error))

    def holder(self) -> Holder:
        return read_holder(self._engine, self._table, self._age_sql)

    def standing(self) -> tuple[str | None, float | None]:
        """Who has it. If that is another, also the seconds until it lapses."""
        if self.is_held:
            return self.host, None
        holder = self.holder()
        age = holder.age_seconds
        return holder.host, None if age is None else max(self._timeout - age, 0)

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Renew from a thread whenever the lease is held, and release it at the end."""
        done = threading.Event()

        def beat() -> None:
            while not done.wait(min(self._timeout / 5, 60)):
                try:
                    with duckdb_file.in_use():
                        self.renew()
                except sa.exc.SQLAlchemyError as error:
                    log.warning("Could not renew the lease: %s", database_error(error))

        heartbeat = threading.Thread(target=beat, name="heartbeat", daemon=True)
        heartbeat.start()
        try:
            yield
        finally:
            done.set()
            heartbeat.join()
            self.release()

    def _restore_row(self) -> bool:
        """Someone may delete the row to clear the lease, and then every runner would hold back."""
        with self._engine.connect() as connection:
            if connection.execute(sa.select(self._table.c.status_id)).first():
                return False
            with suppress(sa.exc.IntegrityError):
                connection.execute(self._table.insert().values(status_id=1))
        return True

    def _update(self, condition: sa.ColumnElement[bool]) -> bool:
        # Not every driver reports a row count.
        claim = self._claim.where(condition).returning(self._table.c.holder_id)
        with self._lock, self._engine.connect() as connection:
            is_held = bool(connection.execute(claim).all())
            if self.is_held and not is_held:
                log.warning("Lost the lease to another runner.")
            self.is_held = is_held
        return is_held
