"""Builds the models under models/marts that a cycle has left stale."""

import json
import logging
import re
import time
from collections.abc import Iterable
from contextlib import nullcontext
from datetime import datetime
from graphlib import TopologicalSorter
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from mes_curator.base.messages import brief
from mes_curator.core.dbt.connections import one_connection_a_thread
from mes_curator.core.dbt.outcomes import mart_outcome
from mes_curator.core.dbt.protocol import Request
from mes_curator.core.schedule import is_in_minute
from mes_curator.core.service.results import MartsResult
from mes_curator.core.store.database import fetch
from mes_curator.core.store.session import Session

log = logging.getLogger(__name__)

# The materialization that keeps its table, and needs nothing from dbt's cache of relations.
IN_PLACE = "mart"
VIEWS = ("view", "mart_view")
# With a mart's name, its step in staging_step_result after plain dbt has failed to build it.
UNBUILT = "marts/"


class Version(NamedTuple):
    """What a mart can see of a type. While it stays the same, there is nothing new to read."""

    has_table: bool
    newest_curated_at: datetime | None
    # Its retired, unfilled and newly filled columns, and whether it lacks its history tables.
    gaps: tuple[object, ...]
    # When live() last began or ceased to pass over one of its rows.
    noted_at: datetime | None


Versions = dict[str, Version]


