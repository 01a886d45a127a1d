"""The server's session. It opens when the database first answers, and then reconnects by itself."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from mes_curator.base.errors import CuratorError
from mes_curator.base.messages import CANNOT_CONNECT, database_error
from mes_curator.core.store import duckdb_file
from mes_curator.core.store.session import Session

# What follows these is in the driver's words, which can name hosts, ports and logins.
DRIVER_SAYS = rf"(?s)({CANNOT_CONNECT}|The database (failed|said): |^\w+Error: ).*"
MOST_SECONDS_FOR_OLD_READS = 30


def for_readers(problem: str) -> str:
    return re.sub(DRIVER_SAYS, "The server's log has the cause.", problem)


class Source:
    def __init__(self, connect: Callable[[], Session]) -> None:
        self._connect, self._lock = connect, threading.Lock()
        self._session: Session | None = None
        # How many threads are reading, by the id of their session.
        self._readers: Counter[int] = Counter()
        self._read_ended = threading.Condition()
        # Why the server has not taken up the files that are now in its folder.
        self.refusal: str | None = None

    def open(self) -> Session:
        with self._lock:
            self._session = self._session or self._connect()
            return self._session

    def switch_to(self, session: Session) -> None:
        """Returns when the old session may be closed."""
        with self._lock:
            old, self._session = id(self._session), session
        with self._read_ended:
            self._read_ended.wait_for(lambda: not self._readers[old], MOST_SECONDS_FOR_OLD_READS)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """Whatever the database refuses in this block is a CuratorError."""
        with duckdb_file.in_use(), self._counted(self.open()) as session:
            try:
                # In an outage this fails at once, where the look at the state tables would ask dbt.
                session.engine.connect().close()
                # A runner may have added state tables since the last read.
                yield session.with_state_as_found(may_create=False)
            except sa.exc.SQLAlchemyError as error:
                raise CuratorError(f"The database failed: {database_error(error)}") from error

    def marts_built(self) -> set[tuple[object, ...]] | None:
        """When each mart was last built, or None if that cannot be asked cheaply."""
        session = self._session
        # Each look at a DuckDB file would keep the runner out of it.
        if session is None or session.engine.name == "duckdb":
            return None
        status = session.state.tables["staging_mart_status"].c
        query = sa.select(status.mart_id, status.built_at_utc).distinct()
        with self._counted(session):
            return {tuple(row.values()) for row in session.state.read(query)}

    @contextmanager
    def _counted(self, session: Session) -> Iterator[Session]:
        with self._read_ended:
            self._readers += Counter([id(session)])
        try:
            yield session
        finally:
            with self._read_ended:
                self._readers -= Counter([id(session)])
                self._read_ended.notify_all()
