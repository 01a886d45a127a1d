"""A query that tells which types have nothing to write, so that dbt is not called for them."""

import logging
import uuid
from collections.abc import Callable, Sequence

import sqlalchemy as sa

from mes_curator.base.errors import CuratorError
from mes_curator.base.messages import database_error
from mes_curator.core.store.database import fetch, fetch_often
from mes_curator.core.store.type_state import TypeState

log = logging.getLogger(__name__)

# What an expression of the macro runner_scans() gives.
UNCHANGED, OUT_OF_DATE, ASK_THE_LOG, ASK_THE_ROWS = 0, 2, 3, 4
PLACEHOLDERS = ("through", "polled", "judged_entry")
# Below the number of any entry in the delete log.
NO_ENTRY = 1 - 2**63
# A planner's time and memory grow faster than a query does.
TYPES_A_QUERY = 40


class Scanner:
    def __init__(
        self,
        engine: sa.Engine,
        ask: Callable[..., dict[str, str]],
        before: str = "",
        after: str = "",
    ) -> None:
        """`before` is SQL to send before each query, and `after` after one that is not reused."""
        self._engine, self._ask, self._before, self._after = engine, ask, before, after
        self._placeholders = {name: uuid.uuid4().hex for name in PLACEHOLDERS}
        self._conditions: dict[str, str] | None = None

    def prepare(self) -> None:
        """Have the macros write the conditions, which name columns and so can go stale."""
        try:
            self._conditions = self._ask("runner_scans", **self._placeholders)
        except CuratorError as error:
            self._conditions = None
            log.warning("Cannot scan, so every due type is built: %s", error)

    def forget(self) -> None:
        self._conditions = None

    def unchanged(self, types: Sequence[TypeState]) -> list[str]:
        if types and self._conditions is None:
            self.prepare()
        conditions = self._conditions or {}

        def scan(chosen: list[TypeState], part: str = "") -> dict[str, int]:
            answers: dict[str, int] = {}
            for first in range(0, len(chosen), TYPES_A_QUERY):
                some = chosen[first : first + TYPES_A_QUERY]
                tests = {t.name: conditions[_label(t) + part] for t in some}
                if part:
                    tests = {t.name: self._filled(tests[t.name], t) for t in some}
                answers |= self._scan(tests, is_reused=not part)
            return answers

        found = scan([type_ for type_ in types if _label(type_) in conditions])
        for answer, part in ((ASK_THE_ROWS, " rows"), (ASK_THE_LOG, " log")):
            found |= scan([type_ for type_ in types if found.get(type_.name) == answer], part)
        return [name for name, answer in found.items() if answer == UNCHANGED]

    def _filled(self, condition: str, type_: TypeState) -> str:
        marks = (type_.curated_through, type_.polled_at)
        times = (mark.isoformat("T", "microseconds") for mark in marks if mark)
        entry = NO_ENTRY if type_.judged_entry is None else int(type_.judged_entry)
        for placeholder, value in zip(self._placeholders.values(), (*times, entry), strict=True):
            condition = condition.replace(placeholder, str(value))
        return condition

    def _scan(self, tests: dict[str, str], is_reused: bool) -> dict[str, int]:
        columns = ",\n".join(f"{test} as t{n}" for n, test in enumerate(tests.values()))
        try:
            if is_reused:
                (found,) = fetch_often(self._engine, f"select {columns}", self._before)
            else:
                (found,) = fetch(self._engine, f"{self._before}select {columns}{self._after}")
        except sa.exc.SQLAlchemyError as error:
            self._conditions = None
            log.warning("The scan failed, so every due type is built: %s", database_error(error))
            return {}
        if OUT_OF_DATE in found:
            self._conditions = None
        return dict(zip(tests, found, strict=True))


def _label(type_: TypeState) -> str:
    return f"{type_.name} table" if type_.is_absent else type_.name