class Marts:
    """Only spares dbt calls: each mart knows from the database what it has yet to read."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._types = {model["id"]: name for name, model in session.plan["types"].items()}
        self._models = marts_of(session)
        # Of the last build, by mart. One that was skipped has none.
        self.errors: dict[str, str] = {}
        # The ids of those that may have lost their comments. Whoever writes those clears it.
        self.made_anew: set[str] = set()
        # The version of each type before the last good build. None until there is one.
        self._seen: Versions | None = None
        self._with_open_shifts: set[str] = set()
        # The time.monotonic() up to which those are counted.
        self._counted_at = 0.0
        self._waiting: set[str] = set()
        # For each mart, SQL that gives 1 while its table is as its last build left it.
        self._is_intact_sql: dict[str, str] = {}

    def build(
        self, request: Request, put_off: Iterable[str] = (), interval: float = 60
    ) -> MartsResult | None:
        """None when the project has no marts. The types in `put_off` have yet to be loaded."""
        if not self._models:
            return None
        started = time.monotonic()
        seen, self._seen = self._seen, None
        state = self._session.state
        steps = state.tables["staging_step_result"]
        is_unbuilt = steps.c.step.like(f"{UNBUILT}%")
        newest = sa.select(sa.func.max(steps.c.finished_at_utc)).where(is_unbuilt)
        failed_at = newest.scalar_subquery().label("dbt_failed_at")
        status = state.read(sa.select(state.tables["staging_write_status"], failed_at))
        # What plain dbt has failed to build is built again, though no input has changed.
        if dbt_failed_at := status and status[0]["dbt_failed_at"]:
            seen = None
        rows = {row["staging_type_id"]: row for row in status}
        versions, damaged = self._look(rows)
        loading = {*put_off, *(name for name, row in rows.items() if row["load_progress"])}
        waiting = readers(self._models, {id_ for id_, n in self._types.items() if n in loading})
        waiting |= self._waiting_for_backfills(rows)
        # What has waited is built as soon as it can be, even if its load changed no row.
        waited, self._waiting = self._waiting, waiting
        due = damaged | waited
        # The clock alone builds once a minute. New output has to meet the time that it took.
        if due or versions != seen or not is_in_minute(started - self._counted_at, interval):
            due, self._counted_at = due | self._with_open_shifts, started
        stale = self._stale(seen, versions, due)
        ready = [id_ for id_ in self._models if id_ not in waiting]
        wanted = [id_ for id_ in ready if id_ in stale or id_ in waited]
        runs, failure = self._run(wanted, request)
        restated = _restated(runs)
        is_partial = len(wanted) < len(ready)
        if is_partial and any(mart_outcome(run).get("is_reshaped") for run in runs):
            # The views on a table have to follow its columns.
            runs, failure = self._run(ready, request)
            restated += _restated(runs)

        self.errors = {run.node.name: brief(run.message) for run in runs if run.status == "error"}
        errors = [f"{name}: {message}" for name, message in self.errors.items()]
        failed = tuple(run.node.name for run in runs if run.status != "success")
        error = (" ".join(errors) or brief(failure)) if failed or failure else None
        if error and not errors:
            self.errors = {"The marts": error}
        self._seen = None if error else versions
        if dbt_failed_at and not error:
            # A mart that waits for a load is reported as that, and is built when the load ends.
            is_older = steps.c.finished_at_utc <= dbt_failed_at
            state.execute(steps.delete().where(is_unbuilt, is_older))
        outcomes = {run.node.unique_id: mart_outcome(run) for run in runs}
        for outcome in outcomes.values():
            for warning in outcome.get("warnings", []):
                log.warning("%s", warning)
        self._with_open_shifts -= due | outcomes.keys()
        self._with_open_shifts |= {id_ for id_, each in outcomes.items() if each.get("is_open")}
        self._is_intact_sql |= {
            id_: each["is_intact_sql"] for id_, each in outcomes.items() if "is_intact_sql" in each
        }
        done: Literal["built", "unchanged"] = "built" if wanted else "unchanged"
        return MartsResult(
            status="failed" if error else "waiting" if waiting else done,
            built=tuple(run.node.name for run in runs if run.status == "success"),
            failed=failed,
            error=error,
            seconds=round(time.monotonic() - started, 3),
            waiting=tuple(node.name for id_, node in self._models.items() if id_ in waiting),
            restated=restated,
        )

    def stand_by(self) -> None:
        """The runner that builds meanwhile may find a shift open, if the clock steps back."""
        self._with_open_shifts |= {
            id_ for id_, node in self._models.items() if node.config.meta.get("follows_clock")
        }

    def _waiting_for_backfills(self, rows: dict[str, Any]) -> set[str]:
        """A mart that names a half-filled column would restate history with its nulls."""
        macros, naming = self._session.dbt.manifest.macros, set()
        for type_id, name in self._types.items():
            audit = json.loads(rows.get(name, {}).get("audit_progress") or "{}")
            if columns := "|".join(map(re.escape, audit.get("filling", []))):
                for id_ in readers(self._models, {type_id}):
                    node = self._models[id_]
                    texts = (node.raw_code, *(macros[x].macro_sql for x in node.depends_on.macros))
                    if re.search(rf"(?i)(?<!\w)({columns})(?!\w)", " ".join(texts)):
                        naming.add(id_)
        return naming | readers(self._models, naming)

    def _look(self, rows: dict[str, Any]) -> tuple[Versions | None, set[str]]:
        """The version of each type that a mart reads, and the marts that need a rebuild.

        Asks the database, since another process may have curated a type. There are no versions
        when a table is missing, and every mart is then built.
        """
        plan = self._session.plan
        read = {parent for node in self._models.values() for parent in node.depends_on.nodes}
        types: dict[str, Any] = {
            id_: rows.get(name, {}) for id_, name in self._types.items() if id_ in read
        }
        questions = self._is_intact_sql | {
            id_: f"(select max(curated_at_utc) from {plan['types'][self._types[id_]]['table']})"
            for id_, row in types.items()
            if row.get("curated_through_utc") or row.get("last_written_at_utc")
        }
        answers: dict[str, Any] = {}
        if questions:
            values = ", ".join(f"{sql} as t{n}" for n, sql in enumerate(questions.values()))
            try:
                (found,) = fetch(self._session.engine, f"select {values}")
            except sa.exc.SQLAlchemyError:
                self._is_intact_sql = {}
                return None, set()
            answers = dict(zip(questions, found, strict=True))
        versions = {
            id_: Version(
                id_ in answers,
                answers.get(id_),
                (
                    row.get("retired_columns"),
                    row.get("unfilled_columns"),
                    row.get("last_filled_at_utc"),
                    row.get("versions_from_utc") is None,
                ),
                row.get("last_noted_at_utc"),
            )
            for id_, row in types.items()
        }
        return versions, {id_ for id_ in self._is_intact_sql if not answers[id_]}

    def _stale(self, seen: Versions | None, versions: Versions | None, due: set[str]) -> set[str]:
        """What to build for the types that differ from `seen`, and for the marts that are `due`."""
        if seen is None or versions is None:
            return set(self._models)
        # A view is built only here, and has to refuse a column with a gap too.
        if any(version.gaps != seen[id_].gaps for id_, version in versions.items()):
            return set(self._models)
        changed = due | {id_ for id_, version in versions.items() if version != seen[id_]}
        stale: set[str] = set()
        replaced: set[str] = set()
        for id_, node in self._models.items():
            parents, kind = set(node.depends_on.nodes), node.config.materialized
            is_traceable = parents and parents <= {*self._models, *self._types}
            if not is_traceable or node.config.meta.get("every_cycle") or changed & parents:
                changed.add(id_)
            # A view is always current, but has to follow the columns of a table that dbt builds.
            if replaced & parents if kind in VIEWS else id_ in changed:
                stale.add(id_)
                if kind != IN_PLACE:
                    replaced.add(id_)
        return stale

    def _run(self, ids: list[str], request: Request) -> tuple[list[Any], Any]:
        if not ids:
            return [], None
        nodes = [self._models[id_] for id_ in ids]
        # Not `build`: unit tests and tests of whole tables have no place in a cycle.
        command = ["run", "--select", *(".".join(node.fqn) for node in nodes), "--no-fail-fast"]
        credentials = self._session.dbt.credentials
        are_in_place = all(node.config.materialized == IN_PLACE for node in nodes)
        if are_in_place:
            command.append("--no-populate-cache")
        # MES shares SQL Server. DuckDB fails a look at its indexes while another thread renames.
        if credentials.type in ("sqlserver", "duckdb"):
            command += ["--threads", "1"]
        with one_connection_a_thread(credentials, nodes) if are_in_place else nullcontext():
            call = self._session.run_models(command, request)
        runs = getattr(call.result, "results", [])
        self.made_anew.update(
            run.node.unique_id
            for run in runs
            if run.node.unique_id in ids and (run.node.description or run.node.columns)
            if run.node.config.materialized != IN_PLACE or mart_outcome(run).get("is_reshaped")
        )
        return [
            run for run in runs if run.node.unique_id in ids or run.status == "error"
        ], call.exception


def _restated(runs: list[Any]) -> tuple[dict[str, Any], ...]:
    return tuple(each for run in runs for each in mart_outcome(run).get("restated", []))


def marts_of(session: Session) -> dict[str, Any]:
    types = [model["id"] for model in session.plan["types"].values()]
    return mart_models(session.dbt.manifest.nodes, types, session.plan["marts"])


def mart_models(
    nodes: dict[str, Any], types: Iterable[str], marts: Iterable[str]
) -> dict[str, Any]:
    """The plan's `marts`, each after its inputs."""
    models = {
        id_: node
        for id_, node in nodes.items()
        if node.resource_type == "model" and id_ not in types
        if node.config.materialized != "state"
    }
    waiting = list(marts)
    parents: dict[str, list[str]] = {}
    while waiting:
        if (id_ := waiting.pop()) not in parents:
            parents[id_] = [each for each in models[id_].depends_on.nodes if each in models]
            waiting += parents[id_]
    return {id_: models[id_] for id_ in TopologicalSorter(parents).static_order()}


def readers(models: dict[str, Any], types: set[str]) -> set[str]:
    """The models that read one of `types`, themselves or through another."""
    found: set[str] = set()
    for id_, node in models.items():
        if (types | found).intersection(node.depends_on.nodes):
            found.add(id_)
    return found
