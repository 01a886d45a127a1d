import json
import sys
from collections.abc import Iterator
from typing import Any

import click

from mes_curator.commands import options
from mes_curator.commands.printing import duration, printable, table
from mes_curator.project import ProjectOptions


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON, for a monitor.")
@options.project_options
def status(project: ProjectOptions, as_json: bool) -> None:
    """Show the holder, and each type's lag and last result.

    Exits 1 if a type's last run failed, or it lags 10 minutes past its frequency.
    """
    from mes_curator.session import open_session
    from mes_curator.status import read_status

    with open_session(project) as session:
        found = read_status(session)
    if as_json:
        click.echo(json.dumps(found, default=lambda time: time.isoformat(timespec="seconds")))
    else:
        click.echo("\n".join(_lines(found)).rstrip())
    sys.exit(0 if found["ok"] else 1)


def _lines(found: dict[str, Any]) -> Iterator[str]:
    age = found["holder_age_seconds"]
    renewed = "never renewed" if age is None else f"renewed {duration(age)} ago"
    holder = found["holder"]
    yield f"Holder: {printable(holder)}, {renewed}." if holder else "No runner holds the lease."
    yield ""
    header = ("type", "every", "lag", "last result", "upserted", "deleted", "")
    yield table(header, map(_row, found["types"]))
    yield ""
    for each in found["types"]:
        if each["problem"] == "failed":
            yield printable(f"{each['type']} failed: {each['error']}")
    if any(each["problem"] == "late" for each in found["types"]):
        yield "A late type has not been polled in time. Check that a runner is up, and its log."
    if found["marts_error"]:
        yield printable(f"The marts failed in the last 10 minutes: {found['marts_error']}")
    redo = found["redo"] or {"backlog": None, "error": None}
    if redo["backlog"] is not None:
        yield f"Redo backlog: {redo['backlog']:,}."
    yield printable(f"Redo failed: {redo['error']}") if redo["error"] else ""


def _row(type_: dict[str, Any]) -> tuple[object, ...]:
    minutes, lag = type_["curate_frequency"], type_["lag_seconds"]
    return (
        type_["type"],
        "disabled" if not type_["is_enabled"] else f"{minutes} min" if minutes else "cycle",
        "never run" if lag is None else duration(lag),
        type_["status"] or "-",
        type_["upserted"],
        type_["deleted"],
        (type_["problem"] or "").upper(),
    )
