"""The full soak: `make soak`. docs/contributing.md gives the method."""

import os
import tempfile
import time
from contextlib import closing
from pathlib import Path

import click

from support.backend import write_profile
from support.failover.endurance import SIZE_BOUNDS, TIME_BOUNDS, out_of_bounds, run_cycles
from support.failover.faults import run_faults
from support.failover.fleet import Fleet
from support.failover.lake_faults import run_lake_faults
from support.failover.launcher import ColdLauncher, Launcher
from support.postgres import PostgresServer
from support.s3 import S3Server

CYCLES_A_BUILD = 20


@click.command(context_settings={"show_default": True})
@click.option("--faults", type=click.IntRange(0), default=200, help="0 skips this part.")
@click.option("--cycles", type=click.IntRange(0), default=10_000, help="0 skips this part.")
@click.option("--kills", type=click.IntRange(0), default=30, help="Of publishers. 0 skips this.")
@click.option("--seed", default=1)
def main(faults, cycles, kills, seed):
    """Exit 1 unless the tables end right and the runner's use of the machine is bounded."""
    folder = Path(tempfile.mkdtemp(prefix="curator-soak-"))
    click.echo(f"The runners' logs are kept in {folder}.")
    with PostgresServer() as server:
        if faults:
            _faults(server, folder / "faults", faults, seed)
        if cycles:
            _cycles(server, folder / "cycles", max(-(-cycles // CYCLES_A_BUILD), 10), seed)
        if kills:
            _lake(server, folder / "lake", kills, seed)


def _faults(server, folder, times, seed):
    started = time.monotonic()
    with (
        closing(Launcher(write_profile(folder, server.output()))) as launcher,
        closing(Fleet(server, launcher, folder)) as fleet,
    ):
        report = run_faults(fleet, times, seed)
    click.echo(f"{times} faults in {time.monotonic() - started:.0f} s. The tables ended right.")
    for name, value in report.items():
        click.echo(f"  {name}: {value}")


def _lake(server, folder, kills, seed):
    started = time.monotonic()
    with (
        closing(Launcher(write_profile(folder, server.output()))) as launcher,
        closing(Fleet(server, launcher, folder)) as fleet,
        S3Server(folder) as s3,
    ):
        os.environ.update(s3.environment)
        report = run_lake_faults(fleet, s3, kills, seed, with_marts=True)
    click.echo(f"{kills} kills in {time.monotonic() - started:.0f} s. The lake equals the copy.")
    for name, value in report.items():
        click.echo(f"  {name}: {value}")


def _cycles(server, folder, builds, seed):
    started = time.monotonic()
    with closing(Fleet(server, ColdLauncher(), folder)) as fleet:
        totals, measures = run_cycles(fleet, builds, CYCLES_A_BUILD, seed)
    click.echo(f"{totals} in {time.monotonic() - started:.0f} s.\n{'early':>32}{'late':>10}")
    for name, (early, late) in measures.items():
        click.echo(f"  {name:<20}{early:>10.1f}{late:>10.1f}")
    if grown := out_of_bounds(measures, SIZE_BOUNDS | TIME_BOUNDS):
        raise click.ClickException(f"These grew past their bounds: {', '.join(grown)}.")


if __name__ == "__main__":
    main()
