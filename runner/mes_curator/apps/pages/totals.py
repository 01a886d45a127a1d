"""The sums behind OEE over a period, and their ratios."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

# Bookings that cancel out can leave a trace this small, of either sign.
TRACE = 1e-9
# A shift that has any of these was worked.
WORK = (
    *("runtime_seconds", "downtime_seconds", "unrated_seconds"),
    *("good_qty", "rejected_qty", "expected_qty"),
)
SUMS = (*WORK, "excluded_seconds")
RATIOS = ("availability", "performance", "quality", "oee")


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
    """Named like their columns. Only oee_ratios() divides, since a site may edit that macro."""

    runtime_seconds: float = 0
    downtime_seconds: float = 0
    unrated_seconds: float = 0
    good_qty: float = 0
    rejected_qty: float = 0
    expected_qty: float = 0
    excluded_seconds: float = 0
    availability: float | None = None
    performance: float | None = None
    quality: float | None = None
    oee: float | None = None

    @property
    def planned_seconds(self) -> float:
        return self.runtime_seconds + self.downtime_seconds

    @property
    def has_negative_output(self) -> bool:
        """Corrections took back more good output, or more rejects, than was booked."""
        return min(self.good_qty, self.rejected_qty) <= -TRACE

    @property
    def largest_loss(self) -> tuple[str, float]:
        """Its cause and its hours. The losses and OEE's share add up to the planned time."""
        lost = {"stops": self.downtime_seconds}
        if self.performance is not None and self.quality is not None:
            lost["slow running"] = self.runtime_seconds * (1 - self.performance)
            lost["scrap"] = self.runtime_seconds * self.performance * (1 - self.quality)
        cause = max(lost, key=lambda cause: lost[cause])
        return cause, lost[cause] / 3600


def totals_of(row: Mapping[Any, Any]) -> Totals:
    return Totals(**{name: float(row[name]) for name in (*SUMS, *RATIOS) if row[name] is not None})
