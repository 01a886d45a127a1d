"""Passes a block of rows to the engine on several threads. It touches no database."""

import logging
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from mes_curator.base.errors import CuratorError
from mes_curator.redo.engine import RedoEngine
from mes_curator.redo.queue import Row
from mes_curator.redo.verdict import Kind, Verdict, judge, remedy

log = logging.getLogger(__name__)


class Workers:
    def __init__(self, engine: RedoEngine, threads: int) -> None:
        self._engine = engine
        # The threads last as long as the engine, which keeps buffers for each thread it has seen.
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="redo")

    def process(self, rows: Sequence[Row]) -> list[tuple[Row, Verdict]]:
        """Return the rows that failed. A fatal error raises, and vouches for no row."""
        failed = self._attempt(rows)
        if not failed:
            return []
        # Only here, with every thread idle, is it safe to reinitialise.
        try:
            adopted = self._engine.adopt_default_configuration()
        except Exception as error:
            _stop_if_fatal(judge(error))
            # The configuration may be at fault, so no row is set aside on this evidence.
            return [(row, replace(verdict, kind=Kind.RETRYABLE)) for row, verdict in failed]
        if not adopted:
            return failed
        log.info("Senzing's default configuration has changed: the engine was reinitialised.")
        return self._attempt([row for row, _ in failed])

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._engine.close()

    def _attempt(self, rows: Sequence[Row]) -> list[tuple[Row, Verdict]]:
        stopped = threading.Event()

        def attempt(row: Row) -> Verdict | None:
            verdict = None if stopped.is_set() else self._send(row)
            if verdict and verdict.kind is Kind.FATAL:
                stopped.set()
            return verdict

        verdicts = list(self._pool.map(attempt, rows))
        failed = [(row, verdict) for row, verdict in zip(rows, verdicts, strict=True) if verdict]
        for _, verdict in failed:
            _stop_if_fatal(verdict)
        return failed

    def _send(self, row: Row) -> Verdict | None:
        message = row.values["msg"]
        if message is None:
            return Verdict(Kind.BAD_INPUT, 7, "MSG is null, so there is nothing to process")
        try:
            message = message.decode() if isinstance(message, bytes) else str(message)
            "".join(map(str, row.values.values())).encode()
        except UnicodeError:
            return Verdict(Kind.BAD_INPUT, None, "MSG or the key is not UTF-8")
        if "\0" in message:
            return Verdict(Kind.BAD_INPUT, None, "MSG holds a NUL, where the engine would cut it")
        try:
            self._engine.process(message)
        except Exception as error:
            verdict = judge(error)
            return replace(verdict, text=_without(message, verdict.text))
        return None


def _without(message: str, text: str) -> str:
    """An error can quote the message, whole or cut short, and a message can hold personal data."""
    message = message.strip()
    # Anything shorter is in the text by coincidence.
    while len(message) >= 12 and (start := text.find(message[:24])) >= 0:
        quoted = os.path.commonprefix([message, text[start:]])  # noqa: RUF071
        text = f"{text[:start]}(message){text[start + len(quoted) :]}"
    return text


class EngineStopped(CuratorError):
    """The engine cannot go on, whatever the row."""


def _stop_if_fatal(verdict: Verdict) -> None:
    if verdict.kind is Kind.FATAL:
        raise EngineStopped(
            f"The Senzing engine stopped the drain ({verdict.text}). {remedy(verdict)} "
            "The messages wait for the next drain."
        ) from None
