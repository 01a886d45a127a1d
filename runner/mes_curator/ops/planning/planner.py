"""Puts a plan's steps in order. Their SQL is in macros/tools/plan."""

import json
import logging
from datetime import datetime
from graphlib import TopologicalSorter
from typing import Any

import sqlalchemy as sa

from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.core.dbt.client import Dbt
from mes_curator.core.dbt.workbench import Workbench
from mes_curator.ops.planning import production
from mes_curator.ops.planning.result import Result, Table
from mes_curator.ops.planning.schema import Schemas

log = logging.getLogger(__name__)

HISTORY, SCRATCH = ("_versions", "_departures"), ("__given", "__kept", "__derived")


def make_plan(
    dbt: Dbt, connection: sa.Connection, result: Result, wanted_schema: str | None, keep: bool
) -> None:
    """Adds to `result` as it goes, so that a failure leaves what was found before it."""
    planner = Planner(dbt, result)
    bench, claimed = planner.bench, None
    schemas = Schemas(bench, connection)
    try:
        with bench.connected():
            bench.call("plan_begin_session")
            planner.find_edits()
            if planner.reasons:
                claimed = schemas.claim(wanted_schema)
                planner.build(claimed)
            planner.run_data_tests()
            if claimed:
                bench.call("plan_end_snapshot")
            if claimed and keep:
                bench.call("plan_keep_schema", claimed, planner.names_of_types(SCRATCH))
                result.schema = claimed
        planner.run_unit_tests()
    except SetupError:
        raise
    except CuratorError as error:
        result.errors.append(str(error))
    finally:
        schemas.sweep()


