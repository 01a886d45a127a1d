import json
import sys
from collections.abc import Iterator
from typing import Any

import click

from mes_curator.checks.history import TIMES, read_history
from mes_curator.commands import options
from mes_curator.errors import SetupError
from mes_curator.output.printing import printable
from mes_curator.project import ProjectOptions
from mes_curator.store.session import open_session

DEPARTURES = {
    "deleted": "It was deleted",
    "purged": "It was purged",
    "missing": "It was found missing from MES, with no log entry,",
    "held": "It left MES, and is held for an operator to decide,",
}


@click.command()
@click.argument("type_name", metavar="TYPE")
@click.argument("key", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
@options.project_options
def history(project: ProjectOptions, type_name: str, key: tuple[str, ...], as_json: bool) -> None:
    """Show each version of one row, oldest first, and what changed in it.

    Give one KEY for each column of the type's unique_key, and -- before one that starts with a
    minus. Exits 1 if no curated row has had that key.
    """
    with open_session(project, create_state=False) as session:
        name, *others = session.chosen_types([type_name])
        if others:
            raise SetupError("Give one type.")
        found = read_history(session, name, key)
    click.echo(json.dumps(found) if as_json else "\n".join(map(printable, _lines(found))))
    sys.exit(0 if found["versions"] else 1)


def _lines(found: dict[str, Any]) -> Iterator[str]:
    versions = found["versions"]
    key = ", ".join(f"{name} {_shown(value)}" for name, value in found["key"].items())
    if not versions:
        yield f"No curated row of {found['type']} has had {key}."
        return
    yield f"{found['type']}, {key}. Times are in UTC."
    for n, version in enumerate(versions):
        is_current = version["replaced_at_utc"] is None
        until = "and current" if is_current else f"until {_time(version['replaced_at_utc'])}"
        yield ""
        yield f"Version {n + 1}, from {_time(version['curated_at_utc'])} {until}"
        if n == 0:
            values = {name: value for name, value in version.items() if name not in TIMES}
            yield from (f"  {name}: {_shown(v)}" for name, v in values.items() if v is not None)
        for name in found["changes"][n]:
            yield f"  {name}: {_shown(versions[n - 1][name])} -> {_shown(version[name])}"
    if found["departures"]:
        yield ""
    yield from map(_departure, found["departures"])
    if not found["has_versions"]:
        yield ""
        yield "This type has no table of versions yet, or this login may not see it."


def _departure(record: dict[str, Any]) -> str:
    line = f"{DEPARTURES[record['departure']]} at {_time(record['departed_at_utc'])}"
    if record["delete_context"] and not record["delete_context"].startswith("curator: "):
        line += f", with the context {_shown(record['delete_context'])}"
    if ended := record["ended_at_utc"]:
        line += f". At {_time(ended)} its key was back, or this was corrected"
    return f"{line}."


def _time(text: str | None) -> str:
    return text[:19].replace("T", " ") if text else "an unknown time"


def _shown(value: Any) -> str:
    """Text has quotes, so that a space at its end shows."""
    return json.dumps(value, ensure_ascii=False)
