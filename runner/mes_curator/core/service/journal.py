"""Writes results to the log, to the tables of latest results and to staging_run_log."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from mes_curator.core.schedule import has_passed
from mes_curator.core.service.results import TypeResult
from mes_curator.core.service.run_log import RunLog
from mes_curator.core.store.clock import Retention
from mes_curator.core.store.state import State
from mes_curator.core.store.type_state import TypeState

log = logging.getLogger(__name__)
LONGEST_ERROR = 2000
MINUTES_BETWEEN_TRIMS = 60
STEPS = ("marts", "redo")


class Journal:
    def __init__(self, state: State, host: str, keep_days: float, interval: float = 60) -> None:
        self._state, self._retention = state, Retention(keep_days)
        self._run_log = RunLog(state, host, interval)
        self._step_results = table = state.tables["staging_step_result"]
        self._clock = state.clock_query(
            *(
                sa.select(table.c.status).where(table.c.step == step).scalar_subquery().label(step)
                for step in STEPS
            )
        )
        self._trimmed_at: datetime | None = None
        self._stored_as_ok: set[str] = set()

    def begin_cycle(self) -> datetime:
        """Return the database's clock.

        Another runner may have stored a step's result since the last cycle. The same query reads
        those, which spares record_step() a round trip when nothing has changed.
        """
        row = self._state.read_clock(self._clock)
        self._stored_as_ok = {step for step in STEPS if row[step] == "ok"}
        now: datetime = row["now"]
        return now

    def record_types(self, results: Sequence[TypeResult], before: Sequence[TypeState]) -> None:
        """An idle cycle writes nothing."""
        previous = {type_.name: type_ for type_ in before}
        tried = [result for result in results if result.retry_at is None]
        for result in tried:
            _log_type(result)
            self._end_retry(previous[result.name])
        news = [
            result
            for result in tried
            if result.status != "unchanged" or previous[result.name].last_status != "unchanged"
        ]
        if news:
            self._store_results(news, previous)
        steps = [
            {
                "step": result.name,
                **_outcome(result),
                "swept": result.details.get("swept"),
                "window_kind": result.details.get("window"),
                "seconds": result.seconds,
            }
            for result in news
            if result.status != "unchanged"
        ]
        if steps:
            self._run_log.append(steps)

    def record_repairs(self, results: Sequence[TypeResult]) -> None:
        if steps := [
            {"step": result.name, **_outcome(result), "status": "repaired", "window_kind": "verify"}
            for result in results
            if result.status == "curated"
        ]:
            self._run_log.append(steps)

    def record_audits(self, results: Sequence[TypeResult]) -> None:
        """An audit that fails is tried again. Its type is not failing, but becomes overdue."""
        for result in results:
            if result.error:
                log.error("The audit of %s failed: %s", result.name, result.error)
            if filled := result.details.get("filled", 0):
                log.info(
                    "Filled in empty columns of %s from MES. Rows: %s.", result.name, f"{filled:,}"
                )
            if rows := result.upserted + result.deleted - filled:
                log.warning("The audit of %s has written rows: %s.", result.name, f"{rows:,}")
            _log_type(replace(result, error=None))
        if steps := [
            {"step": each.name, **_outcome(each), "window_kind": "audit", "seconds": each.seconds}
            for each in results
            if each.status != "unchanged"
        ]:
            self._run_log.append(steps)

    def record_step(self, step: str, error: str | None) -> None:
        """The outcome of `marts` or `redo`, which stands until the step's next one."""
        if error:
            self._stored_as_ok.discard(step)
            self.record_failure(step, error)
            self._store_step(step, "failed", error[:LONGEST_ERROR])
        elif step not in self._stored_as_ok:
            self._store_step(step, "ok", None)
            self._stored_as_ok.add(step)

    def record_failure(self, step: str, error: str) -> None:
        log.error("%s failed: %s", step, error)
        self._run_log.append([{"step": step, "status": "failed", "error": error[:LONGEST_ERROR]}])

    def trim(self, now: datetime) -> None:
        if has_passed(MINUTES_BETWEEN_TRIMS, self._trimmed_at, now):
            self._run_log.trim(self._retention.oldest_kept(now))
            self._trimmed_at = now

    def _end_retry(self, type_: TypeState) -> None:
        """One that was asked for during this cycle is left for the next."""
        if type_.retry_asked_at:
            table = self._state.tables["staging_type_result"]
            self._state.execute(
                table.update()
                .where(table.c.staging_type_id == type_.name)
                .where(table.c.retry_asked_at_utc <= type_.retry_asked_at)
                .values(retry_asked_at_utc=sa.null())
            )

    def _store_results(self, results: list[TypeResult], previous: dict[str, TypeState]) -> None:
        table = self._state.tables["staging_type_result"]
        if any(previous[result.name].last_status is None for result in results):
            # An operator may have cleared the results by deleting their rows.
            name = self._state.tables["staging_write_status"].c.staging_type_id
            missing = sa.select(name).where(name.not_in(sa.select(table.c.staging_type_id)))
            self._state.execute(table.insert().from_select(["staging_type_id"], missing))
        update = table.update().where(table.c.staging_type_id == sa.bindparam("name"))
        self._state.execute(
            update.values(finished_at_utc=self._state.utc_now),
            [
                {
                    "name": result.name,
                    **_outcome(result),
                    "failures": previous[result.name].failures + 1 if result.error else 0,
                }
                for result in results
            ],
        )

    def _store_step(self, step: str, status: str, error: str | None) -> None:
        table = self._step_results
        values = {"status": status, "error": error, "finished_at_utc": self._state.utc_now}
        if not self._state.read(sa.select(table.c.step).where(table.c.step == step)):
            # Another runner may insert it first.
            with suppress(sa.exc.IntegrityError):
                self._state.execute(table.insert().values(step=step, **values))
        self._state.execute(table.update().where(table.c.step == step).values(values))


def _outcome(result: TypeResult) -> dict[str, Any]:
    return {
        "status": result.status,
        "upserted": result.upserted,
        "deleted": result.deleted,
        "error": result.error and result.error[:LONGEST_ERROR],
    }


def _log_type(result: TypeResult) -> None:
    if result.error:
        log.error("%s failed: %s", result.name, result.error)
    for warning in result.details.get("warnings", []):
        log.warning("%s: %s", result.name, warning)
    if swept := result.details.get("swept"):
        log.warning(
            "The sweep of %s found %d %s that came later than the lookback. "
            "If that is common, raise lookback_minutes.",
            result.name,
            swept,
            "change" if swept == 1 else "changes",
        )
