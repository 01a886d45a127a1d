"""The connections that dbt's adapter opens, and how long they last.

dbt is imported where it is used, since a site with no profile never needs it.
"""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from mes_curator.base.messages import is_file_in_use

log = logging.getLogger(__name__)

# For a DuckDB file that another process has. A short wait is ordinary, and is not logged.
MOST_WAIT_SECONDS, SILENT_WAIT_SECONDS, SECONDS_BETWEEN_TRIES = 45.0, 3, 0.05


def open_handle(credentials: Any) -> Any:
    """The driver's own connection, with the profile's sign-in and encryption settings."""
    from dbt.adapters.contracts.connection import Connection

    manager, kind = _manager(credentials.type), credentials.type
    return once_free(lambda: manager.open(Connection(kind, "curator", credentials)).handle)


def once_free(connect: Callable[[], Any]) -> Any:
    """Waits for a DuckDB file that another process has."""
    began, has_said = time.monotonic(), False
    while True:
        try:
            return connect()
        except Exception as error:
            waited = time.monotonic() - began
            if waited >= MOST_WAIT_SECONDS or not is_file_in_use(str(error)):
                raise
        if waited > SILENT_WAIT_SECONDS and not has_said:
            log.info("Waiting up to %g s for the DuckDB file, which is in use.", MOST_WAIT_SECONDS)
            has_said = True
        time.sleep(SECONDS_BETWEEN_TRIES)


def release_database_file(credentials: Any) -> None:
    """dbt keeps a DuckDB file locked until the process ends, and a runner may want it."""
    if credentials.type == "duckdb":
        _manager("duckdb").close_all_connections()


@contextmanager
def one_connection_a_thread(credentials: Any, models: Iterable[Any]) -> Iterator[None]:
    """Around a dbt call of types or marts, which set up their own session. dbt closes all after.

    dbt connects anew for each model. On PostgreSQL that starts a process with empty caches.
    """
    # What a hook sets in its session must not reach the next model.
    has_hooks = any(model.config.pre_hook or model.config.post_hook for model in models)
    if has_hooks or credentials.type != "postgres":
        yield
        return
    manager = _manager("postgres")
    close, clear = manager.release, manager.clear_transaction
    manager.clear_transaction = lambda self: _clear_once_open(self, clear)
    manager.release = lambda self: _is_made_ready(self.get_if_exists()) or close(self)
    try:
        yield
    finally:
        manager.release, manager.clear_transaction = close, clear


def _manager(kind: str) -> Any:
    from dbt.adapters.factory import get_adapter_class_by_name

    return get_adapter_class_by_name(kind).ConnectionManager


def _clear_once_open(manager: Any, clear: Callable[[Any], None]) -> None:
    """dbt connects before the project's hooks and after, if only to commit."""
    from dbt.adapters.contracts.connection import ConnectionState, LazyHandle

    def open_and_clear(connection: Any) -> None:
        manager.open(connection)
        clear(manager)

    connection = manager.get_if_exists()
    if not connection or connection.state == ConnectionState.OPEN:
        clear(manager)
    else:
        connection.handle = LazyHandle(open_and_clear)


def _is_made_ready(connection: Any) -> bool:
    """Only after a model that has ended its transaction, which also commits a profile's role."""
    from dbt.adapters.contracts.connection import ConnectionState
    from psycopg2 import Error, extensions

    if not connection or connection.state != ConnectionState.OPEN or connection.transaction_open:
        return False
    handle = connection.handle
    if not connection.name.startswith("model.") or handle.closed or handle.info.transaction_status:
        return False
    try:
        if handle.status == extensions.STATUS_IN_TRANSACTION:
            # psycopg2 has not noticed dbt's commit, and would not begin the next transaction.
            handle.cursor().execute("begin")
            handle.commit()
    except Error:
        return False
    return True
