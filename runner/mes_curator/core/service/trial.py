"""Tries an edited project's models on the database, without building them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.messages import brief, database_error, is_outage
from mes_curator.core.service.marts import marts_of, readers
from mes_curator.core.store.session import Session


@dataclass
class Tried:
    node: Any
    sql: str | None = None
    error: str | None = None
    # As the macro try_models() gives them.
    shape: list[Any] = field(default_factory=list)
    is_built: bool = False


# By unique id, each model after its inputs.
Trial = dict[str, Tried]


def try_models(session: Session, with_marts: bool) -> Trial:
    """The enabled types, and the marts. Raises if it cannot connect, or a guard refuses."""
    types, nodes = session.plan["types"], session.dbt.manifest.nodes
    ids = [types[type_.name]["id"] for type_ in session.state.types() if type_.is_enabled]
    # Not before that query, which waits for a DuckDB file that is in use. dbt does not.
    session.dbt.ask("try_guards")
    ids += marts_of(session) if with_marts else []
    trial = {id_: Tried(nodes[id_]) for id_ in ids if nodes[id_].config.materialized != "ephemeral"}
    _compile(session, list(trial.values()))
    waiting = [each for each in trial.values() if each.sql and each.node.language == "sql"]
    while waiting:
        answers: list[dict[str, Any]] = []
        models = [(each.node.unique_id, each.sql) for each in waiting]
        try:
            session.dbt.ask_with_progress("try_models", {"models": models}, answers)
        except CuratorError as error:
            waiting[len(answers)].error = _unless_outage(str(error))
        for each, answer in zip(waiting, answers, strict=False):
            each.shape, each.is_built = answer["shape"], answer["is_built"]
        waiting = waiting[len(answers) + 1 :]
    return trial


def try_running_models(session: Session, with_marts: bool) -> Trial:
    """Empty if the running project no longer works at all, as after a change of the password."""
    try:
        return try_models(session, with_marts)
    except (CuratorError, sa.exc.SQLAlchemyError) as error:
        _unless_outage(database_error(error))
        return {}


def refuse_new_faults(session: Session, before: Trial, after: Trial) -> None:
    """A model that fails anyway is no reason, nor is a mart whose inputs have yet to be built."""
    unbuilt = {
        id_
        for id_, each in after.items()
        if not each.is_built or id_ not in before or each.shape != before[id_].shape
    }
    excused = readers(marts_of(session), unbuilt)
    excused |= {id_ for id_, each in before.items() if each.error}
    for id_, each in after.items():
        if each.error and id_ not in excused:
            raise SetupError(f"{each.node.original_file_path} would fail: {each.error}")


def effects(old: Session, new: Session, before: Trial, after: Trial) -> str:
    """What the runner that has the lease will do about the edit."""
    was, now, marts = old.plan["types"], new.plan["types"], marts_of(new)
    edited = {name for name in now.keys() & was if now[name]["checksum"] != was[name]["checksum"]}
    rebuilt = {
        id_
        for id_ in after.keys() & before.keys() & marts.keys()
        if after[id_].sql != before[id_].sql
    }
    rebuilt |= (after.keys() & marts) - marts_of(old).keys()
    rebuilt |= readers(marts, rebuilt)
    left = {node.name for id_, node in marts_of(old).items() if id_ not in marts}

    def sentences() -> Iterator[str]:
        for words, names in (
            ("It loads {}.", now.keys() - was),
            ("It backfills {} from MES, and the marts follow.", edited),
            ("It rebuilds {} over all history.", {marts[id_].name for id_ in rebuilt}),
            ("It no longer updates {}, and drops no table.", was.keys() - now | left),
        ):
            if names:
                yield words.format(", ".join(sorted(names)))

    return " ".join(sentences()) or "It applies from the next build."


def _compile(session: Session, models: list[Tried]) -> None:
    """dbt stops at the first model that fails, so the halves are then compiled apart."""
    if not models:
        return
    command = ["compile", "--select", *(".".join(each.node.fqn) for each in models)]
    command += ["--indirect-selection", "empty", "--no-populate-cache", "--threads", "1"]
    call = session.dbt.run_models(command, {})
    if call.success:
        compiled = {run.node.unique_id: run.node.compiled_code for run in call.result.results}
        for each in models:
            each.sql = compiled.get(each.node.unique_id)
        return
    error = _unless_outage(brief(call.exception))
    if len(models) == 1:
        models[0].error = error
    else:
        _compile(session, models[: len(models) // 2])
        _compile(session, models[len(models) // 2 :])


def _unless_outage(error: str) -> str:
    if is_outage(error):
        raise CuratorError(error)
    return error
