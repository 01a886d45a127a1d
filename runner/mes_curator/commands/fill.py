import click

from mes_curator.base.errors import SetupError
from mes_curator.commands import options, steering
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store.session import open_session
from mes_curator.ops.control import tables


@click.command()
@click.argument("type_name", metavar="TYPE")
@click.argument("column")
@click.option("--from", "old", metavar="COLUMN", help="The curated column that has the values.")
@click.option("--leave-null", is_flag=True, help="The rows had no value, so let the marts go on.")
@steering.json_option
@options.project_options
def fill(
    project: ProjectOptions,
    type_name: str,
    column: str,
    old: str | None,
    leave_null: bool,
    as_json: bool,
) -> None:
    """Copy a renamed column's values into the column that replaced it.

    It changes only nulls, and keeps the old column. The type's builds wait until it is done.
    """
    if (old is not None) == leave_null or not (leave_null or str(old).strip()):
        raise SetupError("Give either --from COLUMN or --leave-null.")
    with open_session(project) as session:
        name, *others = session.chosen_types([type_name])
        if others:
            raise SetupError("Name one type.")
        steering.carry_out(session.state, [tables.fill(session, name, column, old)], as_json)
