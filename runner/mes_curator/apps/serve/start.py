"""`curator serve`, from its open port to its end."""

import logging
import time
from collections.abc import Callable
from contextlib import closing

from mes_curator.apps.pages.server import Listener
from mes_curator.apps.serve.server import serving
from mes_curator.apps.serve.source import Source
from mes_curator.base.errors import CuratorError
from mes_curator.base.messages import is_outage
from mes_curator.base.watchdog import Watchdog
from mes_curator.core.dbt import client
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store import session

log = logging.getLogger(__name__)


def run_server(
    project: ProjectOptions,
    listener: Listener,
    stale_after: float,
    watchdog: Watchdog,
    on_ready: Callable[[], None],
) -> None:
    with (
        closing(client.Dbt(project)) as dbt,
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
