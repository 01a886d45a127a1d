from pathlib import Path

import click

from mes_curator.apps.fleet.project_files import copy_fleet_project
from mes_curator.commands.options import project_options
from mes_curator.core.project.location import ProjectOptions
from mes_curator.ops.project.copy import copy_project


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--fleet", is_flag=True, help="Head office's project, in place of a plant's.")
@project_options
def init(project: ProjectOptions, folder: Path, fleet: bool) -> None:
    """Copy out the dbt project, for editing."""
    if fleet:
        copy_fleet_project(folder)
        click.echo(
            f"Head office's dbt project is in {folder}. There, run `curator fleet --from URI`. "
            "For Trino, first copy profiles.example.yml to profiles.yml and fill it in."
        )
        return
    copy_project(folder)
    click.echo(
        f"The dbt project is in {folder}. There, copy profiles.example.yml to profiles.yml and "
        "fill it in, then run `curator setup-sql`, `curator doctor` and `curator run`."
    )
