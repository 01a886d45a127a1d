"""What a report says, apart from where it is read and how it is drawn."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, field, replace
from datetime import date, datetime, timedelta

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

    @classmethod
    def of(cls, parts: Iterable["Totals"]) -> "Totals":
        return cls(*map(sum, zip(*map(astuple, parts), strict=True)))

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
    def lost_hours(self) -> dict[str, float]:
        """Planned time that made nothing good. With OEE's share they add up to all of it."""
        lost = {"stops": self.downtime_seconds}
        if self.performance is not None and self.quality is not None:
            lost["slow running"] = self.runtime_seconds * (1 - self.performance)
            lost["scrap"] = self.runtime_seconds * self.performance * (1 - self.quality)
        return {cause: seconds / 3600 for cause, seconds in lost.items()}


@dataclass(frozen=True)
class Line:
    ent_id: int
    name: str
    target: float | None
    days: dict[date, Totals]
    # Of the period of the same length just before.
    previous: Totals

    @property
    def totals(self) -> Totals:
        return Totals.of(self.days.values())

    @property
    def previous_oee(self) -> float | None:
        """None when the period before has too little time in it for a fair comparison."""
        is_fair = self.previous.planned_seconds >= self.totals.planned_seconds / 2
        return self.previous.oee if is_fair else None


@dataclass(frozen=True)
class Loss:
    """Hours of downtime, or a quantity of scrap, for one reason."""

    reason: str
    by_line: dict[int, float]
    stops: int = 0
    stops_by_line: dict[int, int] = field(default_factory=dict)

    @property
    def total(self) -> float:
        return sum(self.by_line.values())


def largest_first(losses: Iterable[Loss]) -> list[Loss]:
    return sorted(losses, key=lambda loss: (-loss.total, loss.reason))


@dataclass(frozen=True)
class Span:
    ent_id: int
    start: datetime
    end: datetime
    kind: str
    reason: str


@dataclass(frozen=True)
class Timeline:
    spans: list[Span]
    # Of the spans' times.
    utc_offset: timedelta = timedelta()
    is_cut: bool = False


@dataclass(frozen=True)
class Freshness:
    type: str
    lag_seconds: float | None
    verdict: str


@dataclass(frozen=True)
class Report:
    written_at: datetime
    period: Period
    lines: list[Line]
    # Both largest first.
    downtime: list[Loss]
    scrap: list[Loss]
    timeline: Timeline
    freshness: list[Freshness]
    # What a reader has to know before trusting the numbers.
    cautions: list[str]

    def of_line(self, line: Line) -> "Report":
        ent_id = line.ent_id

        def own(losses: list[Loss]) -> list[Loss]:
            return largest_first(
                Loss(x.reason, {ent_id: x.by_line[ent_id]}, x.stops_by_line.get(ent_id, 0))
                for x in losses
                if ent_id in x.by_line
            )

        spans = [span for span in self.timeline.spans if span.ent_id == ent_id]
        return replace(
            self,
            lines=[line],
            downtime=own(self.downtime),
            scrap=own(self.scrap),
            timeline=replace(self.timeline, spans=spans),
        )


def _net(quantity: float) -> float:
    return 0.0 if abs(quantity) < TRACE else quantity


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
