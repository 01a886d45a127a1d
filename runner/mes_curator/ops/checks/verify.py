"""Compares curated rows with MES, in the database: see macros/tools/verify."""

from collections.abc import Sequence
from typing import Any

from mes_curator.core import schedule
from mes_curator.core.dbt.protocol import Request
from mes_curator.core.service.builds import Builder
from mes_curator.core.service.results import TypeResult
from mes_curator.core.store.session import Session


def verify_types(session: Session, select: Sequence[str], repair: bool) -> list[TypeResult]:
    """A repair locks each type as a cycle does, so neither needs the lease."""
    types = schedule.in_order(
        type_
        for type_ in session.state.types()
        if (type_.name in select if select else type_.is_enabled)
    )
    builder, request = Builder(session), Request(verify="repair" if repair else "report")
    # A report writes nothing, so it needs no order, and small types can pass a large one.
    groups = schedule.groups(types) if repair or not types else [types]
    return [
        result
        for group in groups
        for result in builder.build([type_.name for type_ in group], request)
    ]


def verdict(
    result: TypeResult, repair: bool, is_accepted: bool, last_cycle_error: str | None = None
) -> dict[str, Any]:
    drift = result.details.get("drift", {})
    found = {kind for kind, each in drift.items() if each["rows"]}
    missing_columns = result.details.get("missing_columns", [])
    if result.error:
        status = "failed"
    elif result.loading:
        status = "loading"
    elif not drift:
        status = "loaded" if repair else "not_curated"
    elif not found and not missing_columns:
        status = "ok"
    else:
        is_left = "held" in found or ("unlogged" in found and not is_accepted)
        status = "repaired" if repair and not is_left else "drift"
    pending = result.details.get("pending", 0)
    return {
        "type": result.name,
        "status": status,
        **drift,
        "missing_columns": missing_columns,
        "pending": pending,
        "pending_deletes": result.details.get("pending_deletes", {"rows": 0, "sample": []}),
        "is_braked": result.details.get("is_braked", False),
        "loading": result.loading,
        "error": result.error,
        "last_cycle_error": last_cycle_error,
    }