class Planner:
    def __init__(self, dbt: Dbt, result: Result) -> None:
        self.bench, self._result = Workbench(dbt), result
        self._nodes = self.bench.nodes
        # There a table that is made in a transaction blocks all who list tables.
        self._shapes_first = dbt.credentials.type == "sqlserver"
        self._since = result.since and datetime.combine(result.since, datetime.min.time())
        # Why each table of the plan is built, with each after its inputs.
        self.reasons: dict[str, str] = {}
        self._types: dict[str, Any] = {}
        self._gaps: dict[str, tuple[int, list[str]]] = {}

    def find_edits(self) -> None:
        survey = self.bench.call("plan_survey")
        self._statuses, self._result.removed = survey["statuses"], survey["removed"]
        self._roles = survey["roles"]
        graph = {id_: self._nodes[id_].depends_on_nodes for id_ in survey["marts"]}
        self._marts = [
            id_
            for id_ in TopologicalSorter(graph).static_order()
            if id_ in graph and not self._nodes[id_].is_ephemeral_model
        ]
        self._moment = production.begin_snapshot(self.bench, self._marts, production.WAIT_SECONDS)
        self.bench.call("plan_end_snapshot")

        for id_ in survey["types"]:
            self._types[id_] = found = self.bench.call("plan_type_edit", self._statuses, on=id_)
            for note in found["notes"]:
                self._cannot_show(note, self._nodes[id_].name)
            if found["edit"]:
                self.reasons[id_] = found["edit"]
        for id_ in self._marts:
            if reason := self._reason_of_mart(id_):
                self.reasons[id_] = reason
        edited = (id_ for id_, reason in self.reasons.items() if reason != "input")
        self._result.edited = [self._nodes[id_].name for id_ in edited]

    def _reason_of_mart(self, id_: str) -> str | None:
        node = self._nodes[id_]
        ancestors = production.ancestors(self._nodes, node)
        follows = any(each.unique_id in self.reasons for each in ancestors)
        recorded = self._moment.signatures.get(node.name, {})
        try:
            edit = self.bench.call("plan_mart_edit", recorded, on=id_)
        except CuratorError:
            if not follows:
                raise
            # It may need what its input is about to get. If it is broken, its build says so.
            edit = "edited" if recorded else "new"
        else:
            if edit == "edited":
                causes = self.bench.call("plan_edit_causes", on=id_)
                self._result.causes = sorted({*self._result.causes, *causes})
        if not edit and (not follows or node.name in self._roles["left_out"]):
            return None
        if node.language != "sql":
            self._cannot_show("This plan does not show the change of Python models: {}.", node.name)
            return None
        if node.config.materialized == "incremental":
            note = "A deploy keeps the rows of {}. They are shown as after --full-refresh."
            self._cannot_show(note, node.name)
        return str(edit or "input")

    def build(self, into: str) -> None:
        """Leaves the snapshot open."""
        bench, before = self.bench, {id_: self.bench.relation(id_) for id_ in self.reasons}
        names = [self._nodes[id_].alias for id_ in self.reasons]
        bench.call(
            "plan_open_schema",
            into,
            [*names, *self.names_of_types(HISTORY + SCRATCH), "curator_pairs"],
        )
        for id_ in self.reasons:
            bench.move(id_, into)
        for id_ in self.reasons:
            if id_ in self._types:
                self._types[id_] = bench.call("plan_shape_type", self._types[id_], on=id_)
            elif self._shapes_first:
                bench.call("plan_shape_mart", on=id_)

        marts = [id_ for id_ in self.reasons if id_ not in self._types]
        wait = 0 if self._moment.behind else production.WAIT_SECONDS
        self._moment = production.begin_snapshot(bench, marts, wait)
        for name in self._moment.behind:
            self._cannot_show(
                "Production has yet to build changes into {}. "
                "Those show here as if the edit had made them.",
                name,
            )
        for id_ in self.reasons:
            log.info("Building %s.", self._nodes[id_].name)
            self._result.tables.append(self._fill(id_, before[id_]))
            bench.call("plan_give_way")
        for id_ in self.reasons:
            if self._nodes[id_].name == self._roles["figures"]:
                arguments = (before[id_], self._since)
                self._result.figures = bench.call("plan_figures", *arguments)
                self._result.restated_shifts = bench.call("plan_restated_shifts", *arguments)
        self._check_window()

    def _check_window(self) -> None:
        limited = [table for table in self._result.tables if table.size and not table.is_whole]
        unseen = [table for table in limited if not (table.rows_before or table.rows_after)]
        for table in unseen:
            self._cannot_show("--since leaves no row of {} to compare.", table.name)
        if unseen and unseen == limited:
            self._result.errors.append(
                f"There are no rows from {self._result.since} on. Give --since an earlier date."
            )

    def _fill(self, id_: str, before: Any) -> Table:
        node, retired = self._nodes[id_], []
        if node.config.pre_hook or node.config.post_hook:
            note = "The hooks of {} were not run, since they could change production."
            self._cannot_show(note, node.name)
        if id_ in self._types:
            kind, action = "type", "load" if self.reasons[id_] == "new" else "backfill"
            gaps = self.bench.call("plan_fill_type", self._types[id_], on=id_)
            self._statuses[node.name] = gaps
            known = self._types[id_]["build"]["status"]["retired"]
            retired = [name for name in json.loads(gaps["retired_columns"]) if name not in known]
        else:
            kind, action = (
                "view" if node.config.materialized in production.VIEWS else "mart",
                "rebuild",
            )
            if not self._shapes_first:
                self.bench.call("plan_shape_mart", on=id_)
            clock = self._moment.written.get(node.name)
            has_readers = any(id_ in self._nodes[each].depends_on_nodes for each in self.reasons)
            arguments = (before, clock, self._statuses, self._since, has_readers)
            self.bench.call("plan_fill_mart", *arguments, on=id_, anew=self._shapes_first)
        difference = self.bench.call("plan_difference", before, self._since, retired, on=id_)
        return Table(node.name, kind, self.reasons[id_], action, **difference)

    def names_of_types(self, endings: tuple[str, ...]) -> list[str]:
        types = (self._nodes[id_] for id_ in self.reasons if id_ in self._types)
        return [node.alias + ending for node in types for ending in endings]

    def run_data_tests(self) -> None:
        """Those of the plan's tables and of all marts: production has no record of a new test."""
        for id_, node in list(self._nodes.items()):
            read = set(node.depends_on_nodes)
            tested = {getattr(node, "attached_node", None)} - {None} or read
            is_wanted = node.resource_type == "test" and tested & {*self.reasons, *self._marts}
            if is_wanted and self._has_tables(read):
                outcome = self.bench.call("plan_test", on=id_)
                message = f"The test {node.name} finds {outcome['failures']} faulty rows."
                if outcome["level"] == "error":
                    self._result.errors.append(message)
                elif outcome["level"]:
                    self._result.notes.append(message)

    def run_unit_tests(self) -> None:
        ids = [
            id_
            for id_, test in self.bench.unit_tests.items()
            if self.reasons.get(tested := test.depends_on.nodes[0], "input") != "input"
            and self._has_tables(set(self._nodes[tested].depends_on_nodes))
        ]
        if ids:
            self._result.errors += self.bench.failed_unit_tests(ids)

    def _has_tables(self, ids: set[str]) -> bool:
        """A type that a site has disabled may have none."""
        unplanned = (ids & self._types.keys()) - self.reasons.keys()
        return all(self._types[id_]["build"]["type"]["columns"] for id_ in unplanned)

    def _cannot_show(self, text: str, name: str) -> None:
        """One note for each `text`, with the names of all its models in place of {}."""
        notes = self._result.notes
        place, names = self._gaps.setdefault(text, (len(notes), []))
        names.append(name)
        notes[place : place + 1] = [text.format(", ".join(names))]
        self._result.is_complete = False
