"""What every command starts with: the parsed project, its plan, and a connection."""

import difflib
import logging
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from mes_curator.database import apply_to_sessions, open_engine
from mes_curator.dbt_client import Dbt as Dbt
from mes_curator.errors import CuratorError, SetupError
from mes_curator.messages import database_error
from mes_curator.project import ProjectOptions
from mes_curator.state import State

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Session:
    dbt: Dbt
    engine: sa.Engine
    # What the macro runner_plan() answers.
    plan: dict[str, Any]
    state: State
    var_warnings: tuple[str, ...] = ()

    def chosen_types(self, typed: Iterable[str]) -> tuple[str, ...]:
        """The types that an option names, however they are spaced or capitalised."""
        known = {name.lower(): name for name in self.plan["types"]}
        words = [word for text in typed for word in text.replace(",", " ").split() or [""]]
        if unknown := [word for word in words if word.lower() not in known]:
            raise SetupError(
                f"There is no type '{unknown[0]}'. The types: {', '.join(sorted(known.values()))}."
            )
        return tuple(dict.fromkeys(known[word.lower()] for word in words))

    def accept_deletes(self, typed: Iterable[str]) -> None:
        if names := self.chosen_types(typed):
            self.dbt.vars = {**self.dbt.vars, "accept_deletes": list(names)}


@contextmanager
def open_session(options: ProjectOptions, create_state: bool = True) -> Iterator[Session]:
    dbt = Dbt(options)
    try:
        with connect(dbt, create_state) as session:
            yield session
    finally:
        dbt.close()


@contextmanager
def connect(dbt: Dbt, create_state: bool = True) -> Iterator[Session]:
    with ExitStack() as stack:
        engine = open_engine(dbt.credentials)
        stack.callback(engine.dispose)
        try:
            plan = dbt.ask("runner_plan", with_state=create_state)
        except CuratorError as error:
            raise SetupError(str(error)) from error
        given = dict.fromkeys([*dbt.project_var_names, *dbt.vars])
        warnings = tuple(misspelt_vars(given, plan["settings"]))
        for message in warnings:
            log.warning("%s", message)
        apply_to_sessions(engine, plan["sql"]["session"])
        try:
            yield Session(
                dbt, engine, plan, State(engine, plan, dbt.credentials.database), warnings
            )
        except sa.exc.SQLAlchemyError as error:
            raise CuratorError(f"The database failed: {database_error(error)}") from error


def misspelt_vars(given: Iterable[str], known: dict[str, Any]) -> Iterator[str]:
    """Only a warning, since an edited project can have vars of its own."""
    for name in given:
        if name not in known and (close := difflib.get_close_matches(name.lower(), known, 1, 0.8)):
            yield f"The curator has no var {name}. Did you mean {close[0]}?"
