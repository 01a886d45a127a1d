"""Which cycles get a line in the log. At the default interval, all do."""

import time

from mes_curator.core.schedule import is_in_minute
from mes_curator.core.service.results import CycleResult


class News:
    def __init__(self, interval: float) -> None:
        self._interval, self._began = interval, 0.0
        self._standing: object = None
        self._work: set[tuple[str, str | None]] = set()
        self._untold_rows = 0

    def line_for(self, cycle: CycleResult) -> str | None:
        """A cycle that gets none leaves the count of its rows to the next line."""
        if not self._has_news(cycle):
            self._untold_rows += sum(x.upserted + x.deleted for x in (*cycle.types, *cycle.audits))
            return None
        rows, self._untold_rows = self._untold_rows, 0
        earlier = f" Earlier cycles with no line wrote {rows:,} row{'s' * (rows != 1)}."
        return cycle.sentence() + (earlier if rows else "")

    def _has_news(self, cycle: CycleResult) -> bool:
        """False if a line of this minute has told of the same state and the same kinds of work."""
        now, marts = time.monotonic(), cycle.marts
        standing = (
            (cycle.state, cycle.holder, cycle.has_failed),
            [each.name for each in cycle.types if each.error or each.loading],
            marts and (marts.failed, marts.waiting, marts.restated),
        )
        work = {
            (each.name, each.details.get("window"))
            for each in (*cycle.types, *cycle.audits)
            if each.status == "curated"
        }
        if standing != self._standing or not is_in_minute(now - self._began, self._interval):
            self._standing, self._began, self._work = standing, now, work
            return True
        is_new, self._work = not work <= self._work, self._work | work
        return is_new or bool(cycle.error or (marts and marts.restated))
