"""The plant's clock, which MES shows wherever it stores one time both in UTC and in local time."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

import pytz

QUARTER_HOUR = timedelta(minutes=15)
# No zone changes its clocks twice within this.
STEADY = timedelta(days=20)
# A time that is this near to another needs no date.
NEAR = timedelta(hours=20)

# An entity, a time in UTC, and the same time on the entity's clock.
Pair = tuple[int, datetime | None, datetime | None]


class Sample(NamedTuple):
    utc: datetime
    offset: timedelta


class Local(NamedTuple):
    time: datetime
    # Empty when `time` is known to be on the plant's clock. Else it says which it is on: " UTC+2".
    zone: str


class Clock:
    """It takes times in UTC. Without an entity, it gives the time that they all agree on."""

    def __init__(self, pairs: Iterable[Pair] = ()) -> None:
        samples: dict[int, set[Sample]] = defaultdict(set)
        for ent_id, utc, local in pairs:
            if utc and local:
                offset = round((local - utc) / QUARTER_HOUR) * QUARTER_HOUR
                if abs(local - utc - offset) < timedelta(minutes=1):
                    samples[ent_id].add(Sample(utc, offset))
        self._samples = {ent_id: sorted(own) for ent_id, own in samples.items()}

    def local(self, utc: datetime, ent_id: int | None = None) -> Local:
        entities = [ent_id] if ent_id in self._samples else self._samples
        found = [_offset(self._samples[each], utc) for each in entities if each is not None]
        sure = [offset for offset, is_sure in found if is_sure]
        offsets = Counter(sure or [offset for offset, _ in found] or [timedelta()])
        ((offset, _),) = offsets.most_common(1)
        return Local(utc + offset, "" if len(set(sure)) == 1 else _zone_name(offset))

    def text(self, utc: datetime, ent_id: int | None = None, near: datetime | None = None) -> str:
        """As "3 Mar 2025 05:09", or as "05:09" beside a time that it is `near`."""
        time, zone = self.local(utc, ent_id)
        day = "" if near and abs(utc - near) < NEAR else f"{time.day} {time:%b %Y} "
        return f"{day}{time:%H:%M}{zone}"


def shift_pairs(shifts: Iterable[Mapping[Any, Any]]) -> Iterator[Pair]:
    for row in shifts:
        for side in ("start", "end"):
            yield row["ent_id"], row[f"shift_{side}_utc"], row[f"shift_{side}_local"]


def _offset(samples: list[Sample], utc: datetime) -> tuple[timedelta, bool]:
    """From the samples on either side, and whether it is sure: the clocks may change in between."""
    place = bisect_right(samples, Sample(utc, timedelta.max))
    sides = tuple(samples[max(place - 1, 0) : place + 1])
    first, last = sides[0], sides[-1]
    is_steady = first.offset == last.offset and first.utc < utc < last.utc < first.utc + STEADY
    if first.utc == utc or is_steady:
        return first.offset, True
    offsets = {zone.fromutc(utc).utcoffset() for zone in _zones(sides)}
    return (offsets.pop() or timedelta(), True) if len(offsets) == 1 else (first.offset, False)


@lru_cache(maxsize=1024)
def _zones(samples: tuple[Sample, ...]) -> list[pytz.BaseTzInfo]:
    """Those that the plant can be in."""
    return [
        zone
        for zone in map(pytz.timezone, pytz.common_timezones)
        if all(zone.fromutc(utc).utcoffset() == offset for utc, offset in samples)
    ]


def _zone_name(offset: timedelta) -> str:
    hours, minutes = divmod(abs(offset) // timedelta(minutes=1), 60)
    sign = "-" if offset < timedelta() else "+"
    return " UTC" + (f"{sign}{hours}" if offset else "") + (f":{minutes:02}" if minutes else "")
