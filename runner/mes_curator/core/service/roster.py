"""Tells `curator status` which project this runner has."""

import logging
import math
import time
from contextlib import suppress
from datetime import timedelta

import sqlalchemy as sa

from mes_curator.base.messages import database_error
from mes_curator.core.lease import Lease
from mes_curator.core.service.journal import LONGEST_ERROR
from mes_curator.core.service.run_options import RunOptions
from mes_curator.core.store.state import State

log = logging.getLogger(__name__)

SECONDS_BETWEEN_SIGNS = 50
KEPT_FOR = timedelta(days=30)
# A holder goes back from an edit well within this time, unless a backfill is under way.
PROVED_AFTER = timedelta(minutes=10)


class Roster:
    def __init__(self, lease: Lease, options: RunOptions) -> None:
        self._lease, self._options = lease, options
        self._key = {"host": lease.host, "runner_id": "once" if options.once else lease.identity}
        self._stored: tuple[str, str | None] | None = None
        self._stored_at = -math.inf

    def sign(self, state: State, project: str, refusal: str | None) -> None:
        """The holder writes only news, since the lease shows that it is there."""
        is_recent = time.monotonic() - self._stored_at < SECONDS_BETWEEN_SIGNS
        if self._stored == (project, refusal) and (self._lease.is_held or is_recent):
            return
        if (table := state.tables.get("staging_runner")) is None:
            return
        values = {
            "project": project,
            "refusal": refusal and refusal[:LONGEST_ERROR],
            "seen_at_utc": state.utc_now,
            "interval_seconds": self._options.interval,
        }
        since = sa.case((table.c.project == project, table.c.since_utc), else_=state.utc_now)
        update = table.update().filter_by(**self._key).values(since_utc=since, **values)
        try:
            if not state.read(update.returning(table.c.host)):
                self._drop_old_rows(state, table)
                state.execute(table.insert().values(since_utc=state.utc_now, **self._key, **values))
        except sa.exc.SQLAlchemyError as error:
            log.warning("Could not record which project this runner has: %s", database_error(error))
        else:
            self._stored, self._stored_at = (project, refusal), time.monotonic()

    def has_holder_kept(self, state: State, project: str) -> bool:
        """Whether the runner that has the lease has run `project` for long, and runs it still."""
        if (table := state.tables.get("staging_runner")) is None:
            return False
        lease = state.tables["staging_curator_status"].c
        query = sa.select(table.c.since_utc, lease.service_last_ran_utc).where(
            table.c.runner_id == lease.holder_id, table.c.project == project
        )
        rows = state.read(query)
        return any(row["service_last_ran_utc"] - row["since_utc"] > PROVED_AFTER for row in rows)

    def leave(self, state: State) -> None:
        """A row that stays behind soon ceases to count."""
        if self._stored and not self._options.once:
            with suppress(sa.exc.SQLAlchemyError):
                state.execute(state.tables["staging_runner"].delete().filter_by(**self._key))

    def _drop_old_rows(self, state: State, table: sa.Table) -> None:
        lease = state.tables["staging_curator_status"].c
        holds = sa.exists().where(lease.holder_id == table.c.runner_id).correlate(table)
        state.execute(table.delete().where(table.c.seen_at_utc < state.now() - KEPT_FOR, ~holds))
