"""What `status --strict` says, with the further figures that the metrics need."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from mes_curator.apps.serve.watch import Reading
from mes_curator.core.store.session import Session
from mes_curator.ops.checks.currency import MartProgress, mart_progress
from mes_curator.ops.checks.status import read_status
from mes_curator.ops.checks.strict import Reason, reason, redo_row_counts

# An answer stands for that long after its check has ended, which leaves the next one time.
MOST_AGE_SECONDS = 45
# A check opens a connection, which is costly. This keeps a quick one's answer under 15 s old.
EVERY_SECONDS = 12


@dataclass(frozen=True)
class Health:
    status: dict[str, Any]
    marts: dict[str, MartProgress]
    # By type, `upserted` and `deleted` in the last hour.
    recent_rows: dict[str, Mapping[Any, Any]]
    redo_rows: Mapping[Any, int]


def read_health(session: Session) -> Health:
    status, state = read_status(session, strict=True), session.state
    log = state.tables["staging_run_log"].c
    recent = (
        sa.select(log.step, *(sa.func.sum(log[x]).label(x) for x in ("upserted", "deleted")))
        .where(log.finished_at_utc > status["now_utc"] - timedelta(hours=1))
        .group_by(log.step)
    )
    rows: dict[str, Mapping[Any, Any]] = {row["step"]: row for row in state.read(recent)}
    # A mart that has left the project keeps its rows in the state table.
    names = {session.dbt.manifest.nodes[id_].name for id_ in session.plan["marts"]}
    marts = {name: mart for name, mart in mart_progress(state).items() if name in names}
    return Health(status, marts, rows, redo_row_counts(state))


def with_refusal(health: Health, refusal: str | None) -> Health:
    """The server's own, since it may have a folder that no runner uses."""
    if not refusal:
        return health
    own = reason("project_refused", f"This server has refused the edited project. {refusal}")
    reasons = [*health.status["reasons"], own]
    return replace(health, status=health.status | {"ok": False, "reasons": reasons})


def judge(reading: Reading[Health]) -> tuple[Health | None, list[Reason]]:
    """The health, if it is known, and why it is not good. A check that could not look fails."""
    if reading.error:
        return None, [reason("unchecked", reading.error)]
    if reading.value is None or reading.since_end > MOST_AGE_SECONDS:
        late = f"No check has ended in the last {MOST_AGE_SECONDS} seconds."
        return None, [reason("unchecked", f"{late} The database is slow, or does not answer.")]
    return reading.value, reading.value.status["reasons"]
