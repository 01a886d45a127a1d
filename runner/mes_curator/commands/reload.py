from datetime import UTC, datetime

import click

from mes_curator.commands import options, steering
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store.session import open_session
from mes_curator.ops.control import tables, timetable


def _utc(_context: click.Context, _option: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        time = datetime.fromisoformat(text.upper().strip().removesuffix("UTC").strip())
        time = time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, OverflowError) as error:
        raise click.BadParameter("give a time such as 2026-01-31 or '2026-01-31 06:00'.") from error
    # The engine reads everything from a mark in that year, and every database can store it.
    return max(time, datetime(1900, 1, 1))


@click.command()
@click.argument("types", nargs=-1, required=True, metavar="TYPE...")
@click.option(
    "--since",
    metavar="TIME",
    callback=_utc,
    help="Only rows edited since then. In UTC, unless it has an offset such as +02:00.",
)
@steering.json_option
@options.project_options
def reload(
    project: ProjectOptions, types: tuple[str, ...], since: datetime | None, as_json: bool
) -> None:
    """Have the next cycle read a type from MES again.

    Rows that MES has purged are kept. Without --since, it also lets a type whose table is lost
    start again.
    """
    with open_session(project) as session:
        changes = tables.reload(session, timetable.chosen(session, types), since)
        steering.carry_out(session.state, changes, as_json)
