"""Keeps who gave which command, and when, in staging_operator_log."""

import getpass
import json
import os
import socket
from collections.abc import Mapping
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


def record(state: State, command: str, subject: str, details: Mapping[str, Any]) -> None:
    insert = state.tables["staging_operator_log"].insert()
    state.execute(
        insert.values(
            done_at_utc=state.utc_now,
            done_by=operator(),
            command=command,
            subject=subject,
            details=json.dumps(dict(details), default=str, ensure_ascii=False),
        )
    )
