"""Runs one process through many cycles, and compares what it uses early and late."""

import random
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import median

import click
import psutil

from support.failover.fleet import NOW, Fleet, wait_for
from support.failover.launcher import ColdLauncher
from support.postgres import PostgresServer

CYCLES_A_BUILD = 20
TYPES = ("item_prod", "item_inv", "job_event")
KEPT = """select row_id, last_edit_at, to_jsonb(kept) @> '{{"is_deleted": true}}' from {} as kept"""
# Measure: the most that it may be late, as (times its early value, plus).
SIZE_BOUNDS = {
    "memory, MB": (1.1, 0),
    "threads": (1, 2),
    "connections": (1, 2),
    "open files": (1, 2),
    "temporary files": (1, 0),
    "temporary kB": (1.1, 0),
    "log bytes a cycle": (1.25, 0),
}
# Wall time is reported too, but says more of the machine's load than of the runner.
TIME_BOUNDS = {"CPU ms a cycle": (1.5, 0)}


def has_built(cycle):
    return any(result["status"] == "curated" for result in cycle["types"])


def run_cycles(fleet, builds, cycles_a_build, seed, *options):
    """Return the totals, and {measure: (early, late)} for the second tenth and the last one."""
    choices, runner = random.Random(seed), fleet.start("enduring", "--interval", 0, *options)
    runner.reaches("active")
    samples, written = [_sample(fleet, runner)], {name: Counter() for name in TYPES}
    while len(samples) <= builds:
        first = len(runner.cycles)
        name, key = choices.choice(TYPES), choices.randrange(builds // 3)
        written[name].update(_write(fleet, name, key, len(samples)))
        runner.reaches("active", after=first + 1)
        if any(map(has_built, runner.cycles[first:])):
            goal = samples[-1]["cycles"] + cycles_a_build
            wait_for(lambda goal=goal: len(runner.cycles) >= goal, "more cycles", 0.02)
            samples.append(_sample(fleet, runner))
    runner.next_cycle("active")
    assert runner.stop() == 0
    assert "error:" not in runner.log
    for name in TYPES:
        tables, wanted = (f"curated.{name}", f"curated.{name}_versions"), written[name]
        kept = Counter(row for table in tables for row in fleet.sql(KEPT.format(table)))
        assert kept == wanted, f"{name} lacks {wanted - kept}, and has {kept - wanted}."

    tenth = max(builds // 10, 3)
    early, late = (
        _measure(runner, part) for part in (samples[tenth:][: tenth + 1], samples[-tenth - 1 :])
    )
    totals = {"cycles": len(runner.cycles), "with dbt": sum(map(has_built, runner.cycles))}
    return totals, {name: (early[name], late[name]) for name in early}


def out_of_bounds(measures, bounds):
    return {
        name: measures[name]
        for name, (times, plus) in bounds.items()
        if measures[name][1] > measures[name][0] * times + plus
    }


def _write(fleet, name, key, number):
    """An insert or an edit, or one time in five a delete. Returns the versions that it makes."""
    delete = f"delete from dbo.{name} where row_id = {key} returning row_id, last_edit_at, true"
    if number % 5 == 0 and (deleted := fleet.sql(delete)):
        entry = f"{number}, {NOW}, '{name}', {key}, 'MES Client'"
        fleet.sql(f"insert into dbo.staging_db_deleted_log values ({entry}) on conflict do nothing")
        return [] if name == "job_event" else deleted
    return fleet.sql(
        f"insert into dbo.{name} (row_id, last_edit_at) values ({key}, {NOW})"
        " on conflict (row_id) do update set last_edit_at = excluded.last_edit_at"
        " returning row_id, last_edit_at, false"
    )


def _sample(fleet, runner):
    process, files = psutil.Process(runner.pid), runner.temporary_files()
    return {
        "cycles": len(runner.cycles),
        "cpu": sum(process.cpu_times()[:2]),
        "log": (runner.folder / "stderr").stat().st_size,
        "memory, MB": process.memory_info().rss / 1e6,
        "threads": process.num_threads(),
        "connections": len(fleet.sessions(runner)),
        "open files": process.num_fds(),
        "temporary files": len(files),
        "temporary kB": sum(path.stat().st_size for path in files) / 1e3,
    }


def _measure(runner, samples):
    first, last = samples[0], samples[-1]
    cycles = runner.cycles[first["cycles"] : last["cycles"]]
    return {
        "CPU ms a cycle": 1000 * (last["cpu"] - first["cpu"]) / len(cycles),
        "idle cycle, ms": 1000 * median(c["seconds"] for c in cycles if not has_built(c)),
        "cycle with dbt, ms": 1000 * median(c["seconds"] for c in cycles if has_built(c)),
        **{name: median(each[name] for each in samples) for name in SIZE_BOUNDS if name in first},
        "log bytes a cycle": (last["log"] - first["log"]) / len(cycles),
    }


@click.command(context_settings={"show_default": True})
@click.option("--cycles", type=click.IntRange(10 * CYCLES_A_BUILD), default=10_000)
@click.option("--seed", default=1)
def main(cycles, seed):
    """Exit 1 unless the runner's use of the machine is bounded."""
    folder, started = Path(tempfile.mkdtemp(prefix="curator-endurance-")), time.monotonic()
    click.echo(f"The runner's log is kept in {folder}.")
    with PostgresServer() as server, closing(Fleet(server, ColdLauncher(), folder)) as fleet:
        totals, measures = run_cycles(fleet, -(-cycles // CYCLES_A_BUILD), CYCLES_A_BUILD, seed)
    click.echo(f"{totals} in {time.monotonic() - started:.0f} s.\n{'early':>32}{'late':>10}")
    for name, (early, late) in measures.items():
        click.echo(f"  {name:<20}{early:>10.1f}{late:>10.1f}")
    if grown := out_of_bounds(measures, SIZE_BOUNDS | TIME_BOUNDS):
        raise click.ClickException(f"These grew past their bounds: {', '.join(grown)}.")


if __name__ == "__main__":
    main()
