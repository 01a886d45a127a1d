import json
import signal
from pathlib import Path

import click

from mes_curator.base.garbage import importing
from mes_curator.commands.options import needs_lake, project_options
from mes_curator.core.project.location import ProjectOptions


@click.command()
@click.option(
    "--from",
    "uri",
    required=True,
    metavar="URI",
    help="The lake: a folder, s3://bucket/path, or Azure storage.",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    default="fleet.html",
    help="The page to write.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the ranking as one line of JSON.")
@click.option("--full-refresh", is_flag=True, help="Read all of the lake, not only its changes.")
@project_options
@click.pass_context
def fleet(
    context: click.Context,
    project: ProjectOptions,
    uri: str,
    output: Path,
    as_json: bool,
    full_refresh: bool,
) -> None:
    """Build head office's marts and page over every plant in a lake.

    The marts go to fleet.duckdb in this folder, unless the profile mes_fleet or a Trino target says
    otherwise. The exit code is 1 when a plant cannot be read. The others are built all the same.
    """
    with needs_lake(), importing():
        from mes_curator.apps.fleet.page import ranking
        from mes_curator.apps.fleet.roll_up import roll_up
        from mes_curator.apps.lake.location import Lake

    # So that a scheduler's stop, like Ctrl-C, removes the temporary files.
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    context.call_on_close(lambda: signal.signal(signal.SIGTERM, earlier))

    result = roll_up(Lake.at(uri), project, output, full_refresh)
    if as_json:
        click.echo(json.dumps(result.as_json()))
    else:
        click.echo(f"{ranking(result.fleet)}\n\nMarts: {result.place}\nPage:  {result.page}")
    context.exit(1 if result.has_failed else 0)
