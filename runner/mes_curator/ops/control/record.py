"""Keeps who gave which command, and when, in staging_operator_log."""

import getpass
import json
import os
import socket
from collections.abc import Mapping, Sequence
from typing import Any

from mes_curator.core.store.state import State

LONGEST_NAME = 255


def operator() -> str:
    """Under sudo, the person and not the service's account."""
    try:
        user = os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError, ImportError):
        # A container's user may have no name.
        user = "unknown"
    return f"{user}@{socket.gethostname()}"[:LONGEST_NAME]


def record(state: State, command: str, subject: str, details: Mapping[str, Any]) -> dict[str, Any]:
    """Return who and when."""
    done = {"done_by": operator(), "done_at_utc": state.now()}
    text = json.dumps(dict(details), default=str, ensure_ascii=False)
    insert = state.tables["staging_operator_log"].insert()
    state.execute(insert.values(command=command, subject=subject, details=text, **done))
    return done


def last_commands(state: State, commands: Sequence[str]) -> dict[str, dict[str, Any]]:
    """The latest of `commands` for each subject. An upgrade may have yet to add the table."""
    if (log := state.tables.get("staging_operator_log")) is None:
        return {}
    rows = state.read(log.select().where(log.c.command.in_(commands)).order_by(log.c.done_at_utc))
    return {r["subject"]: {n: r[n] for n in ("command", "done_by", "done_at_utc")} for r in rows}
