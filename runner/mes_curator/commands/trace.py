import logging
import sys

import click

from mes_curator.apps.trace import formats
from mes_curator.apps.trace.content import MOST_LOTS, Question
from mes_curator.apps.trace.reading import read_trace
from mes_curator.base.errors import SetupError
from mes_curator.base.printing import printable
from mes_curator.commands import options
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store.session import open_session

log = logging.getLogger(__name__)


@click.command()
@click.argument("lot")
@click.option("--back", is_flag=True, help="Follow it to all that went into it instead.")
@click.option("--item", metavar="ITEM", help="Only this item's lot, where several have the name.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
@click.option("--csv", "as_csv", is_flag=True, help="Print a list for a spreadsheet.")
@click.option(
    "--max-lots",
    type=click.IntRange(1, 5_000_000),
    default=MOST_LOTS,
    help="Stop at this many lots, say so, and exit 1.",
)
@click.option(
    "--strict", is_flag=True, expose_value=False, help="Changes nothing: it is the default."
)
@options.stale_after
@options.project_options
def trace(
    project: ProjectOptions,
    lot: str,
    back: bool,
    item: str | None,
    as_json: bool,
    as_csv: bool,
    max_lots: int,
    stale_after: float,
) -> None:
    """Follow a lot to all that it went into, for a recall.

    Exits 1 if there is no such lot, or if the list can be too short.
    """
    if as_json and as_csv:
        raise SetupError("Give either --json or --csv.")
    question = Question(lot, back, item, max_lots)
    with open_session(project, create_state=False) as session:
        found = read_trace(session, question, stale_after)
    if as_json or as_csv:
        click.echo(formats.as_json(found) if as_json else formats.as_csv(found), nl=as_json)
        for caution in found.cautions:
            log.warning("%s", printable(caution))
    else:
        click.echo(formats.as_text(found))
    sys.exit(1 if found.cautions else 0)
