"""Tells the copy from a restore of it on another server, which has the same names and copy_id."""

import socket
from typing import Any

from mes_curator.apps.publish.changes import digest
from mes_curator.base.errors import SetupError
from mes_curator.core.store.database import fetch
from mes_curator.core.store.session import Session

# Marks of the plant's row. A server shares the first with its replicas, and the second with none.
SERVER, ADDRESS = "server", "address"


def server_marks(session: Session) -> dict[str, int]:
    if not (query := session.plan["sql"].get("server")):
        raise SetupError("This project's macros cannot publish yet. Run `curator upgrade`.")
    found: list[Any] = fetch(session.engine, query)
    server, address = found[0]
    return {SERVER: digest(server), ADDRESS: digest(address or socket.gethostname())}


def is_same_server(
    found: dict[str, int | None], own: dict[str, int], knows_last_pass: bool
) -> bool:
    """A replica that has taken over knows of the lake's last pass. A clone that is older does not.

    A lake that an earlier release wrote has no marks, and takes the first server that comes.
    """
    return found[SERVER] is None or (
        found[SERVER] == own[SERVER] and (found[ADDRESS] == own[ADDRESS] or knows_last_pass)
    )
