"""`curator redo --give-up`."""

from collections.abc import Collection, Iterator

import sqlalchemy as sa

from mes_curator.base.errors import SetupError
from mes_curator.core.store.state import State
from mes_curator.ops.control.change import Change


def give_up_requests(state: State, redo_ids: Collection[str]) -> Iterator[Change]:
    messages, failures = state.tables["staging_redo_message"], state.tables["staging_redo_failure"]
    held = {row["redo_id"] for row in state.read(sa.select(messages.c.redo_id))}
    if queued := set(redo_ids) - held:
        raise SetupError(
            f"The curator does not hold the request {min(queued)}. With schema 2 or 3 it stays "
            "in Senzing's own queue, which the curator empties only by doing the work."
        )
    for redo_id in sorted(redo_ids):
        for table in (messages, failures):
            state.execute(table.delete().where(table.c.redo_id == redo_id))
        yield Change(redo_id, f"The request {redo_id} is discarded.", {"is_given_up": True})
