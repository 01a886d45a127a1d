"""The drain: walks the queue block by block, and steps over the rows that are not due."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from mes_curator.errors import CuratorError
from mes_curator.redo.configuration import queue_connection
from mes_curator.redo.connection import parse_connection
from mes_curator.redo.engine import RedoEngine, start_engine
from mes_curator.redo.failures import Failure, FailureLog, utc_now
from mes_curator.redo.queue import QueueUnusable, RedoQueue, Row
from mes_curator.redo.result import DrainResult
from mes_curator.redo.secrets import Secrets
from mes_curator.redo.settings import RedoSettings
from mes_curator.redo.verdict import Kind
from mes_curator.redo.workers import EngineStopped, Workers

log = logging.getLogger(__name__)

# While curation waits, a drain steps over at most this many blocks in which no row is due.
MOST_IDLE_BLOCKS = 200


@dataclass
class _Tally:
    blocks: int = 0
    idle_blocks: int = 0
    processed: int = 0
    failed: int = 0
    retryable: int = 0
    last_error: str = ""
    # Rows that were processed, but that their delete did not find.
    undeleted: set[str] = field(default_factory=set)

    def has_had_its_share(self, max_blocks: int | None, is_late: bool) -> bool:
        """A late drain still gets one block, or cycles that overrun would starve redo."""
        if self.blocks == max_blocks or (is_late and self.blocks):
            return True
        return (is_late or max_blocks is not None) and self.idle_blocks >= MOST_IDLE_BLOCKS

    def error(self) -> str | None:
        if self.processed or not 0 < self.retryable == self.failed:
            return None
        return (
            f"Every redo row of this drain failed ({self.failed} in all, the last with "
            f"{self.last_error}). They are tried again later. If it goes on, check "
            "Senzing's database; `curator redo --failed` lists them."
        )


class Redo:
    """One Senzing repository. Nothing is read, loaded or started until it is needed."""

    def __init__(
        self,
        configuration: str,
        failures: sa.Table,
        database: sa.Engine,
        settings: RedoSettings,
        start: Callable[[str], RedoEngine] = start_engine,
    ) -> None:
        self._configuration = configuration
        self._secrets = Secrets(configuration)
        self._failures = FailureLog(failures, database)
        self._settings = settings
        self._start = start
        self._open_queue: RedoQueue | None = None
        self._started_workers: Workers | None = None
        # Kept between drains, so that short ones do not all spend themselves on the same rows.
        self._position: Row | None = None

    def drain(
        self, max_blocks: int | None, keep_going: Callable[[], bool], deadline: float = math.inf
    ) -> DrainResult:
        """Work until nothing is ready, or `max_blocks`, `keep_going` or the deadline ends it.

        The deadline is on the clock of time.monotonic().
        """
        tally = _Tally()

        def may_read() -> bool:
            is_late = time.monotonic() >= deadline
            return not tally.has_had_its_share(max_blocks, is_late) and keep_going()

        try:
            for rows, known in self._blocks(may_read):
                if rows:
                    self._work(rows, known, tally)
                else:
                    tally.idle_blocks += 1
        except CuratorError as problem:
            if isinstance(problem, EngineStopped):
                self._stop_engine()
            # Counting a queue that has just timed out would only time out again.
            remaining = None if isinstance(problem, QueueUnusable) else self._remaining()
            error = self._secrets.hide(str(problem))
            return DrainResult(tally.processed, tally.failed, remaining, error, stopped=True)
        return DrainResult(tally.processed, tally.failed, self._remaining(), tally.error())

    def backlog(self) -> int:
        """The number of rows in the queue. This needs no engine."""
        try:
            return self._queue().count()
        except CuratorError as problem:
            raise CuratorError(self._secrets.hide(str(problem))) from None

    def check(self) -> list[str]:
        """Each problem with the set-up, with its fix. No message is processed or deleted."""
        problems = []
        try:
            self._queue().check_access()
        except CuratorError as problem:
            problems.append(str(problem))
        if self._open_queue:  # Otherwise the JSON is at fault, and the engine would only agree.
            try:
                self._workers()
            except CuratorError as problem:
                problems.append(str(problem))
        return [self._secrets.hide(problem) for problem in problems]

    def close(self) -> None:
        # The engine first: closing a SQLite file drops every lock that this process has on it.
        self._stop_engine()
        if self._open_queue:
            self._open_queue.close()
            self._open_queue = None

    def _blocks(
        self, keep_going: Callable[[], bool]
    ) -> Iterator[tuple[list[Row], dict[str, Failure]]]:
        """Yield the due rows of each block, if any, and their earlier failures.

        New rows can land behind the position, so this goes round until one whole lap finds
        nothing due. A row that fails meanwhile is not due again before the next drain.
        """
        started_at, size = utc_now(), self._settings.block_size
        from_the_top, found_work = self._position is None, False
        waiting: set[str] = set()
        while keep_going():
            rows = self._queue().read(self._position, size)
            self._workers()  # Even for an empty queue, so that a bad set-up shows at once.
            known = self._failures.find(rows) if rows else {}
            held = {redo_id for redo_id, failure in known.items() if not failure.is_due(started_at)}
            waiting |= held
            due = [row for row in rows if row.redo_id not in held]
            found_work = found_work or bool(due)
            yield due, known
            self._position = rows[-1] if len(rows) == size else None
            if self._position is None:
                if from_the_top and not found_work:
                    # Any other record is of a row that was replaced, or deleted by someone else.
                    self._failures.forget(self._failures.ids() - waiting)
                    return
                from_the_top, found_work, waiting = True, False, set()

    def _work(self, rows: list[Row], known: dict[str, Failure], tally: _Tally) -> None:
        if any(row.redo_id in tally.undeleted for row in rows):
            raise CuratorError(
                "A processed row is still in SYS_EVAL_QUEUE, unchanged, after its delete. "
                "Check the table for a trigger or a row policy that stops deletes."
            )
        failed = [
            (row, replace(verdict, text=self._secrets.hide(verdict.text)))
            for row, verdict in self._workers().process(rows)
        ]
        failed_ids = {row.redo_id for row, _ in failed}
        done = [row for row in rows if row.redo_id not in failed_ids]
        tally.undeleted.update(row.redo_id for row in self._queue().delete(done))
        tally.blocks += 1
        tally.processed += len(done)
        self._failures.forget([row.redo_id for row in done if row.redo_id in known])
        if failed:
            tally.failed += len(failed)
            tally.retryable += sum(verdict.kind is Kind.RETRYABLE for _, verdict in failed)
            tally.last_error = failed[-1][1].text[:200]
            self._failures.record(failed, known)

    def _remaining(self) -> int | None:
        with suppress(CuratorError):
            return self._queue().count()
        return None

    def _queue(self) -> RedoQueue:
        if not self._open_queue:
            self._open_queue = RedoQueue(parse_connection(queue_connection(self._configuration)))
        return self._open_queue

    def _workers(self) -> Workers:
        if not self._started_workers:
            engine = self._start(self._configuration)
            self._started_workers = Workers(engine, self._settings.threads)
        return self._started_workers

    def _stop_engine(self) -> None:
        workers, self._started_workers = self._started_workers, None
        if workers:
            try:
                workers.close()
            except Exception as error:
                log.warning("The Senzing engine did not close: %s", self._secrets.hide(str(error)))
