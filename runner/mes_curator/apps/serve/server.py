"""Runs the web server and its readers in threads."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial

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
from mes_curator.core.following import Follower
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store import duckdb_file
from mes_curator.core.store.session import Session, connect

log = logging.getLogger(__name__)

BOARD_EVERY_SECONDS = 5


def run_server(
    project: ProjectOptions,
    listener: Listener,
    stale_after: float,
    watchdog: Watchdog,
    on_ready: Callable[[], None],
) -> None:
    with (
        closing(client.Dbt(project, is_held=True)) as dbt,
        closing(Follower(project, dbt, watchdog)) as follower,
    ):
        watchdog.clean_ups.append(dbt.close)
        source = Source(lambda: follower.stack.enter_context(connect(dbt, create_state=False)))
        try:
            source.open()
        except CuratorError as error:
            # After a reboot the server may be up before its database. A wrong profile is refused.
            if not is_outage(str(error)):
                raise
        with duckdb_file.resting(), serving(listener, source, stale_after) as pages:
            on_ready()
            while not watchdog.is_stopping:
                pages.boards.raise_if_hung()
                pages.checks.raise_if_hung()
                follower.rest(until=time.monotonic() + 1)
                follower.follow(partial(_take_up, pages))
                source.refusal = follower.refusal
    log.info("Stopped.")


def _take_up(pages: Pages, dbt: client.Dbt, stack: ExitStack) -> str:
    session = stack.enter_context(connect(dbt, create_state=False))
    # An edit must not take away a board that works.
    if not pages.boards.latest(wait=0).error:
        BoardReader().board(session.with_state_as_found(may_create=False))
    pages.source.switch_to(session)
    pages.reader.forget_marts()
    return "The pages and checks follow it."


@contextmanager
def serving(listener: Listener, source: Source, stale_after: float) -> Iterator[Pages]:
    """Answers requests during the block."""
    reader = BoardReader()

    def read_health(session: Session) -> health.Health:
        return health.with_refusal(health.read_health(session), source.refusal)

    with (
        Watch("the board", source, reader.board, BOARD_EVERY_SECONDS, source.marts_built) as boards,
        Watch("the status", source, read_health, health.EVERY_SECONDS) as checks,
    ):
        # So that the first request gets an answer, unless the database is slow.
        boards.latest(wait=5)
        checks.latest(wait=5)
        pages = Pages(source, reader, boards, checks, stale_after)
        with web_server(pages.app(listener.hosts), listener, THREADS):
            yield pages
