"""The server's session. It opens when the database first answers, and then reconnects by itself."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from mes_curator.base.errors import CuratorError
from mes_curator.base.messages import CANNOT_CONNECT, database_error
from mes_curator.core.store.session import Session

# What follows these is in the driver's words, which can name hosts, ports and logins.
DRIVER_SAYS = rf"(?s)({CANNOT_CONNECT}|The database (failed|said): |^\w+Error: ).*"


def for_readers(problem: str) -> str:
    return re.sub(DRIVER_SAYS, "The server's log has the cause.", problem)


class Source:
    def __init__(self, connect: Callable[[], Session]) -> None:
        self._connect, self._lock = connect, threading.Lock()
        self._session: Session | None = None

    def open(self) -> Session:
        with self._lock:
            self._session = self._session or self._connect()
            return self._session

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """Whatever the database refuses in this block is a CuratorError."""
        session = self.open()
        try:
            # In an outage this fails at once, where the look at the state tables would ask dbt.
            session.engine.connect().close()
            # A runner may have added state tables since the last read.
            yield session.with_state_as_found(may_create=False)
        except sa.exc.SQLAlchemyError as error:
            raise CuratorError(f"The database failed: {database_error(error)}") from error
