"""Writes staging_run_log, which grows no faster when cycles come more often than once a minute."""

import time
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from mes_curator.core.schedule import is_in_minute
from mes_curator.core.store.state import State

SUMS = ("upserted", "deleted", "swept", "seconds")
# SQL Server takes 2,100 parameters. Any further steps of a cycle get new rows.
MOST_ADDED_AT_ONCE = 150

Entry = dict[str, Any]


class _Row(NamedTuple):
    # The time.monotonic() of its first entry.
    began: float
    finished_at: datetime


class RunLog:
    """A step that ends as it did earlier in the minute is added to that row.

    Nothing waits in memory, so the totals are right at any time, and after a kill.
    """

    def __init__(self, state: State, host: str, interval: float) -> None:
        self._state, self._host, self._interval = state, host, interval
        self._table = state.tables["staging_run_log"]
        self._open: dict[tuple[Any, ...], _Row] = {}

    def append(self, entries: Sequence[Entry]) -> None:
        """Each is of another step, and all have the same columns."""
        now, table = time.monotonic(), self._table
        self._open = {
            kind: row
            for kind, row in self._open.items()
            if is_in_minute(now - row.began, self._interval)
        }
        known = [each for each in entries if _kind(each) in self._open][:MOST_ADDED_AT_ONCE]
        added = self._add(known) if known else {}
        for each in known:
            row = self._open.pop(_kind(each))
            if each["step"] in added:
                self._open[_kind(each)] = row._replace(finished_at=added[each["step"]])

        new = {each["step"]: each for each in entries if each["step"] not in added}
        insert = table.insert().values(finished_at_utc=self._state.utc_now, host=self._host)
        if new and is_in_minute(0, self._interval):
            for step, finished_at in self._write(insert, list(new.values())).items():
                self._open[_kind(new[step])] = _Row(now, finished_at)
        elif new:
            self._state.execute(insert, list(new.values()))

    def trim(self, oldest: datetime) -> None:
        self._state.execute(self._table.delete().where(self._table.c.finished_at_utc < oldest))

    def _add(self, entries: Sequence[Entry]) -> dict[str, datetime]:
        """One statement for all, which the index on the time bounds to this minute's rows."""
        log = self._table.c
        times = {each["step"]: self._open[_kind(each)].finished_at for each in entries}
        is_row = (sa.and_(log.step == step, log.finished_at_utc == x) for step, x in times.items())
        sums = {
            name: log[name] + sa.case(amounts, value=log.step, else_=0)
            for name in SUMS
            if (amounts := {each["step"]: each[name] for each in entries if each.get(name)})
        }
        return self._write(
            self._table.update()
            .where(log.finished_at_utc >= min(times.values()), log.host == self._host)
            .where(sa.or_(*is_row))
            .values(finished_at_utc=self._state.utc_now, **sums)
        )

    def _write(
        self, statement: sa.Insert | sa.Update, entries: Sequence[Entry] = ()
    ) -> dict[str, datetime]:
        """The finished_at_utc of each step's row."""
        returning = statement.returning(self._table.c.step, self._table.c.finished_at_utc)
        with self._state.engine.connect() as connection:
            rows = connection.execute(returning, entries or None).mappings()
            return {row["step"]: row["finished_at_utc"] for row in rows}


def _kind(entry: Entry) -> tuple[Any, ...]:
    return tuple(entry.get(name) for name in ("step", "status", "window_kind", "error"))
