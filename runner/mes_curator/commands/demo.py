import logging
import os
from functools import partial
from pathlib import Path

import click
from click.core import ParameterSource

from mes_curator.apps.demo.folder import DemoFolder, FleetFolder
from mes_curator.apps.demo.live import keep_running
from mes_curator.apps.demo.show import run_demo
from mes_curator.apps.pages.server import LOOPBACK, listen
from mes_curator.base.errors import SetupError
from mes_curator.base.staleness import STALE_AFTER_SECONDS
from mes_curator.commands.options import (
    needs_lake,
    port_option,
    project_options,
)
from mes_curator.core.project.location import ProjectOptions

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
@click.option("--serve", is_flag=True, help="Then keep the plant running behind the live board.")
@port_option
@project_options
def demo(project: ProjectOptions, path: Path, plants: int | None, serve: bool, port: int) -> None:
    """Run a simulated plant and the curator on DuckDB, and show the result.

    The demo always uses the packaged project and a database of its own, whatever dbt's options say.
    """
    if serve and plants:
        raise SetupError("The board shows one plant. Give either --serve or --plants.")
    source_of = click.get_current_context().get_parameter_source
    if not serve and source_of("port") is ParameterSource.COMMANDLINE:
        raise SetupError("--port is the board's, so it needs --serve.")
    if project != ProjectOptions():
        log.warning("The demo ignores dbt's options: it has its own project, profile and database.")
    # A shell that is set up for production must not steer the demo.
    for name in [name for name in os.environ if name.startswith(("DBT_", "SENZING_"))]:
        del os.environ[name]
    logging.getLogger("mes_curator").setLevel(logging.WARNING)

    if plants:
        _show_fleet(FleetFolder(path.resolve()), plants)
        return
    folder = DemoFolder(path.resolve())
    if serve:
        with listen(LOOPBACK, port) as listener:
            run_demo(folder, partial(keep_running, listener, STALE_AFTER_SECONDS))
    else:
        run_demo(folder)
    click.echo(
        f"\nReport:   {folder.report}\n"
        f"Database: {folder.database}\n"
        "          MES is in the schema dbo, its copy in curated, and OEE in curated_marts.\n"
        f"\nIn {folder.path}, try `curator status`, `curator docs` or `curator report`."
    )


def _show_fleet(folder: FleetFolder, plants: int) -> None:
    with needs_lake():
        from mes_curator.apps.demo.fleet import run_fleet_demo

    run_fleet_demo(folder, plants, click.echo)
    click.echo(
        f"\nPage:  {folder.page}\n"
        f"Marts: {folder.database}\n"
        f"Lake:  {folder.lake}\n"
        f"\nIn {folder.path}, try `curator fleet --from lake`. "
        "A plant goes stale after an hour, since nothing publishes any more."
    )
