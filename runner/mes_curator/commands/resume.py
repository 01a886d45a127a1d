import click

from mes_curator.commands import options, steering
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store.session import open_session
from mes_curator.ops.control import timetable


@click.command()
@steering.types_argument
@click.option("--all", "is_all", is_flag=True, help="Every type.")
@steering.json_option
@options.project_options
def resume(project: ProjectOptions, types: tuple[str, ...], is_all: bool, as_json: bool) -> None:
    """Copy paused types again, from where they stopped."""
    steering.need_types_or_all(types, is_all)
    with open_session(project) as session:
        changes = timetable.resume(session.state, timetable.chosen(session, types))
        steering.carry_out(session.state, changes, as_json)
