from contextlib import closing
from typing import Any

import click

from mes_curator.commands import options
from mes_curator.core.dbt import client
from mes_curator.core.project.location import ProjectOptions


@click.command("setup-sql")
@click.option("--login", help="The login that the curator signs in with. Default: the profile's.")
@click.option(
    "--existing-log",
    is_flag=True,
    help="Make no log and no trigger: grant the log that is there, such as AVEVA's own.",
)
@click.option("--remove", is_flag=True, help="Print the script that undoes the set-up.")
@click.option(
    "--remove-indexes",
    is_flag=True,
    help="Print the script that drops only the indexes, as before an upgrade of MES.",
)
@options.project_options
def setup_sql(project: ProjectOptions, **given: Any) -> None:
    """Print the delete-log, trigger, index and grant script for a DBA.

    It connects to nothing. The profile's target says which database's SQL to write.
    """
    if given["remove"] and given["remove_indexes"]:
        raise click.UsageError("--remove drops the delete log too. Give it or --remove-indexes.")
    with closing(client.Dbt(project)) as dbt:
        dbt.check_release()
        click.echo(dbt.render("setup_sql", **given))
