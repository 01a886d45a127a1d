"""Ends a process whose work hangs. Without it, the heartbeat would keep the lease for ever."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)

TICK_SECONDS = 0.25
# How long a step may go on after a stop signal. Abandoning it loses nothing: it rolls back.
STOP_GRACE_SECONDS = 10
CLEAN_UP_SECONDS = 5


class Watchdog:
    """Counts ticks and not the clock, so that time spent frozen is not taken for a hang."""

    def __init__(self, timeout: float, clean_up: Callable[[], None]) -> None:
        # A plain flag, since a signal handler sets it and must take no lock.
        self.is_stopping = False
        self._timeout, self._clean_up = timeout, clean_up
        self._step: str | None = None
        self._spent = 0.0
        self._grace: float = STOP_GRACE_SECONDS

    def begin(self, step: str | None) -> None:
        """Start timing `step`. None is a wait with no limit."""
        self._step, self._spent = step, 0

    def stop(self) -> None:
        """Ask for a stop. Asked twice, it does not wait for the step."""
        if self.is_stopping:
            self._grace = 0
        self.is_stopping = True

    @contextmanager
    def watching(self) -> Iterator[None]:
        done = threading.Event()
        threading.Thread(target=self._watch, args=[done], name="watchdog", daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _watch(self, done: threading.Event) -> None:
        while not done.wait(TICK_SECONDS):
            self._spent += TICK_SECONDS
            self._grace -= TICK_SECONDS if self.is_stopping else 0
            if self._grace < 0:
                log.info("Stopping without waiting for %s. The next run redoes it.", self._step)
                self._exit(0)
            if self._step and self._spent > self._timeout:
                log.error(
                    "Giving up: %s took over %g s. The standby takes over. "
                    "If it needs that long, raise --build-timeout.",
                    self._step,
                    self._timeout,
                )
                self._exit(1)

    def _exit(self, code: int) -> None:
        # The database may be what hangs.
        cleaning = threading.Thread(target=self._clean_up, daemon=True)
        cleaning.start()
        cleaning.join(CLEAN_UP_SECONDS)
        os._exit(code)
