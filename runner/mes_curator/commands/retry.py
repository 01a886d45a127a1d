import click

from mes_curator.commands import options, steering
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store.session import open_session
from mes_curator.ops.control import timetable


@click.command()
@click.argument("types", nargs=-1, metavar="[TYPE]...")
@steering.json_option
@options.project_options
def retry(project: ProjectOptions, types: tuple[str, ...], as_json: bool) -> None:
    """End a back-off, so that the next cycle tries the type.

    With no type, it takes every type that is failing. A type that you name is polled whatever its
    frequency.
    """
    with open_session(project) as session:
        chosen = timetable.chosen(session, types)
        chosen = [each for each in chosen if types or (each.is_enabled and each.failures)]
        if not chosen and not as_json:
            click.echo("No type is failing.")
        steering.carry_out(session.state, timetable.retry(session.state, chosen), as_json)
