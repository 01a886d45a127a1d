"""A runner over its whole life: one lease, and a Curator for each project that it takes up."""

import time
from collections.abc import Callable
from contextlib import ExitStack

from mes_curator.core.dbt import client
from mes_curator.core.following import Follower
from mes_curator.core.lease import Lease
from mes_curator.core.service import trial
from mes_curator.core.service.cycle import Curator
from mes_curator.core.service.results import CycleResult
from mes_curator.core.service.roster import Roster
from mes_curator.core.store import duckdb_file
from mes_curator.core.store.session import Session, connect

# What it puts on the stack is closed with the project.
MakeCurator = Callable[[Session, ExitStack, Lease | None], Curator]


class Runner:
    def __init__(self, session: Session, follower: Follower, make_curator: MakeCurator) -> None:
        self._follower, self._make_curator = follower, make_curator
        follower.stack.callback(session.engine.dispose)
        self._curator = curator = make_curator(session, follower.stack, None)
        self.options, self.watchdog, self.lease = curator.options, curator.watchdog, curator.lease
        self._roster = Roster(self.lease, self.options)

    def cycle(self) -> CycleResult:
        if not self.options.once:
            self._follower.follow(self._take_up)
        self.watchdog.begin("the record of the project")
        follower = self._follower
        self._roster.sign(self._curator.session.state, follower.project_id, follower.refusal)
        return self._curator.cycle()

    def rest(self, until: float) -> None:
        soonest = time.monotonic() + duckdb_file.least_rest(self._follower.dbt.credentials)
        with duckdb_file.resting():
            self._follower.rest(max(until, soonest))

    def leave(self) -> None:
        self._roster.leave(self._curator.session.state)

    def _take_up(self, dbt: client.Dbt, stack: ExitStack) -> str:
        """Nothing is written until the edit has passed every check."""
        old, with_marts = self._curator.session, self.options.marts and not self.options.select
        before = trial.try_running_models(old, with_marts)
        # dbt closes a DuckDB file under its connections, if the profile's settings have changed.
        old.engine.dispose()
        with connect(dbt, create_state=False) as unwritten:
            after = trial.try_models(unwritten, with_marts)
            trial.refuse_new_faults(unwritten, before, after)
        new = stack.enter_context(connect(dbt))
        new.check_source()
        effects = trial.effects(old, new, before, after)
        self._curator = self._make_curator(new, stack, self.lease)
        self.lease.move_to(new.engine)
        return effects if self.lease.is_held else "This runner stands by."
