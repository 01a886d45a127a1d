import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import click

from mes_curator.base.errors import SetupError
from mes_curator.base.garbage import importing
from mes_curator.base.printing import duration, printable, table
from mes_curator.commands import options
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.service.results import how_far
from mes_curator.core.store.session import open_session
from mes_curator.ops.checks.no_mes import read_site_status
from mes_curator.ops.checks.runners import refusal_message
from mes_curator.ops.checks.status import read_status
from mes_curator.redo.no_mes.site import open_site


@click.command()
@click.option("--strict", is_flag=True, help="The full check, for a monitor.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON, for a monitor.")
@options.project_options
def status(project: ProjectOptions, strict: bool, as_json: bool) -> None:
    """Show the holder, and each type's lag and last result.

    Exits 1 if a type's last run failed, or it lags 10 minutes past its frequency, or the runners
    have had different projects for 10 minutes.

    With --strict it also exits 1 if an edit was refused, an enabled type is not wholly loaded, the
    marts or redo are failing, redo rows are set aside, deletes are held, MES has reused a purged
    row's key in the last 24 hours, or no event type has a stamp from the last quiet_hours.
    """
    found = _read(project, strict)
    if as_json:
        click.echo(json.dumps(found, default=lambda time: time.isoformat(timespec="seconds")))
    else:
        click.echo("\n".join(_lines(found)).rstrip())
    sys.exit(0 if found["ok"] else 1)


def _read(project: ProjectOptions, strict: bool) -> dict[str, Any]:
    with ExitStack() as stack:
        with importing():
            site = stack.enter_context(open_site(project))
        if site:
            return read_site_status(stack.enter_context(site.as_found()), strict)
        try:
            session = stack.enter_context(open_session(project, create_state=False))
        except SetupError as error:
            from mes_curator.ops.checks.broken_project import status_despite

            return status_despite(error, project)
        return read_status(session, strict)


def _lines(found: dict[str, Any]) -> Iterator[str]:
    if "no_mes" in found:
        yield printable(f"This site has no MES. Redo's state is in {found['no_mes']['state']}.")
    age = found["holder_age_seconds"]
    renewed = "never renewed" if age is None else f"renewed {duration(age)} ago"
    holder = found["holder"]
    yield f"Holder: {printable(holder)}, {renewed}." if holder else "No runner holds the lease."
    for each in found["runners"]:
        since = f"{each['since_utc']:%Y-%m-%d %H:%M} UTC"
        yield printable(f"Runner {each['host']} has project {each['project']}, since {since}.")
    yield ""
    header = ("type", "every", "lag", "last result", "upserted", "deleted", "audited", "")
    if found["types"]:
        yield table(header, map(_row, found["types"]))
        yield ""
    if absent := found.get("absent"):
        yield f"Not found in MES so far, and not needed: {', '.join(absent)}."
    checks = {reason["check"] for reason in found["reasons"]}
    for each in found["types"]:
        if each["loading"] and "loading" not in checks:
            yield f"{each['type']} is loading: {how_far(each['loading'])}."
    if found["marts_error"] and "marts_failing" not in checks:
        yield printable(f"The marts failed in the last 10 minutes: {found['marts_error']}")
        yield "They may have been built since. `status --strict` fails only if they have not."
    if "project_refused" not in checks:
        yield from (printable(refusal_message(x)) for x in found["runners"] if x["refusal"])
    for lake in found["lakes"]:
        seconds = lake["lag_seconds"]
        lag = "not whole yet" if seconds is None else f"lag {duration(seconds)}"
        yield printable(f"Lake {lake['uri']}: {lag}. {lake['error'] or ''}".rstrip())
    redo = found["redo"] or {"backlog": None, "error": None}
    if redo["backlog"] is not None:
        yield f"Redo backlog: {redo['backlog']:,}."
    messages = [reason["message"] for reason in found["reasons"]]
    if redo["error"] and not any(redo["error"] in message for message in messages):
        yield printable(f"Redo failed: {redo['error']}")
    yield from map(printable, messages)


def _row(type_: dict[str, Any]) -> tuple[object, ...]:
    minutes, lag = type_["curate_frequency"], type_["lag_seconds"]
    loading, waited = type_["loading"], "never run" if lag is None else duration(lag)
    return (
        type_["type"],
        "disabled" if not type_["is_enabled"] else f"{minutes} min" if minutes else "cycle",
        f"loading, {loading['rows'] / max(loading['total'], 1):.0%}" if loading else waited,
        type_["status"] or "-",
        type_["upserted"],
        type_["deleted"],
        _audit(type_),
        (type_["problem"] or "").upper(),
    )


def _audit(type_: dict[str, Any]) -> str:
    age, found = type_["audit_age_seconds"], type_["audit_found"]
    parts = (
        "never" if age is None else f"{duration(age)} ago",
        found and f"{found:,} mended",
        type_["auditing"] and f"{type_['auditing']} under way",
    )
    return ", ".join(filter(None, parts))
