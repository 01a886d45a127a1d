from typing import Any

import click

from mes_curator.base.errors import SetupError
from mes_curator.base.printing import table
from mes_curator.commands import options, steering
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store.session import open_session
from mes_curator.ops.control import timetable


@click.command()
@click.argument("types", nargs=-1, metavar="[TYPE]...")
@click.option(
    "--every",
    "curate_frequency",
    type=click.IntRange(0, 10**9),
    metavar="MINUTES",
    help="The time between polls. 0 is every cycle.",
)
@click.option(
    "--order",
    "processing_order",
    type=click.IntRange(-(10**9), 10**9),
    metavar="N",
    help="Within its kind, a lower number goes first.",
)
@click.option(
    "--kind",
    type=click.Choice(["reference", "event"], case_sensitive=False),
    help="Reference types go before event types.",
)
@steering.json_option
@options.project_options
def schedule(
    project: ProjectOptions, types: tuple[str, ...], kind: str | None, as_json: bool, **given: Any
) -> None:
    """List how often and in what order types are copied, or change that."""
    given["is_reference_type"] = kind and kind == "reference"
    values = {name: value for name, value in given.items() if value is not None}
    if values and not types:
        raise SetupError("Name the type to change, as in `curator schedule item --every 60`.")
    with open_session(project, create_state=bool(values)) as session:
        if values:
            changes = timetable.reschedule(session.state, timetable.chosen(session, types), values)
            steering.carry_out(session.state, changes, as_json)
            return
        found = session.with_state_as_found()
        listed = timetable.listing(found.state, timetable.chosen(found, types))
    if as_json:
        steering.print_json({"types": listed})
    else:
        click.echo(table(("type", "kind", "order", "every", "", "last change"), map(_row, listed)))


def _row(type_: dict[str, Any]) -> tuple[object, ...]:
    minutes, last = type_["curate_frequency"], type_["last_change"]
    return (
        type_["type"],
        "reference" if type_["is_reference_type"] else "event",
        type_["processing_order"],
        f"{minutes} min" if minutes else "cycle",
        "" if type_["is_enabled"] else "paused",
        "{command} by {done_by}, {done_at_utc:%Y-%m-%d %H:%M} UTC".format(**last) if last else "",
    )
