import time
from contextlib import suppress
from pathlib import Path

import click
from click.core import ParameterSource

from mes_curator.apps.docs_site.page import render
from mes_curator.apps.docs_site.server import serving_page
from mes_curator.apps.pages.files import write_page
from mes_curator.base.errors import SetupError
from mes_curator.commands.options import project_options
from mes_curator.core.dbt.connections import release_database_file
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store.session import open_session


@click.command()
@click.option(
    "--output",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    default="curator-docs",
    help="The folder for index.html.",
)
@click.option("--serve", is_flag=True, help="Serve the site to this machine, and write no file.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8080, help="For --serve. 0 takes a free one."
)
@project_options
def docs(project: ProjectOptions, output: Path, serve: bool, port: int) -> None:
    """Write or serve the dbt docs site: every model, its columns and its lineage."""
    source_of = click.get_current_context().get_parameter_source
    if source_of("output" if serve else "port") is ParameterSource.COMMANDLINE:
        raise SetupError("Give either --output, or --serve with or without --port.")
    with open_session(project, create_state=False) as session:
        page = render(session)
    if not serve:
        write_page(output / "index.html", page)
        click.echo(f"The docs site is {(output / 'index.html').resolve()}. Open it in a browser.")
        return
    release_database_file(session.dbt.credentials)
    with serving_page(page, port) as url, suppress(KeyboardInterrupt):
        click.echo(f"The docs site is at {url} until Ctrl-C.")
        while True:
            time.sleep(60)
