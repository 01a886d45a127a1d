"""What a report says, apart from where it is read and how it is drawn."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta

from mes_curator.apps.pages.totals import Period, Totals


@dataclass(frozen=True)
class Line:
    ent_id: int
    name: str
    target: float | None
    totals: Totals
    # Of the period of the same length just before.
    previous: Totals
    days: dict[date, Totals] = field(default_factory=dict)

    @property
    def previous_oee(self) -> float | None:
        """None when the period before has too little time in it for a fair comparison."""
        is_fair = self.previous.planned_seconds >= self.totals.planned_seconds / 2
        return self.previous.oee if is_fair else None


@dataclass(frozen=True)
class Loss:
    """Hours of downtime, or a quantity of scrap, for one reason."""

    reason: str
    by_line: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    stops_by_line: dict[int, int] = field(default_factory=lambda: defaultdict(int))

    @property
    def total(self) -> float:
        return sum(self.by_line.values())

    @property
    def stops(self) -> int:
        return sum(self.stops_by_line.values())

    def rank(self) -> tuple[float, str]:
        """Sorts the largest first."""
        return -self.total, self.reason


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
    utc_offset: timedelta
    is_cut: bool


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
            parts = (
                Loss(x.reason, {ent_id: x.by_line[ent_id]}, {ent_id: x.stops_by_line[ent_id]})
                for x in losses
                if ent_id in x.by_line
            )
            return sorted(parts, key=Loss.rank)

        spans = [span for span in self.timeline.spans if span.ent_id == ent_id]
        return replace(
            self,
            lines=[line],
            downtime=own(self.downtime),
            scrap=own(self.scrap),
            timeline=replace(self.timeline, spans=spans),
        )
