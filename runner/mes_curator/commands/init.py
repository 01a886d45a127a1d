from pathlib import Path

import click

from mes_curator.commands.options import project_options
from mes_curator.project import ProjectOptions, copy_project


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@project_options
def init(project: ProjectOptions, folder: Path) -> None:
    """Copy out the dbt project, for editing."""
    copy_project(folder)
    click.echo(
        f"The dbt project is in {folder}. There, copy profiles.example.yml to profiles.yml and "
        "fill it in, then run `curator setup-sql`, `curator doctor` and `curator run`."
    )
