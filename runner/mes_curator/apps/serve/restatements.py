"""The times that a shift got other figures, from fct_oee_restatement."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from mes_curator.apps.pages.marts import SHIFT, Marts
from mes_curator.apps.pages.totals import RATIOS, SUMS
from mes_curator.apps.serve.queries import SECOND
from mes_curator.base.errors import SetupError
from mes_curator.core.store.session import Session

MART = "fct_oee_restatement"
FIGURES = (*RATIOS, *SUMS)
SIDES = [f"{name}_{side}" for name in FIGURES for side in ("before", "after")]


@dataclass(frozen=True)
class Restatement:
    at: datetime
    change: str
    causes: list[str]
    # OEE, and the other figures that differ: each before and after.
    figures: dict[str, tuple[float | None, float | None]]


def read_restatements(session: Session, ent_id: int, start: datetime) -> list[Restatement] | None:
    """Newest first. None where the mart cannot be read, so that the rest of the page shows."""
    columns = [*SHIFT, "restated_at_utc", "change", "cause", *SIDES]
    try:
        marts = Marts(session, {MART: columns}, "The shift's page")
    except SetupError:
        return None
    record, start = marts[MART].c, start.replace(microsecond=0)
    is_then = sa.and_(record.shift_start_utc >= start, record.shift_start_utc < start + SECOND)
    query = sa.select(marts[MART]).where(record.ent_id == ent_id, is_then)
    return [_restatement(row) for row in marts.read(query.order_by(record.restated_at_utc.desc()))]


def _restatement(row: sa.RowMapping) -> Restatement:
    pairs = {name: (row[f"{name}_before"], row[f"{name}_after"]) for name in FIGURES}
    figures = {"oee": pairs["oee"]} | {name: x for name, x in pairs.items() if _differ(*x)}
    return Restatement(row["restated_at_utc"], row["change"], row["cause"].split("; "), figures)


def _differ(before: float | None, after: float | None) -> bool:
    return before != after if before is None or after is None else abs(after - before) > 1e-7
