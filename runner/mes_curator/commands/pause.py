import click

from mes_curator.commands import options, steering
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store.session import open_session
from mes_curator.ops.control import timetable


@click.command()
@steering.types_argument
@click.option("--all", "is_all", is_flag=True, help="Every type, as at a site with no MES.")
@steering.json_option
@options.project_options
def pause(project: ProjectOptions, types: tuple[str, ...], is_all: bool, as_json: bool) -> None:
    """Stop copying these types, from the next cycle.

    Their tables and watermarks are kept. What MES purges meanwhile may never be copied.
    """
    steering.need_types_or_all(types, is_all)
    with open_session(project) as session:
        changes = timetable.pause(session.state, timetable.chosen(session, types))
        steering.carry_out(session.state, changes, as_json)
