"""The board's SQL. Each query goes from a few chosen shifts into an index."""

from datetime import date, datetime, timedelta

import sqlalchemy as sa

from mes_curator.apps.pages.marts import DIMENSIONS, EVENT, SHIFT, Marts, Query
from mes_curator.apps.pages.totals import RATIOS, SUMS

# What the board reads of each mart.
FACTS = {
    "fct_oee_shift": [
        *(*SHIFT, "shift_end_utc", "shift_start_local", "shift_day", "shift_desc"),
        *(*SUMS, *RATIOS),
    ],
    "fct_oee_loss": [*SHIFT, "loss", "reas_type", "reas_cd", "seconds"],
    "fct_job_run": [*SHIFT, "wo_id", "item_id", "start_utc", "end_utc"],
    "fct_utilization": [*EVENT, "event_time_utc", "is_reason_pending"],
}
COLUMNS = FACTS | DIMENSIONS | {"dim_item": ["item_id", "item_desc"]}
SECOND = timedelta(seconds=1)


def newest_shifts(marts: Marts, now: datetime) -> sa.Subquery:
    entities, shifts = marts["dim_entity"].c, marts["fct_oee_shift"].c
    newest = sa.select(sa.func.max(shifts.shift_start_utc)).where(
        shifts.ent_id == entities.ent_id, shifts.shift_start_utc <= now, marts.shift_has_any(SUMS)
    )
    return sa.select(entities.ent_id, newest.label("shift_start_utc")).subquery("chosen")


def first_shift(marts: Marts, ent_id: int, when: date | datetime) -> sa.Subquery:
    """Of a day, or within a second: SQL Server's datetime does not equal what it is read as."""
    shifts = marts["fct_oee_shift"].c
    start = shifts.shift_start_utc
    if isinstance(when, datetime):
        is_then = sa.and_(start >= when, start < when + SECOND)
    else:
        is_then = sa.and_(shifts.shift_day == when, marts.shift_has_any(SUMS))
    first = sa.select(shifts.ent_id, sa.func.min(start).label("shift_start_utc"))
    return first.where(shifts.ent_id == ent_id, is_then).group_by(shifts.ent_id).subquery("chosen")


def neighbours(marts: Marts, ent_id: int, time: datetime) -> Query:
    shifts, time = marts["fct_oee_shift"].c, time.replace(microsecond=0)
    start, own = shifts.shift_start_utc, (shifts.ent_id == ent_id, marts.shift_has_any(SUMS))
    return sa.select(
        sa.select(sa.func.max(start)).where(start < time, *own).label("earlier"),
        sa.select(sa.func.min(start)).where(start >= time + SECOND, *own).label("later"),
    )


def runs(marts: Marts, chosen: sa.Subquery) -> Query:
    runs, items = marts["fct_job_run"], marts["dim_item"]
    return (
        marts.in_shifts("fct_job_run", chosen)
        .outerjoin(items, runs.c.item_id == items.c.item_id)
        .add_columns(items.c.item_desc)
        .order_by(runs.c.start_utc)
    )


def losses(marts: Marts, chosen: sa.Subquery) -> Query:
    losses, query = marts["fct_oee_loss"], marts.in_shifts("fct_oee_loss", chosen)
    for kind in ("utilization", "item"):
        reasons = marts[f"dim_{kind}_reason"]
        is_same = sa.and_(losses.c.reas_type == kind, losses.c.reas_cd == reasons.c.reas_cd)
        query = query.outerjoin(reasons, is_same).add_columns(reasons.c.reas_desc.label(kind))
    return query.order_by(losses.c.seconds.desc())
