"""Standard output and error that outlive a full disk, or a reader that has gone."""

import logging
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

log = logging.getLogger(__name__)


class LossyStream:
    """Drops what cannot be written, and writes again as soon as it can."""

    def __init__(self, stream: TextIO, on_failure: Callable[[OSError], None] | None = None) -> None:
        self.has_failed = False
        self._stream, self._on_failure = stream, on_failure

    def write(self, text: str) -> int:
        self._attempt(lambda: self._stream.write(text))
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except OSError as error:
            is_first, self.has_failed = not self.has_failed, True
            if is_first and self._on_failure:
                self._on_failure(error)


def protect_streams() -> LossyStream:
    """Return the new standard output.

    They stay in place: Python flushes both at its exit, and a failure there changes the exit code.
    """
    output = LossyStream(sys.stdout or _nowhere(), _report_lost_output)
    sys.stdout, sys.stderr = output, LossyStream(sys.stderr or _nowhere())
    return output


def _nowhere() -> TextIO:
    """For a stream that was closed before the start, which Python gives as None."""
    return Path(os.devnull).open("w", encoding="utf-8")


def _report_lost_output(error: OSError) -> None:
    log.error(
        "Cannot write to standard output, so some of it is lost: %s. "
        "Check the disk or the program that it goes to.",
        error.strerror or error,
    )
