"""Whole events and stops, as every page reads them. All times here are in UTC.

`windows` is a subquery with the columns ent_id, first_utc and last_utc. What has time in one is
read, with its true start and end. `through` is the time up to which the figures are current.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from mes_curator.apps.pages.events import event_kind, reason_name
from mes_curator.apps.pages.marts import Marts, Query

# What this module reads of each mart, besides DIMENSIONS.
COLUMNS = {
    "fct_utilization_event": [
        *("ent_id", "start_utc", "end_utc", "start_local", "reas_cd", "is_reason_pending"),
        *("is_runtime", "is_downtime", "stop_start_utc", "stop_end_utc"),
    ],
    "fct_stop": ["ent_id", "start_utc", "end_utc", "start_local", "duration_seconds", "reas_cd"],
}


@dataclass(frozen=True)
class Span:
    ent_id: int
    start: datetime
    # While it lasts, `through`.
    end: datetime
    is_open: bool

    @property
    def seconds(self) -> float:
        return (self.end - self.start).total_seconds()


@dataclass(frozen=True)
class Stop(Span):
    start_local: datetime | None
    reason: str
    # One of KINDS.
    kind: str


@dataclass(frozen=True)
class Event(Span):
    start_local: datetime | None
    reason: str
    kind: str
    is_pending: bool
    # The stop that it is part of, if it is downtime.
    stop: Span | None


def read_events(marts: Marts, windows: sa.Subquery, through: datetime, most: int) -> list[Event]:
    """The newest, oldest first."""
    query = _within(marts, "fct_utilization_event", windows, through)
    rows = marts.read(query.order_by(query.selected_columns.start_utc.desc()).limit(most))
    return [_event(row, through) for row in reversed(rows)]


def read_states(marts: Marts, through: datetime) -> list[Event]:
    """The event that each entity is in."""
    events, entities = marts["fct_utilization_event"], marts["dim_entity"]
    newest = _last_start(events, entities.c.ent_id, through)
    is_newest = sa.and_(events.c.ent_id == entities.c.ent_id, events.c.start_utc == newest)
    found = sa.select(events).select_from(entities).join(events, is_newest)
    return [_event(row, through) for row in marts.read(_with_reasons(marts, found))]


def read_stops(marts: Marts, windows: sa.Subquery, through: datetime, most: int) -> list[Stop]:
    """The longest, longest first."""
    query = _within(marts, "fct_stop", windows, through)
    stops = query.selected_columns
    ended = query.where(stops.end_utc <= through).order_by(stops.duration_seconds.desc())
    lasting = query.where(sa.or_(stops.end_utc.is_(None), stops.end_utc > through))
    found = [
        Stop(*_span(row, through), *_labels({**row, "is_downtime": True}))
        for row in (*marts.read(ended.order_by(stops.start_utc).limit(most)), *marts.read(lasting))
    ]
    return sorted(found, key=lambda stop: (-stop.seconds, stop.start))[:most]


def _within(marts: Marts, name: str, windows: sa.Subquery, through: datetime) -> Query:
    """Each window goes into the index, from the last row that began before it."""
    spans, window = marts[name], windows.c
    opening = _last_start(spans, window.ent_id, window.first_utc)
    has_time = sa.and_(
        spans.c.ent_id == window.ent_id,
        spans.c.start_utc >= sa.func.coalesce(opening, window.first_utc),
        spans.c.start_utc < window.last_utc,
        spans.c.start_utc <= through,
        sa.or_(spans.c.end_utc.is_(None), spans.c.end_utc > window.first_utc),
    )
    return _with_reasons(
        marts, sa.select(spans).select_from(windows).join(spans, has_time).distinct()
    )


def _last_start(
    spans: sa.FromClause, ent_id: sa.ColumnElement[int], by: sa.ColumnElement[Any] | datetime
) -> sa.ScalarSelect[Any]:
    earlier = sa.select(spans).subquery("earlier").c
    last = sa.select(sa.func.max(earlier.start_utc))
    return last.where(earlier.ent_id == ent_id, earlier.start_utc <= by).scalar_subquery()


def _with_reasons(marts: Marts, spans: Query) -> Query:
    found, reasons = spans.subquery("found"), marts["dim_utilization_reason"]
    return sa.select(found, *reasons.c["reas_desc", "is_setup", "is_failure"]).outerjoin(
        reasons, found.c.reas_cd == reasons.c.reas_cd
    )


def _event(row: Mapping[Any, Any], through: datetime) -> Event:
    return Event(
        *_span(row, through),
        *_labels(row),
        is_pending=bool(row["is_reason_pending"]),
        stop=Span(*_span(row, through, "stop_")) if row["stop_start_utc"] else None,
    )


def _span(
    row: Mapping[Any, Any], through: datetime, prefix: str = ""
) -> tuple[int, datetime, datetime, bool]:
    end = row[f"{prefix}end_utc"]
    is_open = end is None or end > through
    return row["ent_id"], row[f"{prefix}start_utc"], through if is_open else end, is_open


def _labels(row: Mapping[Any, Any]) -> tuple[datetime | None, str, str]:
    return row["start_local"], reason_name(row), event_kind(row)
