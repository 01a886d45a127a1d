"""What is due, and in what order. No I/O."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from typing import Any

# Without it, a cycle that starts a moment early would put a type off for a whole interval.
JITTER = timedelta(seconds=1)
FAILURES_BEFORE_BACK_OFF = 3
MOST_INTERVALS_OF_BACK_OFF = 15


@dataclass(frozen=True)
class TypeState:
    name: str
    is_reference: bool = False
    order: int = 100
    frequency_minutes: float = 0
    is_enabled: bool = True
    delete_source: str | None = None
    is_edited: bool = False
    polled_at: datetime | None = None
    curated_through: datetime | None = None
    swept_at: datetime | None = None
    compared_at: datetime | None = None
    last_status: str | None = None
    last_finished_at: datetime | None = None
    last_upserted: int = 0
    last_deleted: int = 0
    last_error: str | None = None
    failures: int = 0

    @classmethod
    def from_row(cls, row: Mapping[str, Any], model: Mapping[str, Any]) -> "TypeState":
        return cls(
            name=row["staging_type_id"],
            is_reference=row["is_reference_type"],
            order=row["processing_order"],
            frequency_minutes=row["curate_frequency"],
            is_enabled=row["is_enabled"],
            delete_source=model["deletes"],
            is_edited=row.get("model_checksum") != model["checksum"],
            polled_at=row.get("last_mes_polled_at_utc"),
            curated_through=row.get("curated_through_utc"),
            swept_at=row.get("last_swept_at_utc"),
            compared_at=row.get("last_compared_at_utc"),
            last_status=row.get("status"),
            last_finished_at=row.get("finished_at_utc"),
            last_upserted=row.get("upserted", 0),
            last_deleted=row.get("deleted", 0),
            last_error=row.get("error"),
            failures=row.get("failures", 0),
        )

    @property
    def is_new(self) -> bool:
        return self.polled_at is None or self.curated_through is None


def has_passed(minutes: float, since: datetime | None, now: datetime) -> bool:
    """A time ahead of the clock counts as long ago: waiting for it would stall the type."""
    return since is None or since > now or now - since + JITTER >= timedelta(minutes=minutes)


def place(type_: TypeState) -> tuple[bool, int]:
    return not type_.is_reference, type_.order


def in_order(types: Iterable[TypeState]) -> list[TypeState]:
    return sorted(types, key=lambda type_: (place(type_), type_.name))


def due_types(
    types: Iterable[TypeState], now: datetime, selected: Sequence[str] = (), force: bool = False
) -> list[TypeState]:
    return in_order(
        type_
        for type_ in types
        if type_.is_enabled
        and (not selected or type_.name in selected)
        and (
            force
            or type_.is_new
            or type_.failures
            or has_passed(type_.frequency_minutes, type_.polled_at, now)
        )
    )


def groups(due: Iterable[TypeState]) -> list[list[TypeState]]:
    """Types of one kind and one order, which may share a dbt call."""
    return [list(group) for _, group in groupby(due, key=place)]


def retry_at(type_: TypeState, now: datetime, interval_seconds: float) -> datetime | None:
    """When a type that keeps failing is tried again. None is now."""
    if type_.failures < FAILURES_BEFORE_BACK_OFF or type_.last_finished_at is None:
        return None
    doublings = min(type_.failures - FAILURES_BEFORE_BACK_OFF, 10)
    wait = timedelta(seconds=interval_seconds * min(2**doublings, MOST_INTERVALS_OF_BACK_OFF))
    retry = type_.last_finished_at + wait
    return retry if type_.last_finished_at <= now < retry else None


def is_compare_due(
    type_: TypeState, now: datetime, settings: Mapping[str, Any], force: bool
) -> bool:
    return type_.delete_source == "compare" and (
        force or has_passed(settings["compare_minutes"], type_.compared_at, now)
    )


def scan_start(
    type_: TypeState, now: datetime, settings: Mapping[str, Any], force: bool
) -> datetime | None:
    """Where the type's window starts, or None when it has to be built whatever a scan says."""
    polled, through = type_.polled_at, type_.curated_through
    if polled is None or through is None or type_.failures or type_.is_edited:
        return None
    is_set_back_or_ahead = polled < through or through > now
    if (
        is_set_back_or_ahead
        or has_passed(settings["sweep_minutes"], type_.swept_at, now)
        or is_compare_due(type_, now, settings, force)
    ):
        return None
    return through - timedelta(minutes=settings["lookback_minutes"])
