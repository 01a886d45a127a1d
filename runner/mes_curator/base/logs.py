"""Logging to standard error, as text or JSON, with secrets hidden."""

import json
import logging
import sys
from datetime import UTC, datetime

from mes_curator.base.secrets import scrubbed


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        level, message = record.levelname.lower(), scrubbed(super().format(record))
        if self._as_json:
            return json.dumps({"time": time, "level": level, "message": message})
        return f"{time} {message}" if level == "info" else f"{time} {level}: {message}"


class _Handler(logging.StreamHandler):  # type: ignore[type-arg]
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, since a progress bar swaps the stream.
        self.stream = sys.stderr
        super().emit(record)

    def flush(self) -> None:
        sys.stderr.flush()


def start_logging(as_json: bool = False, level: int = logging.INFO) -> None:
    # Otherwise each line that dbt.log has no room for prints a traceback.
    logging.raiseExceptions = False
    handler = _Handler()
    handler.setFormatter(_Formatter(as_json))
    logger = logging.getLogger("mes_curator")
    logger.handlers = [handler]
    logger.propagate = False
    logger.setLevel(level)
