import json
from contextlib import ExitStack, closing
from datetime import datetime

import click

from mes_curator.base.errors import SetupError
from mes_curator.commands import options
from mes_curator.core.dbt import client
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store.database import open_engine
from mes_curator.ops.planning import text
from mes_curator.ops.planning.planner import make_plan
from mes_curator.ops.planning.result import Result


def _parse_date(
    _context: click.Context, _option: click.Parameter, typed: str | None
) -> datetime | None:
    try:
        day = None if typed is None else datetime.strptime(typed.strip(), "%Y-%m-%d")
    except ValueError:
        raise click.BadParameter("give a date such as 2026-03-01.") from None
    if day and not 1900 <= day.year <= datetime.now().year + 1:
        raise click.BadParameter("give a date of the plant's history.")
    return day


@click.command()
@click.option(
    "--since", metavar="DATE", callback=_parse_date, help="Only the shifts from this day on."
)
@click.option("--keep", is_flag=True, help="Leave the plan's tables, for you to query.")
@click.option("--schema", help="Build in this one. Default: a new one, else the login's own.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--markdown", is_flag=True, help="Print Markdown, for a pull request.")
@options.project_options
def plan(
    project: ProjectOptions,
    since: datetime | None,
    keep: bool,
    schema: str | None,
    as_json: bool,
    markdown: bool,
) -> None:
    """Show what a deploy of this edited project would change.

    Give it production's target and vars. It changes nothing of production's. Exit 1 if a guard
    would refuse the edit, or a model or a test fails.
    """
    if as_json and markdown:
        raise SetupError("Give either --json or --markdown.")
    result = Result(since and since.date())
    try:
        with ExitStack() as stack:
            dbt = stack.enter_context(closing(client.Dbt(project)))
            dbt.check_release()
            engine = open_engine(dbt.credentials)
            stack.callback(engine.dispose)
            make_plan(
                dbt, stack.enter_context(engine.connect()), result, schema and schema.strip(), keep
            )
    except client.BrokenProject as error:
        result.errors.append(str(error))
    if as_json:
        click.echo(json.dumps(result.as_json()))
    else:
        click.echo(text.as_markdown(result) if markdown else text.as_text(result))
    if result.errors:
        raise SystemExit(1)
