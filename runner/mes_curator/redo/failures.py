"""The record of failed redo rows, in the curator's own table staging_redo_failure.

The record never holds a message, which can carry personal data. Its times are the runner's:
a clock that is off only shifts a back-off.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from mes_curator.base.errors import CuratorError
from mes_curator.core.store.clock import utc_now
from mes_curator.redo.queue import KEY, Row, batches
from mes_curator.redo.verdict import Kind, Verdict, back_off


@dataclass(frozen=True)
class Failure:
    attempts: int
    is_set_aside: bool
    next_attempt_at_utc: datetime | None

    def is_due(self, now: datetime) -> bool:
        return not self.is_set_aside and (self.next_attempt_at_utc or now) <= now


class FailureLog:
    def __init__(self, table: sa.Table, database: sa.Engine) -> None:
        self._table = table
        self._database = database

    def find(self, rows: Sequence[Row]) -> dict[str, Failure]:
        """The earlier failures of these rows, by redo id."""
        if not rows:
            return {}
        c = self._table.c
        query = sa.select(c.redo_id, c.attempts, c.is_set_aside, c.next_attempt_at_utc)
        with self._connect() as connection:
            found = connection.execute(query.where(c.redo_id.in_([row.redo_id for row in rows])))
            return {
                f.redo_id: Failure(f.attempts, f.is_set_aside, f.next_attempt_at_utc) for f in found
            }

    def record(self, failed: Sequence[tuple[Row, Verdict]], known: Mapping[str, Failure]) -> None:
        now = utc_now()
        new, again = [], []
        for redo_id, (row, verdict) in {row.redo_id: (row, v) for row, v in failed}.items():
            attempts = known[redo_id].attempts + 1 if redo_id in known else 1
            is_set_aside = verdict.kind is Kind.BAD_INPUT
            values = {
                "error_code": verdict.code,
                "error_text": _storable(verdict.text, 1000),
                "attempts": attempts,
                "is_set_aside": is_set_aside,
                "last_failed_at_utc": now,
                "next_attempt_at_utc": None if is_set_aside else now + back_off(attempts),
            }
            if redo_id in known:
                again.append({"known_id": redo_id, **values})
            else:
                key = {name: _storable(row.values.get(name), 250) for name in KEY}
                new.append({"redo_id": redo_id, "first_failed_at_utc": now, **key, **values})
        with self._connect() as connection:
            for batch in batches(new):
                connection.execute(sa.insert(self._table).values(batch))
            if again:
                same_row = self._table.c.redo_id == sa.bindparam("known_id")
                connection.execute(sa.update(self._table).where(same_row), again)

    def forget(self, redo_ids: Collection[str]) -> None:
        for batch in batches(list(redo_ids)):
            with self._connect() as connection:
                connection.execute(sa.delete(self._table).where(self._table.c.redo_id.in_(batch)))

    def ids(self) -> set[str]:
        with self._connect() as connection:
            return set(connection.scalars(sa.select(self._table.c.redo_id)))

    def listing(self, limit: int) -> list[dict[str, Any]]:
        """The latest failures first."""
        c = self._table.c
        query = sa.select(self._table).order_by(c.last_failed_at_utc.desc(), c.redo_id).limit(limit)
        with self._connect() as connection:
            return [dict(row) for row in connection.execute(query).mappings()]

    def release(self, redo_ids: Collection[str]) -> None:
        """Make these rows due in the next drain. They keep their count of attempts."""
        release = sa.update(self._table).values(is_set_aside=False, next_attempt_at_utc=None)
        for batch in batches(list(redo_ids)):
            with self._connect() as connection:
                connection.execute(release.where(self._table.c.redo_id.in_(batch)))

    @contextmanager
    def _connect(self) -> Iterator[sa.Connection]:
        try:
            with self._database.begin() as connection:
                yield connection
        except sa.exc.SQLAlchemyError as error:
            cause = str(getattr(error, "orig", error)).strip()
            raise CuratorError(
                f"The record of failed redo rows, {self._table.fullname}, cannot be used "
                f"({cause}). Run `curator doctor` to check the curator's database."
            ) from None


def _storable(value: object, length: int) -> str | None:
    """Cut to half the column's width, because SQL Server counts some characters twice."""
    if value is None:
        return None
    return str(value).replace("\0", "?").encode(errors="replace").decode()[:length]
