"""How current the copy is when a pass begins, and so how current a whole pass makes the lake."""

from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta

import sqlalchemy as sa

from mes_curator.core.store.state import State
from mes_curator.ops.checks.currency import mart_progress
from mes_curator.ops.checks.strict import marts_reasons


def types_through(state: State) -> tuple[datetime | None, str | None]:
    """The time up to which the curated tables have what MES had, or else None and the reason.

    A type counts as current until its next poll is due.
    """
    now, types = state.now(), [each for each in state.types() if each.is_enabled]
    if waiting := [each.name for each in types if each.polled_at is None or each.loading]:
        return None, f"Not loaded yet at the plant: {', '.join(waiting)}."
    for reason in marts_reasons(state):
        return None, reason["message"]
    times = [t.polled_at + timedelta(minutes=t.frequency_minutes) for t in types if t.polled_at]
    return min([now, *times]), None


def marts_through(state: State, marts: Collection[str], through: datetime) -> datetime:
    """The types' time, held back by each of these marts that is behind its inputs."""
    progress = mart_progress(state).items()
    return min([through, *(x.built_at for name, x in progress if name in marts and x.is_behind)])


def note_lake(state: State, lake_uri: str) -> sa.RowMapping:
    """The lake's row, which is made if need be. It has the marts log their changes for it."""
    lakes = state.tables["staging_lake_status"]
    own = lakes.select().where(lakes.c.lake_uri == lake_uri)
    if not (rows := state.read(own)):
        with suppress(sa.exc.IntegrityError):
            state.execute(lakes.insert().values(lake_uri=lake_uri, tried_at_utc=state.utc_now))
    return (rows or state.read(own))[0]


def note_try(state: State, lake_uri: str, **values: object) -> None:
    """For `curator status`, when a pass has ended. A publisher that dies in each pass is late."""
    lakes = state.tables["staging_lake_status"]
    update = lakes.update().where(lakes.c.lake_uri == lake_uri)
    state.execute(update.values(tried_at_utc=state.utc_now, **values))
