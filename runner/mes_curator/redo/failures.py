"""The record of failed redo rows, in the curator's own table staging_redo_failure.

The record never holds a message, which can carry personal data. Its times are the runner's:
a clock that is off only shifts a back-off.
"""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from mes_curator.core.store.clock import utc_now
from mes_curator.redo.own_table import OwnTable, batches
from mes_curator.redo.queue import KEY, Row
from mes_curator.redo.verdict import LONGEST_BACK_OFF, Kind, Verdict, back_off


class FailureLog(OwnTable):
    purpose = "The record of failed redo rows"

    def is_waiting(self, now: datetime) -> sa.ColumnElement[bool]:
        """Whether a failed row is set aside, or backing off. `now` is the start of a drain.

        A next attempt that no back-off can explain was set by a clock that has since gone back.
        """
        due, latest = self.table.c.next_attempt_at_utc, utc_now() + 2 * LONGEST_BACK_OFF
        return sa.or_(self.table.c.is_set_aside == sa.true(), sa.and_(due > now, due < latest))

    def find(self, rows: Sequence[Row], now: datetime) -> dict[str, int]:
        """By redo id, those of the rows that have failed before: 1 if it waits, 0 if it is due."""
        return self._look_up(rows, sa.case((self.is_waiting(now), 1), else_=0))

    def record(self, failed: Sequence[tuple[Row, Verdict]]) -> None:
        now, earlier = utc_now(), self._look_up([row for row, _ in failed], self.table.c.attempts)
        new, again = [], []
        for redo_id, (row, verdict) in {row.redo_id: (row, v) for row, v in failed}.items():
            attempts = earlier.get(redo_id, 0) + 1
            due = now + back_off(verdict.kind, attempts)
            is_set_aside = verdict.kind is Kind.BAD_INPUT
            values = {
                "error_code": verdict.code,
                "error_text": _storable(verdict.text, 1000),
                "attempts": attempts,
                "is_set_aside": is_set_aside,
                "last_failed_at_utc": now,
                "next_attempt_at_utc": None if is_set_aside else due,
            }
            if redo_id in earlier:
                again.append({"known_id": redo_id, **values})
            else:
                key = {name: _storable(row.values.get(name), 250) for name in KEY}
                new.append({"redo_id": redo_id, "first_failed_at_utc": now, **key, **values})
        for batch in batches(new):
            self.run(self.table.insert().values(batch))
        if again:
            same_row = self.table.c.redo_id == sa.bindparam("known_id")
            self.run(self.table.update().where(same_row), again)

    def forget(self, redo_ids: Collection[str]) -> None:
        for batch in batches(redo_ids):
            self.run(self.table.delete().where(self.table.c.redo_id.in_(batch)))

    def release(self, redo_ids: Collection[str]) -> None:
        """Make these rows due in the next drain. They keep their count of attempts."""
        release = self.table.update().values(is_set_aside=False, next_attempt_at_utc=None)
        for batch in batches(redo_ids):
            self.run(release.where(self.table.c.redo_id.in_(batch)))

    def ids(self) -> set[str]:
        return {row.redo_id for row in self.read(sa.select(self.table.c.redo_id))}

    def listing(self, limit: int) -> list[dict[str, Any]]:
        """The latest failures first."""
        c = self.table.c
        query = self.table.select().order_by(c.last_failed_at_utc.desc(), c.redo_id).limit(limit)
        return [row._asdict() for row in self.read(query)]

    def _look_up(self, rows: Sequence[Row], value: sa.ColumnElement[int]) -> dict[str, int]:
        redo_id, wanted = self.table.c.redo_id, [row.redo_id for row in rows]
        query = sa.select(redo_id, value.label("found")).where(redo_id.in_(wanted))
        return {row.redo_id: row.found for row in self.read(query)} if rows else {}


def _storable(value: object, length: int) -> str | None:
    """Cut to half the column's width, because SQL Server counts some characters twice."""
    if value is None:
        return None
    return str(value).replace("\0", "?").encode(errors="replace").decode()[:length]
