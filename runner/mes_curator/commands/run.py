import sys
from typing import Any

import click

from mes_curator.base.errors import SetupError
from mes_curator.base.watchdog import Watchdog
from mes_curator.commands import options
from mes_curator.core.project.location import ProjectOptions
from mes_curator.redo.settings import RedoSettings


@click.command()
@click.option("--once", is_flag=True, help="Run one cycle and exit, for a scheduler.")
@click.option("--force", is_flag=True, help="Ignore frequencies and back-off, never the lease.")
@options.select_option
@click.option("--marts/--no-marts", default=True, help="Build the marts, unless --select is given.")
@click.option(
    "--interval",
    type=options.Seconds(0),
    default=options.DEFAULTS.interval,
    help="From the start of one cycle to the start of the next. With 0 there is no rest.",
)
@options.host_option
@options.lease_timeout_option
@options.build_timeout_option
@options.accept_deletes_option
@click.option(
    "--accept-source",
    is_flag=True,
    help="Let this MES write to a copy that was made from another, and read all of it again.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each cycle.")
@options.project_options
@options.redo_block_size_option
@options.redo_threads_option
@options.redo_with_info_option
@options.redo_info_days_option
@click.option(
    "--redo-after-rows",
    type=click.IntRange(1),
    default=RedoSettings.after_rows,
    help="Drain between types once this many rows have been curated.",
)
@click.option(
    "--redo-blocks-between-types",
    type=click.IntRange(0),
    default=RedoSettings.blocks_between_types,
    help="The most redo blocks in a drain between types.",
)
def run(project: ProjectOptions, accept_source: bool, as_json: bool, **given: Any) -> None:
    """Keep the curated tables current, a cycle a minute."""
    typed, redo_settings = options.runner_settings(given)
    if typed.accept_deletes and not typed.once:
        raise SetupError("--accept-deletes needs --once: a service would have no brake.")
    watchdog = options.run_as_service(Watchdog(typed.build_timeout))
    on_cycle = options.json_printer(as_json)
    # dbt takes seconds to import, and a stop signal has to be clean meanwhile.
    from mes_curator.start import run_curator

    sys.exit(run_curator(project, typed, redo_settings, accept_source, watchdog, on_cycle))
