"""A runner over its whole life: one lease, and a Curator for each project that it takes up."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial

import sqlalchemy as sa

from mes_curator.core.dbt import client
from mes_curator.core.following import Follower
from mes_curator.core.lease import Lease
from mes_curator.core.service import trial
from mes_curator.core.service.cycle import Curator
from mes_curator.core.service.probation import Probation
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
        self._probation: Probation | None = None
        self._last = CycleResult()

    def cycle(self) -> CycleResult:
        if not self.options.once:
            self._follower.follow(self._take_up, keep_old=True)
        self._sign()
        self._last = self._prove(self._probation) if self._probation else self._curator.cycle()
        if not self._probation:
            self._follower.let_go()
        return self._last

    def rest(self, until: float) -> None:
        soonest = time.monotonic() + duckdb_file.least_rest(self._follower.dbt.credentials)
        with duckdb_file.resting():
            self._follower.rest(max(until, soonest))

    def leave(self) -> None:
        self._roster.leave(self._curator.session.state)

    def _sign(self) -> None:
        self.watchdog.begin("the record of the project")
        follower = self._follower
        self._roster.sign(self._curator.session.state, follower.project_id, follower.refusal)

    def _prove(self, probation: Probation) -> CycleResult:
        """A cycle of an edited project. If it breaks a model, the old project does it over."""
        new, fault = self._curator, None
        result = new.cycle(gives_up=partial(probation.fault, new))
        self.watchdog.begin("the judging of the edited project")
        # If the database is away, the next cycle judges.
        with suppress(sa.exc.SQLAlchemyError):
            fault = probation.fault(new, result)
            if not fault and self._is_proved(probation, result):
                self._probation = None
        if fault:
            self._curator, self._probation = probation.old, None
            self.lease.move_to(probation.old.session.engine)
            self._follower.go_back(fault)
            self._sign()
            self._curator.start_over()
            return self._curator.cycle().after(result)
        self.watchdog.begin(None)
        return result

    def _is_proved(self, probation: Probation, result: CycleResult) -> bool:
        """A standby builds nothing, so it goes by the runner that does."""
        new = self._curator
        if result.state == "active":
            return probation.is_passed(new, result)
        is_kept = self._roster.has_holder_kept(new.session.state, self._follower.project_id)
        return is_kept and probation.is_settled(new)

    def _take_up(self, dbt: client.Dbt, stack: ExitStack) -> str:
        """Nothing is written until the edit has passed every check."""
        old, with_marts = self._curator.session, self.options.marts and not self.options.select
        before = trial.try_running_models(old, with_marts)
        # An unproved project is no way back, and nor is one that has ceased to work at all.
        probation = self._probation if before else None
        is_same = dbt.project_id() == self._follower.project_id
        if before and not probation and not (is_same and dbt.credentials == old.dbt.credentials):
            probation = Probation(self._curator, self._last)
        # dbt closes a DuckDB file under its connections, if the profile's settings have changed.
        old.engine.dispose()
        with connect(dbt, create_state=False) as unwritten:
            after = trial.try_models(unwritten, with_marts)
            trial.refuse_new_faults(unwritten, before, after)
        new = stack.enter_context(connect(dbt))
        new.check_source()
        effects = trial.effects(old, new, before, after)
        self._curator, self._probation = self._make_curator(new, stack, self.lease), probation
        self._curator.start_over()
        self.lease.move_to(new.engine)
        return effects if self.lease.is_held else "This runner stands by."
