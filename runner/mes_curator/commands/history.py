import json
import sys
from collections.abc import Iterator
from typing import Any

import click

from mes_curator.base.errors import SetupError
from mes_curator.base.printing import printable
from mes_curator.commands import options
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store.session import open_session
from mes_curator.ops.checks.history import TIMES, read_history


@click.command()
@click.argument("type_name", metavar="TYPE")
@click.argument("key", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
@options.project_options
def history(project: ProjectOptions, type_name: str, key: tuple[str, ...], as_json: bool) -> None:
    """Show each life of one key: its versions, and why it left MES.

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
    for life in found["lives"]:
        yield ""
        yield from _verdict(life)
        for n in life["versions"]:
            yield ""
            yield from _version(found, n, is_first=n == life["versions"][0])
    if earlier := [each for each in found["departures"] if _is_past(each)]:
        yield ""
        yield from map(_past_verdict, earlier)
    if not found["has_versions"]:
        yield ""
        yield "This type has no table of versions yet, or this login may not see it."


def _verdict(life: dict[str, Any]) -> Iterator[str]:
    counts = "It counts" if life["counts"] else "It does not count"
    yield f"Life {life['life']}: {life['verdict']}, since {life['rule']}. {counts} in the marts."
    if life["departed_at_utc"]:
        yield f"It left MES {_left(life)}."
    if life["successor_key"]:
        yield f"Its new key is {life['successor_key']}."


def _version(found: dict[str, Any], n: int, is_first: bool) -> Iterator[str]:
    version, before = found["versions"][n], found["versions"][n - 1]
    is_current = version["replaced_at_utc"] is None
    until = "and current" if is_current else f"until {_time(version['replaced_at_utc'])}"
    yield f"Version {n + 1}, from {_time(version['curated_at_utc'])} {until}"
    if is_first:
        values = {name: value for name, value in version.items() if name not in TIMES}
        yield from (f"  {name}: {_shown(v)}" for name, v in values.items() if v is not None)
    else:
        for name in found["changes"][n]:
            yield f"  {name}: {_shown(before[name])} -> {_shown(version[name])}"


def _is_past(record: dict[str, Any]) -> bool:
    has_returned = record["ended_at_utc"] and not record["displaced_at_utc"]
    return bool(record["corrected_at_utc"] or has_returned)


def _past_verdict(record: dict[str, Any]) -> str:
    corrected = record["corrected_at_utc"]
    then = "that was corrected" if corrected else "it was back"
    return (
        f"Earlier, it was recorded as {record['departure']}, having left MES {_left(record)}. "
        f"At {_time(corrected or record['ended_at_utc'])} {then}."
    )


def _left(record: dict[str, Any]) -> str:
    time, context = _time(record["departed_at_utc"]), record["delete_context"]
    if context and context.startswith("curator: "):
        return f"by {time}, with no log entry"
    return f"at {time}, with the context {_shown(context)}" if context else f"at {time}"


def _time(text: str | None) -> str:
    return text[:19].replace("T", " ") if text else "an unknown time"


def _shown(value: Any) -> str:
    """Text has quotes, so that a space at its end shows."""
    return json.dumps(value, ensure_ascii=False)
