import logging
from datetime import date
from pathlib import Path
from typing import Any

import click

from mes_curator.apps.pages.files import write_page
from mes_curator.apps.report.page import render
from mes_curator.apps.report.reading import read_report
from mes_curator.base.errors import SetupError
from mes_curator.base.printing import printable
from mes_curator.commands.options import project_options
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store.session import open_session

log = logging.getLogger(__name__)


class Day(click.DateTime):
    name = "day"

    def __init__(self) -> None:
        super().__init__(["%Y-%m-%d"])

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return "YYYY-MM-DD"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        day = super().convert(value.strip(), param, ctx).date()
        if not 1900 <= day.year <= 2999:
            self.fail("give a day in the years 1900 to 2999.", param, ctx)
        return day


@click.command()
@click.option("--from", "first", type=Day(), help="The first day. Default: 14 days in all.")
@click.option("--to", "last", type=Day(), help="The last day. Default: the newest with activity.")
@click.option(
    "--entity",
    "-e",
    "entities",
    multiple=True,
    metavar="NAME",
    help="Only this entity and those below it, by name, path or id. Repeatable.",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    default="report.html",
    help="The file to write.",
)
@project_options
def report(
    project: ProjectOptions,
    first: date | None,
    last: date | None,
    entities: tuple[str, ...],
    output: Path,
) -> None:
    """Write OEE, downtime, scrap and freshness as one HTML file."""
    if first and last and first > last:
        raise SetupError(f"--from {first} is after --to {last}. Swap them.")
    with open_session(project, create_state=False) as session:
        content = read_report(session, first, last, entities)
    write_page(output, render(content))
    for caution in content.cautions:
        log.warning("%s", printable(caution))
    click.echo(f"The report for {content.period} is {output.resolve()}. Open it in a browser.")
