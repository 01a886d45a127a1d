import logging
import sys
from typing import Any

import click

from mes_curator.base.errors import SetupError
from mes_curator.commands import options
from mes_curator.commands.redo_options import SETTINGS, redo_options
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.service.run_options import RunOptions
from mes_curator.redo.settings import RedoSettings

log = logging.getLogger(__name__)


@click.command()
@click.option("--once", is_flag=True, help="Run one cycle and exit, for a scheduler.")
@click.option("--force", is_flag=True, help="Ignore frequencies and back-off, never the lease.")
@options.select_option
@click.option("--marts/--no-marts", default=True, help="Build the marts, unless --select is given.")
@click.option(
    "--interval",
    type=options.Seconds(0),
    default=options.DEFAULTS.interval,
    help="From the start of one cycle to the start of the next.",
)
@options.lease_options
@options.accept_deletes_option
@click.option(
    "--accept-source",
    is_flag=True,
    help="Let the MES that the vars now name write to a copy that was made from another.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each cycle.")
@options.project_options
@redo_options(*SETTINGS)
def run(
    project: ProjectOptions,
    redo_settings: RedoSettings,
    accept_source: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Keep the curated tables current, a cycle a minute."""
    typed = RunOptions(**settings)
    if typed.accept_deletes and not typed.once:
        raise SetupError("--accept-deletes needs --once: a service would have no brake.")
    watchdog, on_cycle = options.become_service(typed), options.json_printer(as_json)
    # dbt takes seconds to import, and a stop signal has to be clean meanwhile.
    from mes_curator.start import run_curator

    sys.exit(run_curator(project, typed, redo_settings, accept_source, watchdog, on_cycle))
