"""The report's SQL. The database sums, and only the timeline brings single events."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from mes_curator.apps.pages.marts import Query
from mes_curator.apps.pages.totals import SUMS, TRACE, Period

# What the report reads of each mart.
COLUMNS = {
    "dim_entity": ["ent_id", "ent_name", "parent_ent_id", "ent_path", "target_oee"],
    "dim_item_reason": ["reas_cd", "reas_desc"],
    "dim_utilization_reason": ["reas_cd", "reas_desc", "is_setup", "is_failure"],
    "fct_oee_shift": [
        *("ent_id", "shift_start_utc", "shift_start_local", "shift_day", "shift_id"),
        *SUMS,
    ],
    "fct_production": ["ent_id", "shift_start_utc", "reas_cd", "qty_prod", "rejected_qty"],
    "fct_utilization": [
        *("ent_id", "shift_start_utc", "log_id", "start_utc", "end_utc", "duration_seconds"),
        *("reas_cd", "is_runtime", "is_downtime"),
    ],
}


class Queries:
    def __init__(self, marts: Mapping[str, sa.TableClause]) -> None:
        self._marts = {name: table.alias(name) for name, table in marts.items()}
        self._shifts = shifts = self._marts["fct_oee_shift"]
        # An area can have shifts too, and nothing in them.
        self._is_worked = sa.or_(*(shifts.c[name] != 0 for name in SUMS))

    def entities(self) -> Query:
        return sa.select(self._marts["dim_entity"])

    def days_held(self, now: datetime) -> Query:
        shifts = self._shifts
        return (
            sa.select(
                shifts.c.ent_id,
                sa.func.min(shifts.c.shift_day).label("first_day"),
                sa.func.max(shifts.c.shift_day).label("last_day"),
            )
            .where(self._is_worked, shifts.c.shift_start_utc <= now)
            .group_by(shifts.c.ent_id)
        )

    def totals(self, period: Period) -> Query:
        return self._sums(self._shifts.c.ent_id).where(self._in(period))

    def totals_by_day(self, period: Period, lines: Sequence[int]) -> Query:
        shifts = self._shifts
        return self._sums(shifts.c.ent_id, shifts.c.shift_day).where(
            self._in(period), shifts.c.ent_id.in_(lines)
        )

    def downtime(self, period: Period, lines: Sequence[int]) -> Query:
        events, reasons = self._marts["fct_utilization"], self._marts["dim_utilization_reason"]
        return (
            self._by_reason(events, reasons, period, lines)
            .add_columns(
                (sa.func.sum(events.c.duration_seconds) / 3600).label("amount"),
                # A stop that a shift change has cut in two is one stop.
                sa.func.count(events.c.log_id.distinct()).label("stops"),
            )
            .where(events.c.is_downtime == 1)
        )

    def scrap(self, period: Period, lines: Sequence[int]) -> Query:
        made, reasons = self._marts["fct_production"], self._marts["dim_item_reason"]
        return (
            self._by_reason(made, reasons, period, lines)
            .add_columns(sa.func.sum(made.c.rejected_qty).label("amount"))
            .where(made.c.rejected_qty != 0)
        )

    def negative_shifts(self, period: Period, lines: Sequence[int]) -> Query:
        shifts = self._shifts
        return (
            sa.select(*shifts.c["ent_id", "shift_day", "good_qty", "rejected_qty"])
            .where(self._in(period), shifts.c.ent_id.in_(lines))
            .where(sa.or_(shifts.c.good_qty <= -TRACE, shifts.c.rejected_qty <= -TRACE))
            .order_by(shifts.c.shift_start_utc)
        )

    def unusable_production(self, period: Period, lines: Sequence[int]) -> Query:
        made, reasons = self._marts["fct_production"], self._marts["dim_item_reason"]
        return (
            self._in_shifts(made, reasons, period, lines)
            .with_only_columns(made.c.ent_id, sa.func.count().label("row_count"))
            .where(made.c.qty_prod.is_(None))
            .group_by(made.c.ent_id)
        )

    def newest_events(self, period: Period, lines: Sequence[int], limit: int) -> Query:
        events, reasons = self._marts["fct_utilization"], self._marts["dim_utilization_reason"]
        return (
            self._in_shifts(events, reasons, period, lines)
            .add_columns(
                *events.c["log_id", "start_utc", "end_utc", "is_runtime", "is_downtime"],
                *reasons.c["is_setup", "is_failure"],
                *self._shifts.c["shift_start_utc", "shift_start_local"],
            )
            .order_by(events.c.end_utc.desc())
            .limit(limit)
        )

    def _sums(self, *keys: sa.ColumnElement[Any]) -> Query:
        sums = (sa.func.sum(self._shifts.c[name]).label(name) for name in SUMS)
        return sa.select(*keys, *sums).where(self._is_worked).group_by(*keys)

    def _by_reason(
        self, facts: sa.FromClause, reasons: sa.FromClause, period: Period, lines: Sequence[int]
    ) -> Query:
        query = self._in_shifts(facts, reasons, period, lines)
        return query.group_by(*query.selected_columns)

    def _in_shifts(
        self, facts: sa.FromClause, reasons: sa.FromClause, period: Period, lines: Sequence[int]
    ) -> Query:
        """Goes through the shifts, since the facts are indexed by them."""
        shifts = self._shifts
        same_shift = (facts.c[key] == shifts.c[key] for key in ("ent_id", "shift_start_utc"))
        return (
            sa.select(facts.c.ent_id, facts.c.reas_cd, reasons.c.reas_desc)
            .select_from(shifts)
            .join(facts, sa.and_(*same_shift))
            .outerjoin(reasons, facts.c.reas_cd == reasons.c.reas_cd)
            .where(self._in(period), shifts.c.ent_id.in_(lines))
            # Shift 0 is no shift.
            .where(sa.or_(shifts.c.shift_id != 0, shifts.c.shift_id.is_(None)))
        )

    def _in(self, period: Period) -> sa.ColumnElement[bool]:
        return self._shifts.c.shift_day.between(period.first, period.last)
