"""How a page shows utilization events."""

from collections.abc import Mapping
from typing import Any

MOST_SPANS = 20_000
KINDS = {
    "Running": "#7cc4a0",
    "Failure": "#c62f3e",
    "Set-up": "#3f76c9",
    "Other downtime": "#f0a830",
    "Outside OEE": "#d9dee5",
}


def event_kind(event: Mapping[Any, Any]) -> str:
    if not event["is_downtime"]:
        return "Running" if event["is_runtime"] else "Outside OEE"
    return "Failure" if event["is_failure"] else "Set-up" if event["is_setup"] else "Other downtime"


def reason_name(row: Mapping[Any, Any]) -> str:
    unnamed = "No reason given" if row["reas_cd"] is None else f"Reason {row['reas_cd']}"
    return (row["reas_desc"] or "").strip() or unnamed
