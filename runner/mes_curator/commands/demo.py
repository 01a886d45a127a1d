import logging
import os
from pathlib import Path

import click

from mes_curator.commands.options import needs_lake, project_options
from mes_curator.demo.folder import DemoFolder, FleetFolder
from mes_curator.demo.show import run_demo
from mes_curator.project import ProjectOptions

log = logging.getLogger(__name__)


@click.command()
@click.option(
    "--dir",
    "path",
    type=click.Path(file_okay=False, path_type=Path),
    default="curator-demo",
    help="A new or empty folder, or that of an earlier demo.",
)
@click.option(
    "--plants",
    type=click.IntRange(1, 50),
    help="Show this many plants instead: each publishes to a lake, and head office compares them.",
)
@project_options
def demo(project: ProjectOptions, path: Path, plants: int | None) -> None:
    """Run a simulated plant and the curator on DuckDB, and show the result.

    The demo always uses the packaged project and a database of its own, whatever dbt's options say.
    """
    if project != ProjectOptions():
        log.warning("The demo ignores dbt's options: it has its own project, profile and database.")
    # A shell that is set up for production must not steer the demo.
    for name in [name for name in os.environ if name.startswith("DBT_")]:
        del os.environ[name]
    logging.getLogger("mes_curator").setLevel(logging.WARNING)

    if plants:
        _show_fleet(FleetFolder(path.resolve()), plants)
        return
    folder = DemoFolder(path.resolve())
    run_demo(folder)
    click.echo(
        f"\nReport:   {folder.report}\n"
        f"Database: {folder.database}\n"
        "          MES is in the schema dbo, its copy in curated, and OEE in curated_marts.\n"
        f"\nIn {folder.path}, try `curator status`, `curator docs` or `curator report`."
    )


def _show_fleet(folder: FleetFolder, plants: int) -> None:
    with needs_lake():
        from mes_curator.demo.fleet import run_fleet_demo

    run_fleet_demo(folder, plants, click.echo)
    click.echo(
        f"\nPage:  {folder.page}\n"
        f"Marts: {folder.database}\n"
        f"Lake:  {folder.lake}\n"
        f"\nIn {folder.path}, try `curator fleet --from lake`. "
        "A plant goes stale after an hour, since nothing publishes any more."
    )
