"""One cycle: lease, reference types, event types, marts, redo."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial

import sqlalchemy as sa

from mes_curator.dbt_bridge.protocol import Request
from mes_curator.errors.messages import NO_SCRATCH, database_error, is_refused_connection
from mes_curator.redo import Redo, RedoSettings
from mes_curator.service import schedule
from mes_curator.service.builds import Builder
from mes_curator.service.journal import Journal
from mes_curator.service.lease import Lease
from mes_curator.service.loads import go_on_loading
from mes_curator.service.marts import Marts
from mes_curator.service.progress import first_load_bar
from mes_curator.service.results import CycleResult, TypeResult
from mes_curator.service.run_options import RunOptions
from mes_curator.service.scan import Scanner
from mes_curator.service.schedule import TypeState
from mes_curator.service.watchdog import Watchdog
from mes_curator.store.session import Session

log = logging.getLogger(__name__)

# In a service, new types begin until this share of the interval has passed, a few in a dbt call,
# and batches until the second. So a large load, or many, delays no other type for long.
SHARE_FOR_NEW_TYPES, NEW_TYPES_A_CALL = 0.5, 4
SHARE_FOR_BATCHES = 0.9


def session_lease(session: Session, options: RunOptions) -> Lease:
    table, sql = session.state.tables["staging_curator_status"], session.plan["sql"]
    return Lease(session.engine, table, sql, options.host, options.lease_timeout)


def _may_fail_again(type_: TypeState) -> bool:
    """Not when its build could not even begin, or when someone else has built it since."""
    built, failed = type_.curated_through, type_.last_finished_at
    is_mended = built is not None and failed is not None and built > failed
    error = type_.last_error or ""
    return not (is_mended or is_refused_connection(error) or NO_SCRATCH in error)


class Curator:
    def __init__(
        self,
        session: Session,
        options: RunOptions,
        redo: Redo | None = None,
        redo_settings: RedoSettings | None = None,
        watchdog: Watchdog | None = None,
    ) -> None:
        self.options = options
        self.lease = session_lease(session, options)
        self.watchdog = watchdog or Watchdog(options.build_timeout)
        self._state, self._settings = session.state, session.plan["settings"]
        self._builder, self._marts = Builder(session), Marts(session)
        self._journal = Journal(session.state, options.host, self._settings["run_log_days"])
        self._redo, self._redo_settings = redo, redo_settings or RedoSettings()
        self._rows_since_drain, self._has_loaded_types = 0, False
        # The database ends an abandoned statement soon after the watchdog ends this process.
        self._request = Request(timeout_seconds=options.build_timeout + 5)
        sql = session.plan["sql"]
        self._scanner = Scanner(
            session.engine, session.dbt.ask, sql["see_all_rows"], sql["one_off"]
        )
        if not all(type_.is_new for type_ in self._state.types()):
            self._scanner.prepare()

    def cycle(self) -> CycleResult:
        started, result = time.monotonic(), CycleResult()
        self.watchdog.begin("the lease check and the scan")
        try:
            now = self._journal.begin_cycle()
            if self.lease.take():
                result.state = "active"
                due = self._due_types(now)
                put_off = self._curate_types(due, now, result, started)
                self._build_marts(result, put_off)
                if self._go_on_loading(due, now, result, started):
                    self._build_marts(result, put_off)
                self._drain(result, max_blocks=None, deadline=started + self.options.interval)
                self._journal.trim(now)
            result.state = "active" if self.lease.is_held else "holding"
            result.holder = self.lease.host if self.lease.is_held else self.lease.holder().host
            self._warn_of_deletes_left(result)
        except sa.exc.SQLAlchemyError as error:
            result.error = database_error(error)
        self.watchdog.begin(None)
        result.seconds = time.monotonic() - started
        return result

    def may_begin(self, step: str, journal_step: str | None = None) -> bool:
        """Asked before each dbt call and each redo block.

        If the step hangs, that is stored as the failure of `journal_step`. A type needs none: it
        becomes late.
        """
        record = partial(self._journal.record_step, journal_step) if journal_step else None
        self.watchdog.begin(step, on_timeout=record)
        return not self.watchdog.is_stopping and self.lease.renew()

    def _due_types(self, now: datetime) -> list[TypeState]:
        types = self._state.types()
        self._has_loaded_types = any(type_.is_enabled and not type_.is_new for type_ in types)
        return [
            type_
            for type_ in schedule.in_order(types)
            if schedule.due_types([type_], now, self.options.select, self._is_forced(type_))
        ]

    def _curate_types(
        self, due: list[TypeState], now: datetime, result: CycleResult, started: float
    ) -> set[str]:
        """Return the new types that have to wait for the next cycle."""
        settled = self._backing_off(due, now) | self._unchanged(due, now)
        # A table that is compared whole has no window to read between its batches.
        settled |= {
            type_.name: TypeResult(type_.name, "unchanged", details={"loading": type_.loading})
            for type_ in due
            if type_.loading and type_.is_whole and type_.name not in settled
        }
        to_build = [type_ for type_ in due if type_.name not in settled]
        is_shared = self._has_loaded_types and not self.options.once
        last_start = started + self.options.interval * SHARE_FOR_NEW_TYPES
        has_new = any(map(schedule.is_unbegun, to_build))
        with first_load_bar(len(to_build) if has_new else 0) as on_built:
            for group in schedule.groups(due):
                if result.types and self._rows_since_drain >= self._redo_settings.after_rows:
                    self._drain(result, self._redo_settings.blocks_between_types)
                waiting = [type_ for type_ in group if type_.name not in settled]
                has_begun_one = False
                for call in schedule.calls(waiting, NEW_TYPES_A_CALL if is_shared else None):
                    if has_begun_one and time.monotonic() > last_start:
                        break
                    has_begun_one = schedule.is_unbegun(call[0])
                    if not self.may_begin(f"the build of {', '.join(t.name for t in call)}"):
                        return set()
                    settled |= self._build(call, now, on_built)
                results = [
                    self._load(type_, settled[type_.name], now, math.inf)
                    if self.options.once
                    else settled[type_.name]
                    for type_ in group
                    if type_.name in settled
                ]
                result.types += results
                self._record(
                    [each for each in results if self.options.once or not each.loading], due
                )
        return {type_.name for type_ in due} - settled.keys()

    def _go_on_loading(
        self, due: list[TypeState], now: datetime, result: CycleResult, started: float
    ) -> bool:
        """One type after the other, in what is left of the interval. True if one became whole."""
        until = started + self.options.interval * SHARE_FOR_BATCHES
        states, ended, has_worked = {type_.name: type_ for type_ in due}, False, False
        for place, before in enumerate(result.types):
            if not before.loading or self.options.once:
                continue
            type_ = states[before.name]
            has_time = not has_worked or time.monotonic() < until
            if has_time and not schedule.is_being_repaired(type_, now):
                after = result.types[place] = self._load(type_, before, now, until)
                # A load that fails in each cycle must not take the turn of the others.
                has_worked |= not after.error
                ended |= not after.loading and not after.error
            self._record([result.types[place]], due)
        return ended

    def _load(
        self, type_: TypeState, result: TypeResult, now: datetime, until: float
    ) -> TypeResult:
        def take_batches(seconds: float) -> TypeResult | None:
            if not self.may_begin(f"a batch of {type_.name}"):
                return None
            return self._build([type_], now, None, seconds)[type_.name]

        return result if result.error else go_on_loading(result, take_batches, until)

    def _record(self, results: list[TypeResult], before: list[TypeState]) -> None:
        self._rows_since_drain += sum(each.upserted + each.deleted for each in results)
        self._journal.record_types(results, before)

    def _is_forced(self, type_: TypeState) -> bool:
        """A run that accepts a type's deletes is for them, so they wait for nothing."""
        is_in_var = self.options.once and type_.name.lower() in self._settings["accept_deletes"]
        return self.options.force or type_.name in self.options.accept_deletes or is_in_var

    def _warn_of_deletes_left(self, result: CycleResult) -> None:
        handled = {each.name for each in result.types}
        for name in self.options.accept_deletes:
            if name not in handled:
                log.warning(
                    "The deletes of %s were not taken: %s. `curator verify --repair --select %s "
                    "--accept-deletes %s` takes them, and needs no lease.",
                    name,
                    "another runner has the lease"
                    if result.state == "holding"
                    else "it is disabled, or not selected",
                    name,
                    name,
                )

    def _backing_off(self, due: list[TypeState], now: datetime) -> dict[str, TypeResult]:
        return {
            type_.name: TypeResult(type_.name, "failed", error=type_.last_error, retry_at=retry)
            for type_ in due
            if not self._is_forced(type_)
            and _may_fail_again(type_)
            and (retry := schedule.retry_at(type_, now, self.options.interval))
        }

    def _unchanged(self, due: list[TypeState], now: datetime) -> dict[str, TypeResult]:
        starts = {
            type_.name: start
            for type_ in due
            if (start := schedule.scan_start(type_, now, self._settings, self._is_forced(type_)))
        }
        log_starts = {t.name: schedule.log_scan_start(t, now, self._settings) for t in due}
        names = self._scanner.unchanged(starts, log_starts)
        return {name: TypeResult(name, "unchanged") for name in self._state.mark_polled(names, now)}

    def _build(
        self,
        types: list[TypeState],
        now: datetime,
        on_built: Callable[[], None] | None,
        load_seconds: float = 0,
    ) -> dict[str, TypeResult]:
        skip_compare = [
            type_.name
            for type_ in types
            if not schedule.is_compare_due(type_, now, self._settings, self._is_forced(type_))
        ]
        request = self._request | Request(skip_compare=skip_compare, load_seconds=load_seconds)
        results = self._builder.build([type_.name for type_ in types], request, on_built)
        has_recovered = any(t.failures and not r.error for t, r in zip(types, results, strict=True))
        if has_recovered or any(result.details.get("is_reshaped") for result in results):
            self._scanner.forget()
        return {result.name: result for result in results}

    def _build_marts(self, result: CycleResult, put_off: set[str]) -> None:
        if self.options.marts and not self.options.select and self.may_begin("the marts", "marts"):
            earlier, result.marts = result.marts, self._marts.build(self._request, put_off)
            if earlier and result.marts:
                built = tuple(dict.fromkeys(earlier.built + result.marts.built))
                result.marts = replace(result.marts, built=built)
            self._journal.record_step("marts", result.marts.error if result.marts else None)

    def _drain(
        self, result: CycleResult, max_blocks: int | None, deadline: float = float("inf")
    ) -> None:
        # What stopped one drain would stop the next, so it waits for the next cycle.
        if self._redo is None or (result.redo and result.redo.stopped):
            return
        may_go_on = partial(self.may_begin, "a redo block", "redo")
        drained = self._redo.drain(max_blocks, may_go_on, deadline)
        self._rows_since_drain = 0
        result.redo = drained if result.redo is None else result.redo + drained
        if drained.error or (drained.has_worked and not result.redo.error):
            self._journal.record_step("redo", drained.error)
