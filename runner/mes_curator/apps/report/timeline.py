"""Reads a report's whole stops and events, and says when each was."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

import sqlalchemy as sa

from mes_curator.apps.pages.clock import Clock
from mes_curator.apps.pages.events import MOST_SPANS
from mes_curator.apps.pages.marts import Marts
from mes_curator.apps.pages.stops import Event, Span, Stop, read_events, read_stops
from mes_curator.apps.pages.totals import Period
from mes_curator.apps.report import queries
from mes_curator.apps.report.content import MOST_STOPS, Line, Timeline

# How far beyond the period's shifts the timeline follows a stop.
MARGIN = timedelta(hours=12)


def longest_stops(marts: Marts, period: Period, lines: list[Line], through: datetime) -> list[Stop]:
    end = _end_of(marts, period)
    windows = (_windows(marts, period, [line], through, end) for line in lines)
    stops = [stop for each in windows for stop in read_stops(marts, each, through, MOST_STOPS)]
    return sorted(stops, key=lambda stop: (-stop.seconds, stop.start))


def read_timeline(
    marts: Marts, period: Period, lines: list[Line], stops: list[Stop], through: datetime
) -> Timeline:
    """The whole period, or else its newest events and each day that a finding can name."""
    shifts = queries.chosen_shifts(marts, period, [line.ent_id for line in lines])
    windows = marts.read(queries.windows(shifts, through, "shift_day"))
    if not windows:
        return Timeline([], Clock(), {})
    whole_period = _windows(marts, period, lines, through, _end_of(marts, period))
    events = read_events(marts, whole_period, through, MOST_SPANS + 1)
    cut_at = events[1].start if len(events) > MOST_SPANS else None
    if cut_at:
        instant = queries.instant(shifts, cut_at).subquery("windows")
        events += read_events(marts, instant, through, len(lines))
        bad = {(line.ent_id, line.bad_day[1]): line for line in lines if line.bad_day}
        for (_, day), line in bad.items():
            one_day = Period(day, day)
            window = _windows(marts, one_day, [line], through, _end_of(marts, one_day))
            events += read_events(marts, window, through, MOST_SPANS)
        events = sorted(set(events), key=lambda event: (event.start, event.ent_id))
        windows = [
            x for x in windows if x["last_utc"] > cut_at or (x["ent_id"], x["shift_day"]) in bad
        ]

    whole: list[Event | Stop] = [*events, *stops]
    times = [x["first_utc"] for x in windows] + [t for x in whole for t in (x.start, x.end)]
    clock = marts.clock(min(times), max(times), [(x.ent_id, x.start, x.start_local) for x in whole])
    days: dict[date, tuple[datetime, datetime]] = {}
    for row in sorted(windows, key=lambda row: row["shift_day"]):
        utc = row["first_utc"], min(row["last_utc"], through)
        ends = [clock.local(time, row["ent_id"]).time for time in utc]
        ends += days.get(row["shift_day"], ())
        days[row["shift_day"]] = min(ends), max(ends)
    return Timeline(events, clock, days, _extent(days, events, clock), cut_at)


def times_of(span: Span, clock: Clock) -> tuple[str, str]:
    """Its start and its end. The end has a date unless it is on the same day."""
    start, end = (clock.local(time, span.ent_id).time for time in (span.start, span.end))
    until = clock.text(span.end, span.ent_id, span.start if start.date() == end.date() else None)
    return clock.text(span.start, span.ent_id), f"{until}, not ended" if span.is_open else until


def longer_stop(event: Event) -> Span | None:
    """Its stop, if that has other events too."""
    return event.stop if event.stop and event.stop.seconds > event.seconds else None


def _end_of(marts: Marts, period: Period) -> datetime:
    """The plant's midnight after its last day, in UTC."""
    midnight = datetime.combine(period.last + timedelta(days=1), datetime.min.time())
    return midnight - (marts.clock(midnight, midnight).local(midnight).time - midnight)


def _windows(
    marts: Marts, period: Period, lines: Sequence[Line], through: datetime, end: datetime
) -> sa.Subquery:
    """A line can go down after its last shift, so each lasts until the period's end at least."""
    shifts = queries.chosen_shifts(marts, period, [line.ent_id for line in lines])
    worked = queries.windows(shifts, through).subquery("worked").c
    last = sa.case((worked.last_utc < end, end), else_=worked.last_utc)
    return sa.select(worked.ent_id, worked.first_utc, last.label("last_utc")).subquery("windows")


def _extent(
    days: dict[date, tuple[datetime, datetime]], events: list[Event], clock: Clock
) -> tuple[datetime, datetime]:
    times = [time for ends in days.values() for time in ends]
    earliest, latest = min(times) - MARGIN, max(times) + MARGIN
    for stop in {event.stop for event in events if event.stop}:
        times += [clock.local(time, stop.ent_id).time for time in (stop.start, stop.end)]
    return max(min(times), earliest), min(max(times), latest)
