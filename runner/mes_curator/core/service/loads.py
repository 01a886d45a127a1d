"""Gives a load in batches its time: all that it needs, or what a cycle has left."""

import math
import time
from collections.abc import Callable

from mes_curator.core.service.progress import rows_bar
from mes_curator.core.service.results import TypeResult

# Between two dbt calls, the runner checks its lease, obeys a stop signal and moves the bar.
SECONDS_A_CALL = 5


def go_on_loading(
    result: TypeResult, take_batches: Callable[[float], TypeResult | None], until: float = math.inf
) -> TypeResult:
    """Return `result`, with the batches that fit before the time.monotonic() `until`: at least one.

    `take_batches` gets its seconds, and returns None when the runner may not go on.
    """
    if not result.loading:
        return result
    with rows_bar(result.name, result.loading) as show:
        while result.loading:
            show(result.loading)
            started = time.monotonic()
            later = take_batches(min(SECONDS_A_CALL, max((until - started) / 2, 0.001)))
            if later is None:
                break
            result, ended = result.followed_by(later), time.monotonic()
            if ended + (ended - started) / 2 > until:
                break
    return result
