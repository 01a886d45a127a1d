"""What the commands that steer a running service share: their options, record and answer."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click

from mes_curator.base.errors import SetupError
from mes_curator.base.printing import printable
from mes_curator.core.store.state import State
from mes_curator.ops.control.change import Change
from mes_curator.ops.control.record import record

json_option = click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
types_argument = click.argument("types", nargs=-1, metavar="TYPE...")


def need_types_or_all(types: Sequence[str], is_all: bool) -> None:
    if bool(types) == is_all:
        raise SetupError("Name the types, or give --all. `curator schedule` lists them.")


def carry_out(state: State, changes: Iterable[Change], as_json: bool) -> None:
    """Record each change as it is made, so that a later failure hides none."""
    command, done = str(click.get_current_context().command.name), []
    for change in changes:
        who_and_when = record(state, command, change.subject, change.details)
        done.append(
            {"subject": change.subject, "message": change.message, **change.details, **who_and_when}
        )
        if not as_json:
            click.echo(printable(change.message))
    if as_json:
        print_json({"command": command, "changes": done})


def is_confirmed() -> bool:
    """Not click.confirm(), which writes to standard output, where JSON may be."""
    click.echo("Go on? [y/N] ", nl=False, err=True)
    return bool(sys.stdin) and sys.stdin.readline().strip().lower() in ("y", "yes")


def print_json(answer: dict[str, Any]) -> None:
    click.echo(json.dumps(answer, default=lambda time: time.isoformat(timespec="seconds")))
