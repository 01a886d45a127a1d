"""`curator publish`, from its options to its exit code."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from mes_curator.apps.lake.location import Lake
from mes_curator.apps.publish.publisher import Memory, Publisher
from mes_curator.apps.publish.results import PassResult
from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.messages import is_outage
from mes_curator.base.staleness import LEASE_TIMEOUT_SECONDS
from mes_curator.base.watchdog import LEAST_SECONDS_AFTER_AN_ERROR, Watchdog
from mes_curator.core.dbt import client
from mes_curator.core.following import Follower
from mes_curator.core.lease import read_holder
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store import duckdb_file, session

log = logging.getLogger(__name__)

SECONDS_BETWEEN_TRIES = 2


class _Stopped(BaseException):
    """No fault of a project that is being tried."""


@dataclass
class Service:
    lake: Lake
    watchdog: Watchdog
    follow: bool
    interval: float
    # For how long a single pass tries again, while the lake or the database does not answer.
    wait: float
    repair: bool
    take_over: bool
    accept_loss: bool = False
    memory: Memory = field(default_factory=dict)

    def run(self, project: ProjectOptions, on_pass: Callable[[PassResult], None]) -> int:
        dbt = client.Dbt(project, may_recall=not self.follow, is_held=self.follow)
        with closing(dbt), suppress(_Stopped):
            self.watchdog.clean_ups.append(dbt.close)
            if not self.follow:
                result = self._publish_once(dbt)
                on_pass(result)
                return 1 if result.has_failed else 0
            with closing(Follower(project, dbt, self.watchdog)) as follower:
                self._keep_publishing(follower, on_pass)
        log.info("Stopped.")
        return 0

    def _publish_once(self, dbt: client.Dbt) -> PassResult:
        result = self._logged(self._take_pass(dbt))
        give_up_at = time.monotonic() + self.wait
        while result.is_outage and time.monotonic() + SECONDS_BETWEEN_TRIES <= give_up_at:
            with duckdb_file.resting():
                self.watchdog.rest(until=time.monotonic() + SECONDS_BETWEEN_TRIES)
            result = self._logged(self._take_pass(dbt))
        return result

    def _keep_publishing(self, follower: Follower, on_pass: Callable[[PassResult], None]) -> None:
        def take_up(dbt: client.Dbt, _: ExitStack) -> str:
            """Only a whole pass shows that the project can be published."""
            trial = replace(self, memory={})
            if error := (result := trial._take_pass(dbt)).error:
                raise CuratorError(error)
            self.memory = trial.memory
            on_pass(self._logged(result))
            return "Its tables are published from now on."

        while not self.watchdog.is_stopping:
            started = time.monotonic()
            follower.follow(take_up)
            on_pass(result := self._logged(self._take_pass(follower.dbt)))
            least = LEAST_SECONDS_AFTER_AN_ERROR if result.has_failed else 0
            soonest = time.monotonic() + duckdb_file.least_rest(follower.dbt.credentials)
            with duckdb_file.resting():
                follower.rest(until=max(started + max(self.interval, least), soonest))

    def _logged(self, result: PassResult) -> PassResult:
        self.watchdog.begin("writing to standard output and the log")
        log.log(logging.ERROR if result.failure else logging.INFO, "%s", result.sentence())
        return result

    def _take_pass(self, dbt: client.Dbt) -> PassResult:
        """Each connects anew, so that it outlives a restart of the database."""
        self.watchdog.begin("the start of a pass")
        try:
            with session.connect(dbt, create_state=False) as connected:
                is_one_off = self.repair or self.take_over or self.accept_loss
                publisher = Publisher(
                    connected,
                    self.lake,
                    self.repair,
                    self.take_over,
                    self.memory,
                    self._on_table,
                    None if is_one_off else self.interval,
                    self.accept_loss,
                )
                if not connected.has_whole_state():
                    _upgrade_state(connected)
                return publisher.publish()
        except CuratorError as error:
            # That includes a DuckDB file that a runner has, since its turn ends.
            if not is_outage(str(error)):
                raise
            return PassResult(self.lake.uri, None, error=str(error), is_outage=True)

    def _on_table(self, name: str) -> None:
        if self.watchdog.is_stopping:
            raise _Stopped
        self.watchdog.begin(f"publishing {name}")


def _upgrade_state(connected: session.Session) -> None:
    """For a copy that no runner of this release has met. A new format would stop an older one."""
    state, plan = connected.state, connected.plan
    # A copy that has never had a runner has neither table.
    with suppress(sa.exc.ProgrammingError):
        version = state.read_clock(state.clock_query())["version"] or 0
        lease = state.tables["staging_curator_status"]
        holder = read_holder(connected.engine, lease, plan["sql"]["lease_age"])
        is_held = holder.age_seconds is not None and holder.age_seconds < LEASE_TIMEOUT_SECONDS
        if is_held and version < plan["format_version"]:
            raise SetupError(
                f"The runner on {holder.host} is of an older release. Upgrade both runners first."
            )
    connected.dbt.plan(with_state=True)
