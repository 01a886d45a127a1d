"""Threads that send a trace's queries, so that the database works while Python does."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing.pool import ThreadPool
from queue import SimpleQueue

import sqlalchemy as sa

from mes_curator.apps.trace.rows import Key, Value

AT_ONCE = 2


class Readers:
    def __init__(self, threads: ThreadPool, connections: list[sa.Connection]) -> None:
        self.engine, self._threads = connections[0].engine.name, threads
        self._free: SimpleQueue[sa.Connection] = SimpleQueue()
        for connection in connections:
            self._free.put(connection)

    def each(
        self, read: Callable[[sa.Connection, Key], Value], batches: Iterable[Key]
    ) -> Iterator[Value]:
        """In the batches' order. A read that failed raises its error in its turn."""

        def read_one(batch: Key) -> Value:
            with self.connection() as connection:
                return read(connection, batch)

        return self._threads.imap(read_one, batches)

    @contextmanager
    def connection(self) -> Iterator[sa.Connection]:
        connection = self._free.get()
        try:
            yield connection
        finally:
            self._free.put(connection)


@contextmanager
def open_readers(engine: sa.Engine) -> Iterator[Readers]:
    with ExitStack() as stack:
        connections = [stack.enter_context(engine.connect()) for _ in range(AT_ONCE)]
        # A ThreadPoolExecutor would keep the server from exiting while a query hangs.
        threads = ThreadPool(AT_ONCE)
        stack.callback(threads.join)
        stack.callback(threads.terminate)
        yield Readers(threads, connections)
