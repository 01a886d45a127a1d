"""Builds the models under models/marts that a cycle has left stale."""

import json
import time
from collections.abc import Iterable
from datetime import datetime
from graphlib import TopologicalSorter
from typing import Any

import sqlalchemy as sa

from mes_curator.messages import brief
from mes_curator.results import MartsResult
from mes_curator.session import Session

# The materialization that keeps its table, and needs nothing from dbt's cache of relations.
IN_PLACE = "mart"


class Marts:
    """Only spares dbt calls: each mart knows from the database what it has yet to read."""

    def __init__(self, session: Session) -> None:
        self._session = session
        nodes = session.dbt.manifest.nodes
        self._types = {
            id_: node.name
            for id_, node in nodes.items()
            if node.resource_type == "model" and node.name in session.plan["types"]
        }
        self._models = mart_models(nodes, self._types)
        # Each type's curated_through_utc before the last good build. None until there is one.
        self._seen: dict[str, datetime | None] | None = None
        self._with_open_shifts: set[str] = set()

    def build(self, request: dict[str, Any]) -> MartsResult | None:
        """None when the project has no marts."""
        if not self._models:
            return None
        started = time.monotonic()
        marks = {type_.name: type_.curated_through for type_ in self._session.state.types()}
        seen, self._seen = self._seen, None
        wanted = list(self._models) if seen is None else self._stale(seen, marks)
        runs, failure = self._run(wanted, request)
        if seen is not None and any(_outcome(run).get("is_reshaped") for run in runs):
            # A table that was made anew took the views on it along.
            runs, failure = self._run(list(self._models), request)

        errors = [f"{run.node.name}: {brief(run.message)}" for run in runs if run.status == "error"]
        failed = tuple(run.node.name for run in runs if run.status != "success")
        error = (" ".join(errors) or brief(failure)) if failed or failure else None
        self._seen = None if error else marks
        self._with_open_shifts = {r.node.unique_id for r in runs if _outcome(r).get("is_open")}
        return MartsResult(
            status="failed" if error else "built" if wanted else "unchanged",
            built=tuple(run.node.name for run in runs if run.status == "success"),
            failed=failed,
            error=error,
            seconds=round(time.monotonic() - started, 3),
        )

    def _stale(
        self, seen: dict[str, datetime | None], marks: dict[str, datetime | None]
    ) -> list[str]:
        read = {parent for node in self._models.values() for parent in node.depends_on.nodes}
        changed = {
            id_
            for id_, name in self._types.items()
            if id_ in read and self._has_changed(name, seen.get(name), marks.get(name))
        }
        return stale_models(self._models, self._types, changed | self._with_open_shifts)

    def _has_changed(self, name: str, seen: datetime | None, mark: datetime | None) -> bool:
        """Asks the database, since another process may have curated the type."""
        if seen is None or mark is None or mark <= seen:
            return mark != seen
        table = self._session.plan["types"][name]["table"]
        try:
            with self._session.engine.connect() as connection:
                newest = connection.scalar(
                    sa.select(sa.func.max(sa.column("curated_at_utc"))).select_from(
                        sa.text(table.replace(":", r"\:"))
                    )
                )
        except sa.exc.SQLAlchemyError:
            return True
        return newest is None or newest > seen

    def _run(self, ids: list[str], request: dict[str, Any]) -> tuple[list[Any], Any]:
        if not ids:
            return [], None
        nodes = [self._models[id_] for id_ in ids]
        # Not `build`: unit tests and tests of whole tables have no place in a cycle.
        command = ["run", "--select", *(".".join(node.fqn) for node in nodes), "--no-fail-fast"]
        if all(node.config.materialized == IN_PLACE for node in nodes):
            command.append("--no-populate-cache")
        if self._session.dbt.credentials.type == "sqlserver":
            command += ["--threads", "1"]
        call = self._session.dbt.invoke(command, request)
        runs = getattr(call.result, "results", [])
        return [
            run for run in runs if run.node.unique_id in ids or run.status == "error"
        ], call.exception


def mart_models(nodes: dict[str, Any], types: Iterable[str]) -> dict[str, Any]:
    """The models under models/marts and any others that they need, each after its inputs."""
    models = {
        id_: node
        for id_, node in nodes.items()
        if node.resource_type == "model" and id_ not in types
        if node.config.materialized != "state"
    }
    waiting = [id_ for id_, node in models.items() if node.fqn[1] == "marts"]
    parents: dict[str, list[str]] = {}
    while waiting:
        if (id_ := waiting.pop()) not in parents:
            parents[id_] = [each for each in models[id_].depends_on.nodes if each in models]
            waiting += parents[id_]
    return {id_: models[id_] for id_ in TopologicalSorter(parents).static_order()}


def stale_models(models: dict[str, Any], types: Iterable[str], changed: set[str]) -> list[str]:
    """What to build when the types and models in `changed` have new rows to give."""
    changed, stale = set(changed), []
    replaced: set[str] = set()
    for id_, node in models.items():
        parents, kind = node.depends_on.nodes, node.config.materialized
        is_traceable = parents and all(each in models or each in types for each in parents)
        if not is_traceable or node.config.meta.get("every_cycle") or changed.intersection(parents):
            changed.add(id_)
        # A view is always current, but goes when dbt replaces what it reads.
        if replaced.intersection(parents) if kind == "view" else id_ in changed:
            stale.append(id_)
            if kind != IN_PLACE:
                replaced.add(id_)
    return stale


def _outcome(run: Any) -> dict[str, Any]:
    is_reported = run.status == "success" and run.node.config.materialized == IN_PLACE
    return dict(json.loads(run.adapter_response["code"])) if is_reported else {}
