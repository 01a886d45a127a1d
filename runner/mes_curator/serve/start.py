"""`curator serve`, from its open port to its end."""

import logging
import time
from collections.abc import Callable
from contextlib import closing

from mes_curator.errors import CuratorError
from mes_curator.errors.messages import is_outage
from mes_curator.project import ProjectOptions
from mes_curator.serve.server import Listener, serving
from mes_curator.serve.source import Source
from mes_curator.service.watchdog import Watchdog
from mes_curator.store import session

log = logging.getLogger(__name__)


def run_server(
    project: ProjectOptions,
    listener: Listener,
    stale_after: float,
    watchdog: Watchdog,
    on_ready: Callable[[], None],
) -> None:
    with (
        closing(session.Dbt(project)) as dbt,
        closing(Source(lambda: session.connect(dbt, create_state=False))) as source,
    ):
        watchdog.clean_ups.append(dbt.close)
        try:
            source.open()
        except CuratorError as error:
            # After a reboot the server may be up before its database. A wrong profile is refused.
            if not is_outage(str(error)):
                raise
        with serving(listener, source, stale_after) as check:
            on_ready()
            while not watchdog.is_stopping:
                check()
                watchdog.rest(until=time.monotonic() + 1)
    log.info("Stopped.")
