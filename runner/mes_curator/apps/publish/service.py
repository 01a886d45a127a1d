"""`curator publish`, from its options to its exit code."""

import logging
import re
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass

import sqlalchemy as sa

from mes_curator.apps.lake.location import Lake
from mes_curator.apps.publish.claim import plant_id_of
from mes_curator.apps.publish.publisher import Memory, Publisher
from mes_curator.apps.publish.results import PassResult
from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.messages import FILE_IN_USE, is_outage
from mes_curator.base.watchdog import LEAST_SECONDS_AFTER_AN_ERROR, Watchdog
from mes_curator.core.dbt import client
from mes_curator.core.dbt.connections import release_database_file
from mes_curator.core.lease import TIMEOUT_SECONDS, read_holder
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store import session

log = logging.getLogger(__name__)

SECONDS_BETWEEN_TRIES = 2


@dataclass(frozen=True)
class PublishOptions:
    follow: bool = False
    interval: float = 60
    # For how long a single pass tries again, while the lake or the database does not answer.
    wait: float = 45
    repair: bool = False
    take_over: bool = False


class _Stopped(Exception):
    pass


def run_publisher(
    project: ProjectOptions,
    lake: Lake,
    options: PublishOptions,
    watchdog: Watchdog,
    on_pass: Callable[[PassResult], None],
) -> int:
    memory, give_up_at = Memory(), None
    with closing(client.Dbt(project, may_recall=True)) as dbt:
        watchdog.clean_ups.append(dbt.close)
        while not watchdog.is_stopping:
            started = time.monotonic()
            try:
                result = _take_pass(dbt, lake, options, memory, watchdog)
            except _Stopped:
                break
            watchdog.begin("writing to standard output and the log")
            log.log(logging.ERROR if result.has_failed else logging.INFO, "%s", result.sentence())
            if options.follow:
                least = LEAST_SECONDS_AFTER_AN_ERROR if result.has_failed else 0
                next_pass = started + max(options.interval, least)
            else:
                give_up_at = give_up_at or time.monotonic() + options.wait
                next_pass = time.monotonic() + SECONDS_BETWEEN_TRIES
                if not result.is_outage or next_pass > give_up_at:
                    on_pass(result)
                    return 1 if result.has_failed else 0
            if options.follow:
                on_pass(result)
            release_database_file(dbt.credentials)
            watchdog.rest(until=next_pass)
    log.info("Stopped.")
    return 0


def _take_pass(
    dbt: client.Dbt, lake: Lake, options: PublishOptions, memory: Memory, watchdog: Watchdog
) -> PassResult:
    """Each connects anew, so that it outlives a restart of the database."""

    def on_table(name: str) -> None:
        if watchdog.is_stopping:
            raise _Stopped
        watchdog.begin(f"publishing {name}")

    watchdog.begin("the start of a pass")
    try:
        with session.connect(dbt, create_state=False) as connected:
            plant_id_of(connected)
            if not connected.has_whole_state():
                _upgrade_state(connected)
            return Publisher(
                connected, lake, options.repair, options.take_over, memory, on_table
            ).publish()
    except CuratorError as error:
        # One process at a time can have a DuckDB file, and a runner's turn ends.
        if not (is_outage(str(error)) or re.search(FILE_IN_USE, str(error), re.IGNORECASE)):
            raise
        return PassResult(lake.uri, None, error=str(error), is_outage=True)


def _upgrade_state(connected: session.Session) -> None:
    """For a copy that no runner of this release has met. A new format would stop an older one."""
    state, plan = connected.state, connected.plan
    # A copy that has never had a runner has neither table.
    with suppress(sa.exc.ProgrammingError):
        version = state.now_with()["version"] or 0
        lease = state.tables["staging_curator_status"]
        holder = read_holder(connected.engine, lease, plan["sql"]["lease_age"])
        is_held = holder.age_seconds is not None and holder.age_seconds < TIMEOUT_SECONDS
        if is_held and version < plan["format_version"]:
            raise SetupError(
                f"The runner on {holder.host} is of an older release. Upgrade both runners first."
            )
    connected.dbt.plan(with_state=True)
