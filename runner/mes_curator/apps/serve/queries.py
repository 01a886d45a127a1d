"""The board's SQL. Each query goes from a few chosen shifts into an index."""

from collections.abc import Mapping
from datetime import date, datetime, timedelta

import sqlalchemy as sa

from mes_curator.apps.pages.marts import Query
from mes_curator.apps.pages.totals import SUMS

SHIFT = ("ent_id", "shift_start_utc")
# What the board reads of each mart.
FACTS = {
    "fct_oee_shift": [
        *(*SHIFT, "shift_end_utc", "shift_start_local", "shift_day", "shift_desc"),
        *(*SUMS, "excluded_seconds"),
    ],
    "fct_oee_loss": [*SHIFT, "loss", "reas_type", "reas_cd", "seconds"],
    "fct_job_run": [*SHIFT, "wo_id", "item_id", "start_utc", "end_utc"],
    "fct_utilization": [
        *(*SHIFT, "event_time_utc", "start_utc", "end_utc", "reas_cd"),
        *("is_reason_pending", "is_runtime", "is_downtime"),
    ],
}
COLUMNS = FACTS | {
    "dim_entity": ["ent_id", "ent_name", "parent_ent_id", "ent_path", "target_oee"],
    "dim_item": ["item_id", "item_desc"],
    "dim_item_reason": ["reas_cd", "reas_desc"],
    "dim_utilization_reason": ["reas_cd", "reas_desc", "is_setup", "is_failure"],
}
SECOND = timedelta(seconds=1)


class Queries:
    """A choice of shifts is a query of their `ent_id` and `shift_start_utc`."""

    def __init__(self, marts: Mapping[str, sa.TableClause]) -> None:
        self._marts = {name: table.alias(name) for name, table in marts.items()}
        self._candidates = shifts = marts["fct_oee_shift"].alias("candidates")
        # An area can have shifts too, and nothing in them. Nor has shift 0.
        self._is_used = sa.or_(*(shifts.c[name] != 0 for name in (*SUMS, "excluded_seconds")))

    def entities(self) -> Query:
        return sa.select(self._marts["dim_entity"])

    def newest_shifts(self, now: datetime) -> Query:
        entities, shifts = self._marts["dim_entity"], self._candidates.c
        newest = sa.select(sa.func.max(shifts.shift_start_utc)).where(
            shifts.ent_id == entities.c.ent_id, shifts.shift_start_utc <= now, self._is_used
        )
        return sa.select(entities.c.ent_id, newest.scalar_subquery().label("shift_start_utc"))

    def first_shift(self, ent_id: int, when: date | datetime) -> Query:
        """Of a day, or within a second: SQL Server's datetime does not equal what it is read as."""
        shifts = self._candidates.c
        start = shifts.shift_start_utc
        if isinstance(when, datetime):
            is_then = sa.and_(start >= when, start < when + SECOND)
        else:
            is_then = sa.and_(shifts.shift_day == when, self._is_used)
        first = sa.select(shifts.ent_id, sa.func.min(start).label("shift_start_utc"))
        return first.where(shifts.ent_id == ent_id, is_then).group_by(shifts.ent_id)

    def neighbours(self, ent_id: int, start: datetime) -> Query:
        shifts, start = self._candidates.c, start.replace(microsecond=0)
        sides = {
            "earlier": (sa.func.max(shifts.shift_start_utc), shifts.shift_start_utc < start),
            "later": (
                sa.func.min(shifts.shift_start_utc),
                shifts.shift_start_utc >= start + SECOND,
            ),
        }
        own = (shifts.ent_id == ent_id, self._is_used)
        return sa.select(
            *(sa.select(x).where(side, *own).label(name) for name, (x, side) in sides.items())
        )

    def shifts(self, chosen: Query) -> Query:
        return self._of("fct_oee_shift", chosen)

    def events(self, chosen: Query, limit: int) -> Query:
        events, reasons = self._marts["fct_utilization"], self._marts["dim_utilization_reason"]
        return (
            self._of("fct_utilization", chosen)
            .outerjoin(reasons, events.c.reas_cd == reasons.c.reas_cd)
            .add_columns(*reasons.c["reas_desc", "is_setup", "is_failure"])
            .order_by(events.c.end_utc.desc())
            .limit(limit)
        )

    def runs(self, chosen: Query) -> Query:
        runs, items = self._marts["fct_job_run"], self._marts["dim_item"]
        return (
            self._of("fct_job_run", chosen)
            .outerjoin(items, runs.c.item_id == items.c.item_id)
            .add_columns(items.c.item_desc)
            .order_by(runs.c.start_utc)
        )

    def losses(self, chosen: Query) -> Query:
        losses, query = self._marts["fct_oee_loss"], self._of("fct_oee_loss", chosen)
        for kind in ("utilization", "item"):
            reasons = self._marts[f"dim_{kind}_reason"]
            is_same = sa.and_(losses.c.reas_type == kind, losses.c.reas_cd == reasons.c.reas_cd)
            query = query.outerjoin(reasons, is_same).add_columns(reasons.c.reas_desc.label(kind))
        return query.order_by(losses.c.seconds.desc())

    def _of(self, mart: str, chosen: Query) -> Query:
        facts, keys = self._marts[mart], chosen.subquery("chosen")
        is_same = sa.and_(*(facts.c[name] == keys.c[name] for name in SHIFT))
        return sa.select(facts).select_from(keys).join(facts, is_same)
