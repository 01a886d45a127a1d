"""Runs the web server and its readers in threads."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from mes_curator.apps.pages.server import Listener, web_server
from mes_curator.apps.serve import health
from mes_curator.apps.serve.app import THREADS, Pages
from mes_curator.apps.serve.reading import BoardReader
from mes_curator.apps.serve.source import Source
from mes_curator.apps.serve.watch import Watch
from mes_curator.base.errors import CuratorError
from mes_curator.base.messages import is_outage
from mes_curator.base.watchdog import Watchdog
from mes_curator.core.dbt import client
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store.session import connect

log = logging.getLogger(__name__)

BOARD_EVERY_SECONDS = 5


def run_server(
    project: ProjectOptions,
    listener: Listener,
    stale_after: float,
    watchdog: Watchdog,
    on_ready: Callable[[], None],
) -> None:
    with closing(client.Dbt(project)) as dbt, ExitStack() as stack:
        watchdog.clean_ups.append(dbt.close)
        source = Source(lambda: stack.enter_context(connect(dbt, create_state=False)))
        try:
            source.open()
        except CuratorError as error:
            # After a reboot the server may be up before its database. A wrong profile is refused.
            if not is_outage(str(error)):
                raise
        with serving(listener, source, stale_after) as pages:
            on_ready()
            while not watchdog.is_stopping:
                pages.boards.raise_if_hung()
                pages.checks.raise_if_hung()
                watchdog.rest(until=time.monotonic() + 1)
    log.info("Stopped.")


@contextmanager
def serving(listener: Listener, source: Source, stale_after: float) -> Iterator[Pages]:
    """Answers requests during the block."""
    reader = BoardReader()
    with (
        Watch("the board", source, reader.board, BOARD_EVERY_SECONDS) as boards,
        Watch("the status", source, health.read_health, health.EVERY_SECONDS) as checks,
    ):
        # So that the first request gets an answer, unless the database is slow.
        boards.latest(wait=5)
        checks.latest(wait=5)
        pages = Pages(source, reader, boards, checks, stale_after)
        with web_server(pages.app(listener.hosts), listener, THREADS):
            yield pages
