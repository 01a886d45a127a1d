"""What the board and a shift's page say, apart from where it is read and how it is drawn."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from mes_curator.apps.pages.entities import Entity
from mes_curator.apps.pages.totals import Totals

# The values of fct_oee_loss.loss. A site's own is shown as it is spelt, after these.
LOSSES = {
    "breakdown": ("Breakdowns", "#c62f3e"),
    "setup": ("Set-ups", "#3f76c9"),
    "small_stop": ("Small stops", "#f0a830"),
    "slow_running": ("Slow running", "#8d99a8"),
    "startup_reject": ("Start-up rejects", "#cc79a7"),
    "other_reject": ("Other rejects", "#7b52ab"),
    "unknown": ("Runtime that cannot be split", "#c9d0d9"),
    "productive": ("Productive", "#7cc4a0"),
}


@dataclass(frozen=True)
class Event:
    """Its part in one shift. All times here are in UTC."""

    began: datetime
    start: datetime
    end: datetime
    # One of KINDS.
    kind: str
    reason: str
    is_runtime: bool
    is_pending: bool

    @property
    def seconds(self) -> float:
        return (self.end - self.start).total_seconds()


@dataclass(frozen=True)
class Run:
    wo_id: str
    item: str | None
    start: datetime
    end: datetime | None


@dataclass
class LostTime:
    label: str
    colour: str
    seconds: float = 0
    by_reason: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Shift:
    entity: Entity
    name: str
    day: date
    start: datetime
    end: datetime | None
    # The plant's clock less UTC, as the shift began. None when MES does not say.
    utc_offset: timedelta | None
    totals: Totals
    # Both oldest first.
    events: list[Event] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    losses: dict[str, LostTime] = field(default_factory=dict)

    def is_open(self, time: datetime) -> bool:
        return self.end is None or self.end > time

    def running_jobs(self, now: datetime) -> list[Run]:
        """Of an open shift. A job that has not ended has the shift's end."""
        begun = (run for run in self.runs if run.start <= now)
        return [run for run in begun if not run.end or run.end == self.end or run.end > now]

    def clock(self, time: datetime) -> str:
        """On the plant's clock, with the date where it is not the shift's."""
        local = time + (self.utc_offset or timedelta())
        is_near = abs(time - self.start) < timedelta(hours=20)
        return f"{local:%H:%M}" if is_near else f"{local.day} {local:%b %H:%M}"

    @property
    def hours(self) -> str:
        until = f" to {self.clock(self.end)}" if self.end else " onwards"
        return f"{self.clock(self.start)}{until}{' UTC' if self.utc_offset is None else ''}"


@dataclass(frozen=True)
class Board:
    # The database's clock.
    read_at: datetime
    # The figures have what MES had at this time. None when that is unknown.
    through: datetime | None
    faults: list[str]
    entities: list[Entity]
    # The newest shift of each line, or the one shift that was asked for.
    shifts: list[Shift]
    # There were more events than are read, and the oldest are left out.
    is_cut: bool
    # On the page of one shift, the starts of its line's shifts before and after it.
    earlier: datetime | None = None
    later: datetime | None = None

    @property
    def age(self) -> float | None:
        """Of the figures, in seconds, as they were read."""
        return (self.read_at - self.through).total_seconds() if self.through else None

    @property
    def utc_offset(self) -> timedelta | None:
        """The plant's, while the shifts that are open agree on it."""
        offsets = {shift.utc_offset for shift in self.shifts if shift.is_open(self.read_at)}
        return offsets.pop() if len(offsets) == 1 else None
