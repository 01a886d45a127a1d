"""How current the curated tables are, as JSON for monitors."""

from contextlib import closing
from datetime import datetime, timedelta
from typing import Any

from mes_curator.errors import CuratorError
from mes_curator.lease import read_holder
from mes_curator.redo import RedoSettings, open_redo
from mes_curator.schedule import TypeState, in_order
from mes_curator.session import Session

# How far past its frequency a type may lag, and for how long a failed mart or drain is shown.
GRACE = timedelta(minutes=10)


def read_status(session: Session) -> dict[str, Any]:
    state = session.state
    holder = read_holder(
        session.engine, state.tables["staging_curator_status"], session.plan["sql"]["lease_age"]
    )
    states, now = in_order(state.types()), state.now()
    types = [type_status(type_, now) for type_ in states]
    return {
        "ok": not any(each["problem"] for each in types),
        "now_utc": now,
        "holder": holder.host,
        "holder_age_seconds": holder.age_seconds,
        "types": types,
        "marts_error": recent_error(session, "marts", now),
        "redo": _redo_status(session, now),
    }


def type_status(type_: TypeState, now: datetime) -> dict[str, Any]:
    lag = None if type_.polled_at is None else max(now - type_.polled_at, timedelta())
    problem = None
    if type_.is_enabled and type_.last_status == "failed":
        problem = "failed"
    elif type_.is_enabled and lag and lag > timedelta(minutes=type_.frequency_minutes) + GRACE:
        problem = "late"
    return {
        "type": type_.name,
        "problem": problem,
        "is_enabled": type_.is_enabled,
        "curate_frequency": type_.frequency_minutes,
        "last_mes_polled_at_utc": type_.polled_at,
        "lag_seconds": None if lag is None else round(lag.total_seconds(), 1),
        "status": type_.last_status,
        "finished_at_utc": type_.last_finished_at,
        "upserted": type_.last_upserted,
        "deleted": type_.last_deleted,
        "failures": type_.failures,
        "error": type_.last_error,
    }


def _redo_status(session: Session, now: datetime) -> dict[str, Any] | None:
    """None when redo is off in this shell, and the service has reported no error."""
    error, backlog = recent_error(session, "redo", now), None
    failures = session.state.tables["staging_redo_failure"]
    redo = open_redo(failures, session.engine, RedoSettings())
    if redo:
        with closing(redo):
            try:
                backlog = redo.backlog()
            except CuratorError as problem:
                error = str(problem)
    return {"backlog": backlog, "error": error} if redo or error else None


def recent_error(session: Session, step: str, now: datetime) -> str | None:
    log = session.state.tables["staging_run_log"]
    recent = log.select().where(log.c.step == step, log.c.finished_at_utc > now - GRACE)
    rows = session.state.read(recent.order_by(log.c.finished_at_utc.desc()).limit(1))
    return rows[0]["error"] if rows else None
