import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from mes_curator.base.errors import SetupError
from mes_curator.base.printing import printable
from mes_curator.base.watchdog import Watchdog
from mes_curator.commands import options
from mes_curator.core.project.location import ProjectOptions

if TYPE_CHECKING:
    from mes_curator.apps.publish.verify import Comparison


@click.command()
@click.option(
    "--to", "uri", required=True, metavar="URI", help="A folder, s3://... or Azure storage."
)
@click.option("--follow", is_flag=True, help="Publish each interval, until stopped.")
@click.option(
    "--interval",
    type=options.Seconds(0),
    default=60,
    help="From one pass to the next. Without --follow, how often your scheduler runs this.",
)
@click.option(
    "--table-timeout",
    type=options.Seconds(1),
    default=7200,
    help="With --follow, give up and exit when one table takes longer.",
)
@click.option(
    "--wait",
    type=options.Seconds(0),
    default=45,
    help="Without --follow, for how long to try again during an outage.",
)
@click.option("--verify", is_flag=True, help="Compare the lake with the copy, and write nothing.")
@click.option(
    "--allow-pending",
    is_flag=True,
    help="With --verify, pass over rows that have changed since they were last published.",
)
@click.option("--repair", is_flag=True, help="Read every table whole, and send what differs.")
@click.option(
    "--take-over", is_flag=True, help="Make the plant_id this copy's, whichever copy had it."
)
@click.option(
    "--accept-loss", is_flag=True, help="Publish, though the lake has history that the copy lacks."
)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each pass.")
@options.project_options
def publish(
    project: ProjectOptions,
    uri: str,
    verify: bool,
    allow_pending: bool,
    table_timeout: float,
    as_json: bool,
    **settings: Any,
) -> None:
    """Send the curated tables, their versions and the marts to a Delta lake.

    Each table is at URI/<plant_id>/<table>. The var plant_id is required. Exits 1 if a table was
    not published, or with --verify if the lake differs from the copy.
    """
    given = [name for name in ("follow", "repair", "take_over", "accept_loss") if settings[name]]
    given += ["verify"] * verify
    if len(given) > 1 and given not in (["take_over", "accept_loss"], ["repair", "accept_loss"]):
        raise SetupError(f"Give only one of --{' and --'.join(given).replace('_', '-')}.")
    if allow_pending and not verify:
        raise SetupError("--allow-pending needs --verify.")
    watchdog = Watchdog(table_timeout, "If it needs that long, raise --table-timeout.")
    if settings["follow"]:
        options.run_as_service(watchdog)
    with options.needs_lake():
        from mes_curator.apps.lake.location import Lake
        from mes_curator.apps.publish.service import Service

    # A pass refuses a file itself, so that `curator status` hears of it.
    lake = Lake.at(uri, may_be_file=not verify)
    if not verify:
        sys.exit(Service(lake, watchdog, **settings).run(project, options.json_printer(as_json)))

    from mes_curator.apps.publish.verify import verify as compare
    from mes_curator.core.store.session import open_session

    with open_session(project, create_state=False) as session:
        tables, others = compare(session.with_state_as_found(), lake)
    is_equal = not any(each.differs(allow_pending) for each in tables)
    if as_json:
        found = {"ok": is_equal, "tables": list(map(vars, tables)), "not_compared": others}
        click.echo(json.dumps(found))
    else:
        click.echo("\n".join(map(printable, _lines(tables, others, allow_pending))))
    sys.exit(0 if is_equal else 1)


def _lines(tables: list["Comparison"], others: list[str], allow_pending: bool) -> Iterator[str]:
    for each in tables:
        if each.error:
            yield f"{each.table} could not be compared. {each.error}"
        if each.only_in_copy or each.only_in_lake:
            keys = f" The first keys: {', '.join(each.sample)}." if each.sample else ""
            yield (
                f"{each.table} differs. Rows that only the copy has: {each.only_in_copy:,}. "
                f"Rows that only the lake has: {each.only_in_lake:,}.{keys}"
            )
        if each.pending:
            yield f"{each.table} has changed since it was last published."
    if others:
        yield f"Only in the lake, and not compared: {', '.join(others)}."
    differing = sum(each.differs(allow_pending) for each in tables)
    if not differing:
        but = ", apart from those changes" if any(each.pending for each in tables) else ""
        rows = sum(each.rows for each in tables)
        yield f"The lake equals the copy{but}: {len(tables)} tables, {rows:,} rows."
    else:
        is_behind = not any(each.differs(allow_pending=True) for each in tables)
        advice = "Publish again." if is_behind else "`curator publish --repair` sends what differs."
        if any(each.only_in_lake > each.only_in_copy for each in tables):
            advice += " `curator restore` fills in curated rows and versions that the copy lacks."
        yield f"Tables that do not pass: {differing} of {len(tables)}. {advice}"
