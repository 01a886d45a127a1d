"""Finds a moment at which production's marts have read all that is in its curated tables.

At any other, what they have yet to read would pass for an effect of the edit.
"""

import logging
import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from mes_curator.core.dbt.workbench import Workbench

log = logging.getLogger(__name__)

WAIT_SECONDS, POLL_SECONDS = 90, 0.5
VIEWS = ("view", "mart_view")


@dataclass(frozen=True)
class Moment:
    # Of each mart, by the kind of record that production has of it.
    signatures: dict[str, dict[str, str | None]]
    written: dict[str, datetime]
    behind: list[str]


def begin_snapshot(bench: Workbench, marts: list[str], wait_seconds: float) -> Moment:
    """Waits only for a runner that can catch up. The snapshot is left open."""
    deadline, is_said = time.monotonic() + wait_seconds, False
    while True:
        bench.call("plan_begin_snapshot")
        rows = bench.call("plan_progress")
        moment = _moment(bench.nodes, marts, rows)
        is_served = any(kind == "lease" for _, kind, *_ in rows)
        if not moment.behind or not is_served or time.monotonic() >= deadline:
            return moment
        bench.call("plan_end_snapshot")
        if not is_said:
            log.info("Waiting for production to build %s.", ", ".join(moment.behind))
        is_said = True
        time.sleep(POLL_SECONDS)


def _moment(nodes: dict[str, Any], marts: list[str], rows: list[Any]) -> Moment:
    signatures: dict[str, dict[str, str | None]] = defaultdict(dict)
    written: dict[str, datetime] = {}
    unread = set()
    for name, kind, signature, at, is_behind in rows:
        signatures[name][kind] = signature
        if at and kind != "lease":
            written[name] = max(at, written.get(name, at))
        if is_behind:
            unread.add(name)

    def is_behind_untracked(node: Any) -> bool:
        """Only a `mart` records what it has read, and only of types and other such marts."""
        kinds = {nodes[id_].config.materialized for id_ in inputs(nodes, node)}
        if node.config.materialized == "mart" and not kinds & {*VIEWS, "table", "ephemeral"}:
            return False
        built = written.get(node.name)
        sources = (each for each in ancestors(nodes, node) if each.config.materialized not in VIEWS)
        return bool(built and any(written.get(each.name, built) > built for each in sources))

    tables = [nodes[id_] for id_ in marts if nodes[id_].config.materialized not in VIEWS]
    behind = [node.name for node in tables if node.name in unread or is_behind_untracked(node)]
    return Moment(signatures, written, behind)


def inputs(nodes: dict[str, Any], node: Any) -> list[str]:
    return [id_ for id_ in node.depends_on_nodes if id_ in nodes]


def ancestors(nodes: dict[str, Any], node: Any) -> list[Any]:
    found = inputs(nodes, node)
    # The loop goes on to the ids that it appends.
    for id_ in found:
        found.extend(each for each in inputs(nodes, nodes[id_]) if each not in found)
    return [nodes[id_] for id_ in found]
