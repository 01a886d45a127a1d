"""What stands in for the macro runner_plan(). A test holds the two equal."""

import logging
from collections.abc import Mapping
from typing import Any, cast

from mes_curator.base.errors import SetupError
from mes_curator.core.dbt.protocol import Plan
from mes_curator.core.store.clock import DATABASE_NOW
from mes_curator.redo.no_mes import tables

log = logging.getLogger(__name__)

FORMAT_VERSION = 3
RUN_LOG_DAYS, MOST_RUN_LOG_DAYS = 30, 36500
LOCK_TIMEOUT_SECONDS = 20
_EPOCH_AGE = "extract(epoch from ({now} - service_last_ran_utc))"
# By SQLAlchemy's name of the database: the lease's age, and a session's settings.
_SQL = {
    "sqlite": (
        "((julianday({now}) - julianday(service_last_ran_utc)) * 86400)",
        "",
    ),
    "duckdb": (_EPOCH_AGE, "set timezone = 'UTC';"),
    "postgresql": (
        _EPOCH_AGE,
        f"set lock_timeout = {LOCK_TIMEOUT_SECONDS * 1000}; set timezone = 'UTC'; "
        "set datestyle = 'ISO';",
    ),
    "mssql": (
        "(datediff_big(millisecond, service_last_ran_utc, {now}) / 1000.0)",
        "set nocount on; set xact_abort on; set deadlock_priority low; "
        f"set lock_timeout {LOCK_TIMEOUT_SECONDS * 1000};",
    ),
}


def plan_for(dialect: str, schema: str, variables: Mapping[str, Any]) -> Plan:
    """Only the parts that the lease, the journal and the state tables read."""
    now, (age, session) = DATABASE_NOW[dialect], _SQL[dialect]
    plan = {
        "schema": schema,
        "state": tables.declared(),
        "format_version": FORMAT_VERSION,
        "settings": {"run_log_days": _run_log_days(variables.get("run_log_days"))},
        "sql": {"utc_now": now, "lease_age": f"abs({age.format(now=now)})", "session": session},
    }
    return cast(Plan, plan)


def warn_of_unread(variables: Mapping[str, Any]) -> None:
    if unread := sorted(variables.keys() - {"run_log_days"}):
        log.warning("A site with no MES does not read these vars: %s.", ", ".join(unread))


def _run_log_days(value: object) -> float:
    try:
        if 0 <= (days := float(str(RUN_LOG_DAYS if value is None else value))) <= MOST_RUN_LOG_DAYS:
            return days
    except ValueError:
        pass
    raise SetupError(
        f"The var run_log_days is '{value}', and has to be a number from 0 to {MOST_RUN_LOG_DAYS}."
    )
