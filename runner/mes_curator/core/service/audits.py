"""Gives the audits that are under way what is left of a cycle. A build begins one."""

import time
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from mes_curator.core.service.results import TypeResult
from mes_curator.core.store.type_state import TypeState

TYPES_A_CALL, SECONDS_A_CALL = 5, 5


def in_audit_order(types: Sequence[TypeState]) -> list[TypeState]:
    """The purge takes events, so they go first."""
    return sorted(types, key=lambda t: (t.is_reference, t.audited_at or datetime.min, t.name))


def go_on_auditing(
    names: Sequence[str],
    take_steps: Callable[[list[str], float], list[TypeResult] | None],
    until: float,
    is_late: bool,
) -> Iterator[TypeResult]:
    """Yield the result of each dbt call for each type, until the time.monotonic() `until`.

    An audit that `is_late` gets one step even so, or cycles that overrun would starve it.
    `take_steps` gets the seconds for each type, and returns None when the runner may not go on.
    """
    waiting = list(names)
    while waiting and ((left := until - time.monotonic()) > 0 or is_late):
        chosen, is_late = waiting[: max(1, int(min(TYPES_A_CALL, left)))], False
        results = take_steps(chosen, max(min(SECONDS_A_CALL, left / 2) / len(chosen), 0.001))
        if results is None:
            return
        # One that has begun again waits for the next cycle, so that this always ends.
        going_on = [each for each in results if each.audit and "begins_audit" not in each.details]
        waiting = waiting[len(chosen) :] + [each.name for each in going_on]
        yield from results
