"""Judges an edited project by its builds, while the runner can still go back to the old one."""

import re

from mes_curator.base.messages import NO_SCRATCH, is_outage, is_unfilled_column
from mes_curator.core.service.cycle import Curator
from mes_curator.core.service.marts import marts_of, readers
from mes_curator.core.service.results import CycleResult
from mes_curator.core.store.type_state import TypeState


class Probation:
    def __init__(self, old: Curator, last: CycleResult) -> None:
        """`last` is the old project's last cycle. The database also knows of other runners'."""
        self.old = old
        state, marts = old.session.state, marts_of(old.session)
        steps = state.tables["staging_step_result"]
        rows = state.read(steps.select().where(steps.c.step == "marts"))
        self._marts_error = next((x["error"] for x in rows if _is_fault(x["error"])), "")
        self._known = {*old.session.plan["types"], *(node.name for node in marts.values())}
        self._failing = {t.name for t in state.types() if t.failures and _is_fault(t.last_error)}
        self._failing_audits = {each.name for each in last.audits if _is_fault(each.error)}
        named = set(re.findall(r"(\S+): ", self._marts_error))
        failing = {id_ for id_, node in marts.items() if node.name in named}
        self._failing |= {marts[id_].name for id_ in failing | readers(marts, failing)}

    def fault(self, new: Curator, result: CycleResult) -> str | None:
        """Why to go back: a model that worked before has failed, and the cause will not pass."""
        if result.error or not new.lease.is_held or new.watchdog.is_stopping:
            return None
        excused = self._excused(new)
        errors = {each.name: each.error for each in result.types if each.name not in excused}
        errors |= {
            f"The backfill of {each.name}": each.error
            for each in result.audits
            if each.name not in excused | self._failing_audits
        }
        if result.marts and result.marts.error:
            errors |= self._mart_errors(new, excused)
        faults = (f"{name} failed: {error}" for name, error in errors.items() if _is_fault(error))
        return next(faults, None)

    def is_passed(self, new: Curator, result: CycleResult) -> bool:
        """Each type has been built and backfilled, and then each mart."""
        if result.error or result.state != "active" or new.watchdog.is_stopping:
            return False
        marts = result.marts
        left = {*new.marts.errors, *marts.waiting} if marts else set()
        left |= {type_.name for type_ in _running(new) if type_.name in new.unbuilt}
        return left <= self._excused(new) and self.is_settled(new)

    def is_settled(self, new: Curator) -> bool:
        """No load or backfill has rows left that could fail."""
        busy = {t.name for t in _running(new) if t.loading or t.audit == "backfill"}
        return busy <= self._excused(new) | self._failing_audits

    def _excused(self, new: Curator) -> set[str]:
        """What failed before, and new models that no older mart reads."""
        marts = marts_of(new.session)
        names = {model["id"]: name for name, model in new.session.plan["types"].items()}
        names |= {id_: node.name for id_, node in marts.items()}
        return self._failing | {
            name
            for id_, name in names.items()
            if self._known.isdisjoint(names[each] for each in {id_} | readers(marts, {id_}))
        }

    def _mart_errors(self, new: Curator, excused: set[str]) -> dict[str, str]:
        """Without the marts that wait for a type's first build, or for a column's backfill."""
        marts, types, running = marts_of(new.session), new.session.plan["types"], _running(new)
        unbuilt = {types[t.name]["id"] for t in running if t.name in new.unbuilt - excused}
        excused = excused | {marts[id_].name for id_ in readers(marts, unbuilt)}
        is_filling = any(type_.audit == "backfill" for type_ in running)
        return {
            name: error
            for name, error in new.marts.errors.items()
            if name not in excused and error not in self._marts_error
            if not (is_filling and is_unfilled_column(error))
        }


def _running(curator: Curator) -> list[TypeState]:
    types, select = curator.session.state.types(), curator.options.select
    return [type_ for type_ in types if type_.is_enabled and (not select or type_.name in select)]


def _is_fault(error: str | None) -> bool:
    return bool(error and not is_outage(error) and NO_SCRATCH not in error)
