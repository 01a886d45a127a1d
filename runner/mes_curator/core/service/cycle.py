"""One cycle: lease, reference types, event types, marts, batches of large loads, audits, redo."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import sqlalchemy as sa

from mes_curator.base.messages import database_error
from mes_curator.base.watchdog import Watchdog
from mes_curator.core.dbt.protocol import Request
from mes_curator.core.lease import Lease
from mes_curator.core.service.builds import Builder
from mes_curator.core.service.comments import Comments
from mes_curator.core.service.journal import Journal
from mes_curator.core.service.marts import Marts
from mes_curator.core.service.redo import Redo
from mes_curator.core.service.results import CycleResult, TypeResult
from mes_curator.core.service.run_options import RunOptions
from mes_curator.core.service.scan import Scanner
from mes_curator.core.service.turn import Tools, Turn
from mes_curator.core.store.engines import ping_each_time, pinging_once
from mes_curator.core.store.session import Session
from mes_curator.core.store.state import Store

log = logging.getLogger(__name__)


def session_lease(session: Store, options: RunOptions) -> Lease:
    table, sql = session.state.tables["staging_curator_status"], session.plan["sql"]
    return Lease(session.engine, table, sql, options.host, options.lease_timeout)


class Curator:
    def __init__(
        self,
        session: Session,
        options: RunOptions,
        redo: Redo | None = None,
        watchdog: Watchdog | None = None,
        lease: Lease | None = None,
    ) -> None:
        self.session, self.options = session, options
        self.lease = lease or session_lease(session, options)
        self.watchdog = watchdog or Watchdog(options.build_timeout)
        settings, sql = session.plan["settings"], session.plan["sql"]
        self.marts, self._comments = Marts(session), Comments(session)
        self.unbuilt: set[str] = set()
        self._journal = Journal(
            session.state, options.host, settings["run_log_days"], options.interval
        )
        self._redo, self._rows_since_drain = redo, 0
        # The database ends an abandoned statement soon after the watchdog ends this process.
        request = Request(in_cycle=True, timeout_seconds=options.build_timeout + 5)
        scanner = Scanner(session.engine, session.dbt.ask, sql["see_all_rows"], sql["one_off"])
        self._tools = Tools(
            session.state,
            settings,
            Builder(session),
            scanner,
            request,
            self.may_begin,
            self.unbuilt,
        )
        if not all(type_.is_new for type_ in session.state.types()):
            scanner.prepare()

    def start_over(self) -> None:
        """Build every model in the next cycle, since another project has built them last."""
        self.unbuilt.update(self.session.plan["types"])
        self.marts, self._comments = Marts(self.session), Comments(self.session)
        self._tools.scanner.forget()

    @pinging_once()
    def cycle(self, gives_up: Callable[[CycleResult], object] = lambda _: False) -> CycleResult:
        """It ends early if `gives_up` says so of the result so far."""
        started, result = time.monotonic(), CycleResult()
        self.watchdog.begin("the lease check and the scan")
        try:
            now = self._journal.begin_cycle()
            if self.lease.take():
                result.state = "active"
                turn = Turn(self._tools, self.options, now, started)
                self._curate_types(turn, result)
                if not gives_up(result):
                    self._build_marts(turn, result)
                if not gives_up(result):
                    if self._go_on_loading(turn, result) | self._audit(turn, result):
                        self._build_marts(turn, result)
                    self._write_comments(result)
                    self._drain(result, max_blocks=None, deadline=started + self.options.interval)
                self._journal.trim(now)
            else:
                self.marts.stand_by()
            result.state = "active" if self.lease.is_held else "holding"
            result.holder, result.lapses_in = self.lease.standing()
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

    def _curate_types(self, turn: Turn, result: CycleResult) -> None:
        def between_groups() -> None:
            if self._redo and self._rows_since_drain >= self._redo.settings.after_rows:
                self._drain(result, self._redo.settings.blocks_between_types)

        for results in turn.curate(between_groups):
            self._record(turn, results, result)

    def _go_on_loading(self, turn: Turn, result: CycleResult) -> bool:
        """True if a table became whole."""
        has_ended = False
        for each in turn.go_on_loading():
            self._record(turn, [each], result)
            has_ended |= not each.loading and not each.error
        return has_ended

    def _audit(self, turn: Turn, result: CycleResult) -> bool:
        """True if the marts may have something new to read."""
        result.audits = turn.audit()
        self._journal.record_audits(result.audits)
        return any(
            each.status == "curated" or "has_filled" in each.details for each in result.audits
        )

    def _record(self, turn: Turn, results: list[TypeResult], cycle: CycleResult) -> None:
        cycle.types = turn.results
        self._rows_since_drain += sum(each.upserted + each.deleted for each in results)
        self._journal.record_types(results, turn.due)

    def _warn_of_deletes_left(self, result: CycleResult) -> None:
        handled = {each.name for each in result.types}
        for name in self.options.accept_deletes:
            if name not in handled:
                log.warning(
                    "The deletes of %s were not taken: %s. `curator deletes %s --as delete` "
                    "takes those that are held, and needs no lease.",
                    name,
                    "another runner has the lease"
                    if result.state == "holding"
                    else "it is disabled, or not selected",
                    name,
                )

    def _build_marts(self, turn: Turn, result: CycleResult) -> None:
        if self.options.marts and not self.options.select and self.may_begin("the marts", "marts"):
            earlier = result.marts
            result.marts = self.marts.build(
                self._tools.request, turn.put_off, self.options.interval
            )
            if earlier and result.marts:
                built = tuple(dict.fromkeys(earlier.built + result.marts.built))
                latest = earlier if result.marts.status == "unchanged" else result.marts
                restated = earlier.restated + result.marts.restated
                result.marts = replace(latest, built=built, restated=restated)
            self._journal.record_step("marts", result.marts.error if result.marts else None)

    def _write_comments(self, result: CycleResult) -> None:
        types, comments = self.session.plan["types"], self._comments
        for each in (*result.types, *result.audits):
            if each.details.get("is_reshaped"):
                comments.due.add(types[each.name]["id"])
        comments.due |= self.marts.made_anew
        self.marts.made_anew.clear()
        if comments.are_due and not self.options.select and self.may_begin("the comments"):
            comments.write()

    def _drain(
        self, result: CycleResult, max_blocks: int | None, deadline: float = float("inf")
    ) -> None:
        # What stopped one drain would stop the next, so it waits for the next cycle.
        if self._redo is None or (result.redo and result.redo.stopped):
            return
        ping_each_time()
        may_go_on = partial(self.may_begin, "a redo block", "redo")
        drained = self._redo.drain(max_blocks, may_go_on, deadline)
        self._rows_since_drain = 0
        result.redo = drained if result.redo is None else result.redo + drained
        if drained.error or (drained.has_worked and not result.redo.error):
            self._journal.record_step("redo", drained.error)
