"""What every contender does: start up, then run one cycle for each line on standard input.

A contender runs in a folder of its own, in which job.json holds the connection, the target schema,
and each type's key and columns.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psycopg2

JOB: dict[str, Any] = json.loads(Path("job.json").read_text(encoding="utf-8"))
OUTPUT: dict[str, Any] = JOB["output"]
SCHEMA: str = OUTPUT["schema"]
KEYS: dict[str, list[str]] = JOB["keys"]
LOGIN = {name: OUTPUT[name] for name in ("host", "port", "user", "password")}

# Standard output belongs to the answers, whatever a library prints.
_answers, sys.stdout = sys.stdout, sys.stderr


def answer_and_wait(answer: dict[str, Any]) -> None:
    print(json.dumps(answer), file=_answers, flush=True)
    if not sys.stdin.readline():
        sys.exit()


def serve(first_load: Callable[[], object], cycle: Callable[[], object]) -> None:
    answer_and_wait({})
    step = first_load
    while True:
        started = time.perf_counter()
        step()
        answer_and_wait({"seconds": time.perf_counter() - started})
        step = cycle


def connect() -> Any:
    connection = psycopg2.connect(dbname=OUTPUT["dbname"], **LOGIN)
    connection.autocommit = True
    return connection.cursor()
