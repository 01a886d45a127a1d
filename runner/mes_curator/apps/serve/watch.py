"""Reads one thing again and again, so that no number of requests adds to the database's work."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from typing import Generic, Protocol, Self, TypeVar

from mes_curator.base.errors import CuratorError
from mes_curator.base.secrets import scrubbed

log = logging.getLogger(__name__)

# A connection that the network has dropped in silence can keep a read waiting for hours.
LONGEST_READ_SECONDS = 600
SECONDS_BETWEEN_GLANCES = 0.5

Value = TypeVar("Value")
Opened = TypeVar("Opened", covariant=True)


class Readable(Protocol[Opened]):
    def reading(self) -> AbstractContextManager[Opened]: ...


@dataclass(frozen=True)
class Reading(Generic[Value]):
    # The last that could be read, and the time.monotonic() at which that read began and ended.
    value: Value | None = None
    began: float = float("-inf")
    ended: float = float("-inf")
    # Why the last try failed, if it did.
    error: str | None = None

    @property
    def age(self) -> float:
        return time.monotonic() - self.began

    @property
    def since_end(self) -> float:
        return time.monotonic() - self.ended


class Watch(Generic[Value]):
    def __init__(
        self,
        name: str,
        source: Readable[Opened],
        read: Callable[[Opened], Value],
        every_seconds: float,
        glance: Callable[[], object] = lambda: None,
    ) -> None:
        """It reads sooner when `glance`, which has to be cheap, gives something new."""
        self._glance = glance
        self._name, self._source, self._read, self._every = name, source, read, every_seconds
        self._reading: Reading[Value] = Reading()
        self._changed, self._stopped = threading.Condition(), threading.Event()
        self._tried = time.monotonic()
        # A read may hang in the driver, and must not keep the process.
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._thread.join(5)

    def raise_if_hung(self) -> None:
        if time.monotonic() - self._tried > LONGEST_READ_SECONDS:
            raise CuratorError(
                f"Giving up: a read of {self._name} has had no answer for "
                f"{LONGEST_READ_SECONDS} s. A new start makes new connections."
            )

    def latest(self, wait: float, most_age: float = float("inf")) -> Reading[Value]:
        """While there is no outcome yet, or only one that is too old, it waits for the next."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._reading.error or self._reading.since_end < most_age, wait
            )
            return self._reading

    def _run(self) -> None:
        while not self._stopped.is_set():
            self._tried = time.monotonic()
            # Before the read, so that a change during it calls for another.
            seen = self._look()
            reading = self._try()
            with self._changed:
                self._reading = reading
                self._changed.notify_all()
            self._rest(seen)

    def _rest(self, seen: object) -> None:
        while (left := self._tried + self._every - time.monotonic()) > 0:
            if self._stopped.wait(min(left, SECONDS_BETWEEN_GLANCES)) or self._look() != seen:
                return

    def _look(self) -> object:
        """It leaves faults for a read to report, and spares a database that is failing."""
        with suppress(Exception):
            return None if self._reading.error else self._glance()
        return None

    def _try(self) -> Reading[Value]:
        before = self._reading
        try:
            with self._source.reading() as session:
                reading = Reading(self._read(session), self._tried, time.monotonic())
        except Exception as error:
            is_known = isinstance(error, CuratorError)
            message = scrubbed(str(error) if is_known else f"{type(error).__name__}: {error}")
            if message != before.error:
                log.error("Cannot read %s. %s", self._name, message, exc_info=not is_known)
            return replace(before, error=message)
        if before.error:
            log.info("Reading %s again.", self._name)
        return reading
