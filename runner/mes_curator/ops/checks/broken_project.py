"""`curator status` in a folder whose project cannot be loaded, while a service runs on."""

import re
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.messages import CANNOT_CONNECT, brief
from mes_curator.core.dbt import client
from mes_curator.core.project.location import ProjectOptions, find_project, packaged_project
from mes_curator.core.store.session import connect
from mes_curator.ops.checks.runners import refusal_reasons
from mes_curator.ops.checks.status import read_status
from mes_curator.ops.checks.strict import reason


def status_despite(error: SetupError, options: ProjectOptions) -> dict[str, Any]:
    """Reads the state tables through the packaged project. With no runner there, raises `error`."""
    folder = (options.project_dir or find_project(None)).resolve()
    # A wrong password must not be sent twice.
    if folder == packaged_project() or CANNOT_CONNECT in str(error):
        raise error
    named = None
    with suppress(OSError):
        settings = (folder / "dbt_project.yml").read_text("utf-8-sig", "replace")
        named = re.search(r"""(?m)^profile:\s*['"]?([\w-]+)""", settings)
    packaged = replace(options, project_dir=packaged_project())
    try:
        with (
            closing(client.Dbt(packaged, profile=named[1] if named else None)) as dbt,
            connect(dbt, create_state=False) as session,
        ):
            found = read_status(session.with_state_as_found(may_create=False))
    except CuratorError:
        raise error from None
    if not found["runners"]:
        raise error
    unchecked = reason("unchecked", f"The types cannot be checked from here. {brief(error)}")
    reasons = [*refusal_reasons(found["runners"]), unchecked]
    return found | {"ok": False, "reasons": reasons, "types": []}
