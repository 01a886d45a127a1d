"""Lists and decides the rows that have left MES and are in doubt: see macros/tools/deletes."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from mes_curator.base.errors import CuratorError
from mes_curator.base.messages import is_lock_timeout
from mes_curator.core.store.session import Session
from mes_curator.ops.control.record import record
from mes_curator.ops.control.timetable import ask_for_a_try


@dataclass(frozen=True)
class Decision:
    """The arguments of the macros, which explain them."""

    name: str
    decision: str | None
    pattern: str | None


def list_deletes(session: Session, chosen: Sequence[str]) -> list[dict[str, Any]]:
    """With no type chosen, only those that have rows in doubt."""
    status = session.state.tables["staging_write_status"]
    advice = {
        row["staging_type_id"]: row.get("held_deletes")
        for row in session.state.read(status.select())
    }
    names = list(chosen or session.plan["types"])
    listed = session.dbt.ask("list_deletes", names=names, with_decisions=bool(chosen))
    seen = {each["type"] for each in listed}
    if unseen := [name for name in names if advice.get(name) and name not in seen]:
        raise CuratorError(
            f"Rows of {', '.join(unseen)} are held, but the curated table or its _departures table "
            "is missing, or this login may not see it."
        )
    return [each for each in listed if chosen or each["rows"]]


def preview(session: Session, decision: Decision) -> dict[str, Any]:
    shown: dict[str, Any] = session.dbt.ask("preview_decision", **asdict(decision))
    return shown


def decide(session: Session, decision: Decision, shown: dict[str, Any]) -> int:
    """Decide the rows of the preview `shown`, and no others. Return how many are still held."""
    try:
        done = session.dbt.ask(
            "decide_deletes", **asdict(decision), rows=shown["rows"], through=shown["through"]
        )
    except CuratorError as error:
        if not is_lock_timeout(str(error)):
            raise
        raise CuratorError(
            f"Nothing was decided: a build or another session has locked {decision.name}. "
            f"Run the command again. The database said: {error}"
        ) from error
    if done is None:
        raise CuratorError(
            "Nothing was decided: some of those rows have come back to MES, or have been decided, "
            "since they were shown. Run the command again."
        )
    details = {
        "verdict": decision.decision or "undone",
        "contexts": list(dict.fromkeys(group["context"] for group in shown["groups"])),
        **{name: shown[name] for name in ("rows", "start_counting", "stop_counting")},
    }
    # The brake has failed a build, and the type may be backing off.
    ask_for_a_try(session.state, decision.name)
    record(session.state, "deletes", decision.name, details)
    return int(done["still_held"])
