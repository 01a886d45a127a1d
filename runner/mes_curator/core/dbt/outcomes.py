"""Reads what the curator's materializations report through dbt's results."""

import json
from typing import Any, cast

from mes_curator.core.dbt.protocol import MartOutcome, TypeOutcome, check_fields


def type_outcome(run: Any) -> TypeOutcome:
    return cast(TypeOutcome, _reported(run, TypeOutcome))


def mart_outcome(run: Any) -> MartOutcome:
    """Empty for a mart that failed, or that has another materialization."""
    is_reported = run.status == "success" and run.node.config.materialized == "mart"
    return cast(MartOutcome, _reported(run, MartOutcome) if is_reported else {})


def _reported(run: Any, shape: Any) -> object:
    outcome = json.loads(run.adapter_response["code"])
    check_fields(outcome, shape)
    return outcome
