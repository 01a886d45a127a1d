"""What is due, and in what order. No I/O."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from typing import Any
from zlib import crc32

from mes_curator.core.store.type_state import TypeState

# Without it, a cycle that starts a moment early would put a type off for a whole interval.
JITTER = timedelta(seconds=1)
FAILURES_BEFORE_BACK_OFF = 3
MOST_INTERVALS_OF_BACK_OFF = 15


def has_passed(minutes: float, since: datetime | None, now: datetime) -> bool:
    """A time ahead of the clock counts as long ago: waiting for it would stall the type."""
    return since is None or since > now or now - since + JITTER >= timedelta(minutes=minutes)


def is_in_minute(seconds: float, interval: float) -> bool:
    """Whether a cycle belongs to the same minute as one that was so many seconds earlier.

    The logs and the clock go by the minute, so that a shorter interval adds nothing to them.
    """
    return interval < 60 and seconds + interval / 2 < 60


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
            or type_.loading
            or type_.failures
            or has_passed(type_.frequency_minutes, type_.polled_at, now)
        )
    )


def groups(due: Iterable[TypeState]) -> list[list[TypeState]]:
    """Types of one kind and one order, which may share a dbt call."""
    return [list(group) for _, group in groupby(due, key=place)]


def is_unbegun(type_: TypeState) -> bool:
    return type_.is_new and not type_.loading


def calls(group: list[TypeState], most_new: int | None) -> list[list[TypeState]]:
    """A group as dbt calls. With `most_new`, loads yet to begin come last, so many a call."""
    new = [type_ for type_ in group if most_new and is_unbegun(type_)]
    new.sort(key=lambda type_: type_.failures)
    others = [type_ for type_ in group if type_ not in new]
    size = most_new or 1
    return [
        call for call in (others, *(new[n : n + size] for n in range(0, len(new), size))) if call
    ]


def retry_at(type_: TypeState, now: datetime, interval_seconds: float) -> datetime | None:
    """When a type that keeps failing is tried again. None is now."""
    if type_.failures < FAILURES_BEFORE_BACK_OFF or type_.last_finished_at is None:
        return None
    doublings = min(type_.failures - FAILURES_BEFORE_BACK_OFF, 10)
    wait = timedelta(seconds=interval_seconds * min(2**doublings, MOST_INTERVALS_OF_BACK_OFF))
    retry = type_.last_finished_at + wait
    return retry if type_.last_finished_at <= now < retry else None


def is_being_repaired(type_: TypeState, now: datetime) -> bool:
    """The command reports the drift that its batches find, so the service leaves them to it."""
    return not has_passed(1, type_.repaired_at, now)


def is_compare_due(
    type_: TypeState, now: datetime, settings: Mapping[str, Any], force: bool
) -> bool:
    """A little early, by the type's name, so that types drift apart as their sweeps do."""
    minutes = settings["compare_minutes"] * (1 - crc32(type_.name.encode()) % 50 / 3600)
    return type_.delete_source == "compare" and (
        force or has_passed(minutes, type_.compared_at, now)
    )


def may_be_scanned(
    type_: TypeState, now: datetime, settings: Mapping[str, Any], force: bool
) -> bool:
    """False when the type has to be built, whatever a scan would say."""
    has_work = type_.is_new or type_.failures or type_.is_edited or type_.loading
    return not (has_work or is_compare_due(type_, now, settings, force))
