"""`curator redo`: drains Senzing's queue under the lease, and curates nothing."""

import logging
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial

import sqlalchemy as sa

from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.messages import database_error
from mes_curator.base.watchdog import Watchdog
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.service.cycle import session_lease
from mes_curator.core.service.journal import Journal
from mes_curator.core.service.loop import on_duty
from mes_curator.core.service.results import CycleResult
from mes_curator.core.service.run_options import RunOptions
from mes_curator.core.store import duckdb_file
from mes_curator.core.store.session import Session
from mes_curator.core.store.state import Store
from mes_curator.redo.configuration import VARIABLE
from mes_curator.redo.drain import Redo
from mes_curator.redo.no_mes import embedded
from mes_curator.redo.no_mes.site import Site
from mes_curator.redo.opening import open_redo
from mes_curator.redo.settings import RedoSettings
from mes_curator.redo.stores import with_store

log = logging.getLogger(__name__)

# A follower reports this often while a backlog lasts, and an error is not tried again sooner.
ROUND_SECONDS = 60
REDO_IS_OFF = f"Redo is off. Set {VARIABLE} to the Senzing engine's configuration."


class Drainer:
    def __init__(
        self, session: Store, options: RunOptions, redo: Redo, watchdog: Watchdog | None = None
    ) -> None:
        self.options, self.lease = options, session_lease(session, options)
        self.watchdog = watchdog or Watchdog(options.build_timeout)
        days = session.plan["settings"]["run_log_days"]
        self._journal = Journal(session.state, options.host, days, options.interval)
        self._redo = redo
        self._site = session if isinstance(session, Site) else None
        self._lock: sqlite3.Connection | None = None
        # The heartbeat goes on while the engine hangs, so the lease does not show it.
        self.watchdog.on_stall = partial(self._journal.record_step, "redo")
        self.watchdog.clean_ups.append(partial(redo.salvage, options.build_timeout))

    def close(self) -> None:
        self._redo.close()
        if self._lock:
            self._lock.close()

    def drain(self, seconds: float = float("inf")) -> CycleResult:
        """Take the lease, and work until nothing is ready or that many seconds have passed."""
        started, result = time.monotonic(), CycleResult()
        self.watchdog.begin("the lease check")
        self._refuse_if_moved()
        try:
            now = self._journal.begin_cycle()
            if self._take_lease():
                drained = result.redo = self._redo.drain(None, self._may_go_on, started + seconds)
                if drained.error or drained.has_worked:
                    self._journal.record_step("redo", drained.error)
                self._journal.trim(now)
            result.state = "active" if self.lease.is_held else "holding"
            result.holder, result.lapses_in = self.lease.standing()
        except sa.exc.SQLAlchemyError as error:
            result.error = database_error(error)
        self._refuse_if_moved()
        self.watchdog.begin(None)
        result.seconds = time.monotonic() - started
        return result

    def _take_lease(self) -> bool:
        """Whoever drains with the embedded file keeps a lock, which shows that it is alive."""
        if self._site and self._site.path and not self._lock:
            self._lock = embedded.lock(self._site.path)
            if self._lock:
                self.lease.clear()
            elif not self.lease.is_held:
                # The other is starting or stopping, if it has no lease. A frozen one loses it.
                age = self.lease.holder().age_seconds or 0
                return age > self.options.lease_timeout and self.lease.take()
        return self.lease.take()

    def _refuse_if_moved(self) -> None:
        if self._site:
            self._site.refuse_if_moved()

    def _may_go_on(self) -> bool:
        self.watchdog.begin("a redo block", partial(self._journal.record_step, "redo"))
        try:
            self._refuse_if_moved()
        except CuratorError:
            return False  # The open blocks are finished first, and then drain() says why.
        return not self.watchdog.is_stopping and self.lease.renew()


def log_drain(result: CycleResult) -> None:
    if result.redo:
        log.info("Redo: %s.", result.redo.in_words())
    if result.error or result.state == "holding":
        log.log(logging.ERROR if result.error else logging.INFO, "%s", result.sentence())


def follow(
    project: ProjectOptions,
    options: RunOptions,
    settings: RedoSettings,
    watchdog: Watchdog,
    on_news: Callable[[CycleResult], None],
) -> int:
    """Drain until a stop signal, and return the exit code. `options.interval` is the idle wait."""

    def work(session: Session | Site) -> int:
        redo = open_redo(session.state.tables["staging_redo_failure"], session.engine, settings)
        if redo is None:
            raise SetupError(REDO_IS_OFF)
        types = session.state.types() if isinstance(session, Session) else []
        if any(type_.is_enabled and not type_.is_new for type_ in types):
            log.warning(
                "This copy curates MES, and nothing is curated while this process has the lease. "
                "`curator run` does both jobs."
            )
        with closing(Drainer(session, options, redo, watchdog)) as drainer, on_duty(drainer):
            _keep_draining(drainer, on_news)
        log.info("Stopped.")
        return 0

    return with_store(project, options, watchdog, work)


def _keep_draining(drainer: Drainer, on_news: Callable[[CycleResult], None]) -> None:
    """A round that finds what the last one did, and has no work, is not reported."""
    watchdog, last = drainer.watchdog, None
    while not watchdog.is_stopping:
        result = drainer.drain(ROUND_SECONDS)
        has_tried_rows = bool(result.redo and (result.redo.processed or result.redo.failed))
        state = (result.state, result.holder, result.error)
        is_stopped = bool(result.redo and result.redo.stopped)
        if has_tried_rows or is_stopped or state != last:
            watchdog.begin("writing to standard output and the log")
            log_drain(result)
            on_news(result)
        last = None if is_stopped else state
        with duckdb_file.resting():
            watchdog.rest(until=time.monotonic() + _pause(result, drainer.options.interval))


def _pause(result: CycleResult, interval: float) -> float:
    if result.redo and result.redo.stopped:
        # Each try starts the engine afresh, and is a row of the run log.
        return min(12 * interval, max(ROUND_SECONDS, interval))
    return 0 if result.redo and result.redo.processed else interval
