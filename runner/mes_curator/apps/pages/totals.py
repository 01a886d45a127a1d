"""The sums behind OEE over a period, and their ratios."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import date, timedelta
from typing import Any

# Bookings that cancel out can leave a trace this small, of either sign.
TRACE = 1e-9


@dataclass(frozen=True)
class Period:
    """Days of the plant, both included."""

    first: date
    last: date

    @property
    def length(self) -> timedelta:
        return self.last - self.first + timedelta(days=1)

    @property
    def previous(self) -> "Period":
        return Period(self.first - self.length, self.last - self.length)

    def __str__(self) -> str:
        return " to ".join(
            f"{day.day} {day:%b %Y}" for day in dict.fromkeys((self.first, self.last))
        )


@dataclass(frozen=True)
class Totals:
    """The sums behind OEE, named like their columns. The ratios are those of oee_ratios()."""

    runtime_seconds: float = 0
    downtime_seconds: float = 0
    unrated_seconds: float = 0
    good_qty: float = 0
    rejected_qty: float = 0
    expected_qty: float = 0

    @property
    def planned_seconds(self) -> float:
        return self.runtime_seconds + self.downtime_seconds

    @property
    def availability(self) -> float | None:
        return _ratio(self.runtime_seconds, self.planned_seconds)

    @property
    def has_negative_output(self) -> bool:
        """Corrections took back more good output, or more rejects, than was booked."""
        return min(_net(self.good_qty), _net(self.rejected_qty)) < 0

    @property
    def performance(self) -> float | None:
        made = _net(self.good_qty) + _net(self.rejected_qty)
        return None if made < 0 else _ratio(made, self.expected_qty)

    @property
    def quality(self) -> float | None:
        good, rejected = _net(self.good_qty), _net(self.rejected_qty)
        return None if self.has_negative_output else _ratio(good, good + rejected)

    @property
    def oee(self) -> float | None:
        if self.availability == 0:
            return 0.0
        if self.availability is None or self.performance is None or self.quality is None:
            return None
        return self.availability * self.performance * self.quality

    @property
    def largest_loss(self) -> tuple[str, float]:
        """Its cause and its hours. The losses and OEE's share add up to the planned time."""
        lost = {"stops": self.downtime_seconds}
        if self.performance is not None and self.quality is not None:
            lost["slow running"] = self.runtime_seconds * (1 - self.performance)
            lost["scrap"] = self.runtime_seconds * self.performance * (1 - self.quality)
        cause = max(lost, key=lambda cause: lost[cause])
        return cause, lost[cause] / 3600


SUMS = [field.name for field in fields(Totals)]


def totals_of(row: Mapping[Any, Any]) -> Totals:
    return Totals(*(float(row[name] or 0) for name in SUMS))


def _net(quantity: float) -> float:
    return 0.0 if abs(quantity) < TRACE else quantity


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
