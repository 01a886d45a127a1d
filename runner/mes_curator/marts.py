"""Builds whatever is under models/marts, at the end of a cycle."""

import time
from typing import Any

from mes_curator.messages import brief
from mes_curator.results import MartsResult, TypeResult
from mes_curator.session import Session


class Marts:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._models = [
            node
            for node in session.dbt.manifest.nodes.values()
            if node.resource_type == "model" and node.fqn[1] == "marts"
        ]

    def build(self, types: list[TypeResult], request: dict[str, Any]) -> MartsResult | None:
        """`types` is what this cycle has curated. None when the project has no marts."""
        if not self._models:
            return None
        started = time.monotonic()
        command = ["build", "--select", "path:models/marts", "--indirect-selection", "empty"]
        call = self._session.dbt.invoke(command, request)
        runs = getattr(call.result, "results", [])
        errors = [f"{run.node.name}: {brief(run.message)}" for run in runs if run.status == "error"]
        return MartsResult(
            status="built" if call.success else "failed",
            built=tuple(run.node.name for run in runs if run.status == "success"),
            failed=tuple(run.node.name for run in runs if run.status != "success"),
            error=None if call.success else " ".join(errors) or brief(call.exception),
            seconds=round(time.monotonic() - started, 3),
        )
