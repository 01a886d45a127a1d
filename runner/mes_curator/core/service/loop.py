"""The loop: wait for the database, then a cycle each interval, until a stop signal."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Protocol

from mes_curator.base.errors import CuratorError
from mes_curator.base.messages import is_outage
from mes_curator.base.watchdog import LEAST_SECONDS_AFTER_AN_ERROR, Watchdog
from mes_curator.core.lease import Lease
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.service.news import News
from mes_curator.core.service.results import CycleResult
from mes_curator.core.service.run_options import RunOptions
from mes_curator.core.store import session

# It imports dbt, which a site with no MES does without.
if TYPE_CHECKING:
    from mes_curator.core.service.runner import Runner

log = logging.getLogger(__name__)
NOT_FORCED = (
    "--force does not override the lease. To have the runner that holds it poll a type in its next "
    "cycle, run `curator retry TYPE`."
)


def when_connected(
    project: ProjectOptions,
    options: RunOptions,
    watchdog: Watchdog,
    work: Callable[[session.Session], int],
) -> int:
    """Return the exit code of `work`."""
    from mes_curator.core.dbt import client

    def attempt() -> int:
        with session.connect(dbt) as connected:
            return work(connected)

    with closing(client.Dbt(project, is_held=True)) as dbt:
        watchdog.clean_ups.append(dbt.close)
        return keep_trying(options, watchdog, attempt)


def keep_trying(options: RunOptions, watchdog: Watchdog, attempt: Callable[[], int]) -> int:
    """After a reboot a service may be up before its database, so it tries again each interval.

    --once does not, and nor does a runner whose profile is wrong.
    """
    while not watchdog.is_stopping:
        next_try = time.monotonic() + max(options.interval, LEAST_SECONDS_AFTER_AN_ERROR)
        watchdog.begin("the first contact with the database")
        try:
            return attempt()
        except CuratorError as error:
            if options.once or not is_outage(str(error)):
                raise
            log.error("Cannot start yet, and will try again. %s", error)
        watchdog.rest(until=next_try)
    log.info("Stopped.")
    return 0


class Worker(Protocol):
    """A Runner, a Curator, or a Drainer at a site that has no MES."""

    options: RunOptions
    watchdog: Watchdog
    lease: Lease


def serve(runner: "Runner", on_cycle: Callable[[CycleResult], None]) -> int:
    """Return the exit code. A service outlives failures, so only --once reports one."""
    options, watchdog = runner.options, runner.watchdog
    watchdog.clean_ups.append(runner.leave)
    news = News(options.interval)
    with on_duty(runner):
        while not watchdog.is_stopping:
            started = time.monotonic()
            result = runner.cycle()
            # A full pipe, or a selection in a Windows console, blocks whoever writes to it.
            watchdog.begin("writing to standard output and the log")
            if line := news.line_for(result):
                log.log(logging.ERROR if result.error else logging.INFO, "%s", line)
            on_cycle(result)
            if options.once and options.force and result.state == "holding" and not result.error:
                log.warning("%s", NOT_FORCED)
            if options.once:
                return 1 if result.has_failed else 0
            least = LEAST_SECONDS_AFTER_AN_ERROR if result.error else 0
            runner.rest(until=started + max(options.interval, least))
        watchdog.begin("the record of the stop")
        runner.leave()
    log.info("Stopped.")
    return 0


@contextmanager
def on_duty(curator: Worker) -> Iterator[None]:
    """Run the heartbeat and the watchdog, and release the lease however the process ends."""
    with curator.watchdog.watching() as watchdog, curator.lease.kept():
        watchdog.clean_ups.append(curator.lease.release)
        try:
            yield
        finally:
            watchdog.begin("the release of the lease")
