"""Runs the web server and its readers in threads."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from mes_curator.apps.pages.server import Listener, web_server
from mes_curator.apps.serve import health
from mes_curator.apps.serve.app import THREADS, Readers, create_app
from mes_curator.apps.serve.reading import BoardReader
from mes_curator.apps.serve.source import Source
from mes_curator.apps.serve.watch import Watch
from mes_curator.base.errors import CuratorError

BOARD_EVERY_SECONDS = 5
# A connection that the network has dropped in silence can keep a read waiting for hours.
LONGEST_READ_SECONDS = 600


@contextmanager
def serving(listener: Listener, source: Source, stale_after: float) -> Iterator[Callable[[], None]]:
    """Answers requests during the block. Gives a check, which raises when a read hangs."""
    shifts = BoardReader()
    board = Watch("the board", source, shifts.board, BOARD_EVERY_SECONDS)
    status = Watch("the status", source, health.read_health, health.EVERY_SECONDS)
    app = create_app(Readers(source, shifts, board, status), stale_after, listener.hosts)

    def check() -> None:
        for watch in (board, status):
            if watch.seconds_since_last_try > LONGEST_READ_SECONDS:
                raise CuratorError(
                    f"Giving up: a read of {watch.name} has had no answer for "
                    f"{LONGEST_READ_SECONDS} s. A new start makes new connections."
                )

    with ExitStack() as stack:
        for watch in (board, status):
            watch.start()
            stack.callback(watch.stop)
        # So that the first request gets an answer, unless the database is slow.
        for watch in (board, status):
            watch.latest(wait=5)
        stack.enter_context(web_server(app, listener, THREADS))
        yield check
