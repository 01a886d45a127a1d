"""The health as Prometheus's gauges. A figure that is unknown has no sample, and never a 0."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from mes_curator.apps.serve.health import Health
from mes_curator.ops.checks.strict import Reason

# name: (labels, help)
GAUGES = {
    "status_known": ((), "1 if the copy's status was read in the last 45 seconds."),
    "healthy": ((), "1 if `curator status --strict` would pass."),
    "check_failing": (("check",), "1 for each check of `status --strict` that fails."),
    "lease_held": ((), "1 if a runner is named in the lease."),
    "lease_holder": (("host",), "1 for the runner that is named in the lease."),
    "lease_age_seconds": ((), "Time since the lease was last renewed."),
    "runner_project": (("host", "project"), "1 for the project that each runner has."),
    "type_enabled": (("type",), "1 if the type is enabled."),
    "type_frequency_seconds": (("type",), "Time between the type's polls. 0 is every cycle."),
    "type_lag_seconds": (("type",), "Time since MES was last polled for the type."),
    "type_late": (("type",), "1 if an enabled type lags 10 minutes past its frequency."),
    "type_failures": (("type",), "The type's failed builds in a row."),
    "type_rows": (("type", "change"), "Rows that the type's last result upserted or deleted."),
    "type_rows_last_hour": (("type", "change"), "Rows upserted or deleted in the last hour."),
    "type_loaded_ratio": (("type",), "How far a load in batches has come, while it lasts."),
    "type_audit_age_seconds": (("type",), "Time since its last whole audit began."),
    "type_audit_found_rows": (("type",), "Rows that its last whole audit mended."),
    "marts_failing": ((), "1 if the last build of the marts failed."),
    "mart_lag_seconds": (("mart",), "Time since its last build while it has unread rows, else 0."),
    "redo_backlog": ((), "Rows in Senzing's redo queue."),
    "redo_failing": ((), "1 if the drain, or a row of the queue, keeps failing."),
    "redo_failed_rows": (("state",), "Redo rows that are `failing` or `set_aside`."),
    "lake_lag_seconds": (("lake",), "How far the lake is behind MES, once it is whole."),
    "lake_whole": (("lake",), "1 once every table has been published to the lake."),
    "lake_failing": (("lake",), "1 if the last try did not bring the lake forward."),
}
CHANGES = ("upserted", "deleted")

# A gauge, the values of its labels, and its value.
Sample = tuple[str, Sequence[str], float | None]


def exposition(health: Health | None, reasons: Sequence[Reason]) -> bytes:
    checks = {reason["check"] for reason in reasons}
    samples: list[Sample] = [("status_known", (), bool(health)), ("healthy", (), not reasons)]
    samples += [("check_failing", [check], 1) for check in sorted(checks)]
    if health:
        samples += [*_service(health, checks), *_types(health), *_lakes(health.status["lakes"])]
    registry, gauges = CollectorRegistry(), {}
    for name, values, value in samples:
        if value is not None:
            labels, text = GAUGES[name]
            if name not in gauges:
                gauges[name] = Gauge(name, text, labels, "mes_curator", registry=registry)
            (gauges[name].labels(*values) if labels else gauges[name]).set(value)
    return generate_latest(registry)


def _service(health: Health, checks: set[str]) -> Iterator[Sample]:
    status = health.status
    yield "lease_held", (), bool(status["holder"])
    yield "lease_holder", [status["holder"]], 1 if status["holder"] else None
    yield "lease_age_seconds", (), status["holder_age_seconds"]
    yield from (("runner_project", [x["host"], x["project"]], 1) for x in status["runners"])
    yield "marts_failing", (), "marts_failing" in checks
    now: datetime = status["now_utc"]
    for name, mart in health.marts.items():
        lag = max((now - mart.built_at).total_seconds(), 0) if mart.is_behind else 0
        yield "mart_lag_seconds", [name], lag
    yield "redo_backlog", (), (status["redo"] or {}).get("backlog")
    yield "redo_failing", (), "redo_failing" in checks
    yield from (("redo_failed_rows", [state], rows) for state, rows in health.redo_rows.items())


def _types(health: Health) -> Iterator[Sample]:
    for each in health.status["types"]:
        name, loading = each["type"], each["loading"]
        yield "type_enabled", [name], each["is_enabled"]
        yield "type_frequency_seconds", [name], each["curate_frequency"] * 60
        yield "type_lag_seconds", [name], each["lag_seconds"]
        yield "type_late", [name], each["problem"] == "late"
        yield "type_failures", [name], each["failures"]
        yield "type_audit_age_seconds", [name], each["audit_age_seconds"]
        yield "type_audit_found_rows", [name], each["audit_found"]
        for change in CHANGES:
            yield "type_rows", [name, change], each[change]
            recent = health.recent_rows.get(name, {}).get(change) or 0
            yield "type_rows_last_hour", [name, change], recent
        if loading:
            yield "type_loaded_ratio", [name], loading["rows"] / max(loading["total"], 1)


def _lakes(lakes: Iterable[Mapping[str, Any]]) -> Iterator[Sample]:
    for lake in lakes:
        yield "lake_lag_seconds", [lake["uri"]], lake["lag_seconds"]
        yield "lake_whole", [lake["uri"]], lake["lag_seconds"] is not None
        yield "lake_failing", [lake["uri"]], bool(lake["error"])
