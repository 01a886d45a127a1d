"""Builds types with `dbt build --select`, and reads dbt's results."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from mes_curator.base.messages import brief, is_invalid_key, is_lock_timeout
from mes_curator.core.dbt.connections import one_connection_a_thread
from mes_curator.core.dbt.outcomes import type_outcome
from mes_curator.core.dbt.protocol import Request
from mes_curator.core.service.results import TypeResult
from mes_curator.core.store.database import fetch
from mes_curator.core.store.session import Session


class Builder:
    def __init__(self, session: Session) -> None:
        self._session = session
        nodes = session.dbt.manifest.nodes
        self._models = {name: nodes[model["id"]] for name, model in session.plan["types"].items()}
        # A test that reads another model waits for a request: that model may not be built yet.
        self._cycle_tests = defaultdict(list)
        for node in nodes.values():
            tested = getattr(node, "attached_node", None)
            if tested and node.depends_on.nodes == [tested] and "on_request" not in node.tags:
                self._cycle_tests[tested].append(node)

    def build(
        self,
        names: Sequence[str],
        request: Request,
        on_built: Callable[[], None] | None = None,
    ) -> list[TypeResult]:
        """One dbt call. A type that fails does not stop the others."""
        nodes = [self._models[name] for name in names]
        if "verify" not in request and "audit" not in request:
            nodes += [test for node in nodes for test in self._cycle_tests[node.unique_id]]
        command = ["build", "--select", *(".".join(node.fqn) for node in nodes)]
        command += ["--indirect-selection", "empty", "--no-populate-cache", "--no-fail-fast"]
        if self._session.dbt.credentials.type == "sqlserver":
            # One build at a time: MES shares the server, its tempdb and its processors.
            command += ["--threads", "1"]
        with one_connection_a_thread(self._session.dbt.credentials, map(self._models.get, names)):
            request = request | Request(test_just_written=True)
            call = self._session.run_models(command, request, on_built)
        runs = {run.node.unique_id: run for run in getattr(call.result, "results", [])}
        return [self._result(name, runs, call.exception) for name in names]

    def _result(self, name: str, runs: dict[str, Any], failure: BaseException | None) -> TypeResult:
        run = runs.get(self._models[name].unique_id)
        if run is None or run.status != "success":
            cause = brief((run and run.message) or failure or _why_skipped(runs))
            if is_invalid_key(cause):
                # A first load leaves this check to the index, which spares it a pass over the rows.
                cause += (
                    " Nothing was written. If the key is null or repeated, correct unique_key in "
                    f"{name}.yml, or the join that repeats rows. A load keeps its earlier batches."
                )
            return TypeResult(name, "failed", error=self._with_blockers(name, cause))
        details: dict[str, Any] = dict(type_outcome(run))
        upserted, deleted = details.pop("upserted"), details.pop("deleted")
        has_written = upserted or deleted or details.get("is_reshaped")
        result = TypeResult(
            name,
            "curated" if has_written else "unchanged",
            upserted,
            deleted,
            seconds=run.execution_time,
            details=details,
        )
        return self._with_tests(result, runs)

    def _with_tests(self, result: TypeResult, runs: dict[str, Any]) -> TypeResult:
        """The rows are committed by now. Only a test of the key fails the type."""
        key = [column.lower() for column in self._session.plan["types"][result.name]["key"]]
        for test in self._cycle_tests[self._models[result.name].unique_id]:
            run = runs.get(test.unique_id)
            if run is None or run.status == "pass":
                continue
            finding = f"The data test {test.name} did not pass: {brief(run.message)}"
            if run.status == "fail" and (test.column_name or "").lower() in key:
                result = replace(result, status="failed", error=finding)
            else:
                result.details.setdefault("warnings", []).append(finding)
        return result

    def _with_blockers(self, name: str, cause: str) -> str:
        query = self._session.plan["sql"]["blockers"]
        if not query or not is_lock_timeout(cause):
            return cause
        try:
            found: list[Any] = fetch(self._session.engine, query)
        except sa.exc.SQLAlchemyError:
            found = []
        blockers = "; ".join(text for text, type_name in found if type_name in (name, None))
        return (
            f"Timed out waiting for a lock, held by {blockers or 'a session that is not visible'}. "
            "End that session if it is stuck, but leave one in MES to the plant's DBA. "
            f"The database said: {cause}"
        )


def _why_skipped(runs: dict[str, Any]) -> str:
    errors = [run.message for run in runs.values() if run.status in ("error", "fail")]
    return f"dbt skipped it, after: {errors[0]}" if errors else "dbt did not build it."
