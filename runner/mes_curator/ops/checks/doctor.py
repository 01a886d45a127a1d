"""Checks the set-up. The checks of the database are in macros/tools/doctor."""

import json
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from mes_curator.base.errors import CuratorError
from mes_curator.core.dbt import client
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.project.record import NEW, unmerged_files
from mes_curator.core.store import session as sessions
from mes_curator.core.store.session import Session
from mes_curator.ops.checks.drivers import installed_driver, loaded_odbc_driver
from mes_curator.redo.configuration import VARIABLE
from mes_curator.redo.opening import open_redo
from mes_curator.redo.settings import RedoSettings

Finding = dict[str, str]


def examine(project: ProjectOptions) -> Iterator[Finding]:
    try:
        with closing(client.Dbt(project)) as dbt:
            yield from _driver(installed_driver(dbt.credentials))
            with sessions.connect(dbt, create_state=False) as session:
                yield _finding("ok", "project", f"{dbt.project_dir} parses.")
                yield from _unmerged(dbt.project_dir)
                for message in session.var_warnings:
                    yield _finding("warning", "vars", message)
                where = f"{dbt.credentials.type} database {dbt.credentials.database}"
                yield _finding("ok", "connection", f"The profile reaches the {where}.")
                yield from _driver(loaded_odbc_driver(session.engine))
                yield from _database(dbt)
                yield from _senzing(session)
    except CuratorError as error:
        yield _finding("problem", "set-up", str(error))


def _unmerged(project_dir: Path) -> Iterator[Finding]:
    if names := ", ".join(unmerged_files(project_dir)):
        advice = f"Merge the {NEW} file that is beside each, and delete that."
        yield _finding(
            "warning", "upgrade", f"These lack this release's changes: {names}. {advice}"
        )


def _driver(verdict: tuple[str, str] | None) -> list[Finding]:
    return [_finding(verdict[0], "driver", verdict[1])] if verdict else []


def _database(dbt: client.Dbt) -> list[Finding]:
    """Jinja cannot catch an error, so the macro is run again with the outcomes so far.

    macros/tools/doctor/checks.sql is the other half.
    """
    outcomes: dict[str, Any] = {}
    while True:
        progress: list[Any] = []
        try:
            arguments = {"outcomes": json.dumps(outcomes)}
            return list(dbt.ask_with_progress("doctor_findings", arguments, progress))
        except CuratorError as error:
            if not progress or "started" not in progress[-1]:
                return [_finding("problem", "set-up", str(error))]
            outcomes |= {step["ended"]: step for step in progress if "ended" in step}
            outcomes[progress[-1]["started"]] = {"error": str(error)}


def _senzing(session: Session) -> list[Finding]:
    redo = open_redo(session.state.tables["staging_redo_failure"], session.engine, RedoSettings())
    if redo is None:
        return [_finding("ok", "Senzing", f"Redo is off, since {VARIABLE} is not set.")]
    with closing(redo):
        problems = [_finding("problem", "Senzing", problem) for problem in redo.check()]
    return problems or [_finding("ok", "Senzing", "The queue is readable and the engine starts.")]


def _finding(level: str, subject: str, message: str) -> Finding:
    return {"level": level, "subject": subject, "message": message}
