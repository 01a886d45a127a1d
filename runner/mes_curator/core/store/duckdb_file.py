"""One process at a time can have a DuckDB file, so a service lets go of it while it rests.

On a database server, nothing here has any effect.
"""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any
from weakref import WeakKeyDictionary

import sqlalchemy as sa

from mes_curator.core.dbt.connections import release_database_file

_credentials: WeakKeyDictionary[sa.Engine, Any] = WeakKeyDictionary()
_lock = threading.Lock()
# The main thread counts as one, unless it rests.
_users = 1


def register(engine: sa.Engine, credentials: Any) -> None:
    if credentials.type == "duckdb" and credentials.path != ":memory:":
        with _lock:
            _credentials[engine] = credentials


def least_rest(credentials: Any) -> float:
    """The seconds in which a process that is waiting gets the file."""
    return 0.2 if credentials.type == "duckdb" else 0


def resting() -> AbstractContextManager[None]:
    """The file is open in this block only while something is in_use()."""
    return _counted(-1)


def in_use() -> AbstractContextManager[None]:
    return _counted(1)


@contextmanager
def _counted(change: int) -> Iterator[None]:
    _count(change)
    try:
        yield
    finally:
        _count(-change)


def _count(change: int) -> None:
    global _users
    with _lock:
        _users += change
        if not _users:
            for engine in _credentials:
                engine.dispose()
            for credentials in _credentials.values():
                release_database_file(credentials)
