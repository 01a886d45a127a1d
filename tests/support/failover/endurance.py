"""Runs one process through many cycles, and compares what it uses early and late."""

from contextlib import closing
from statistics import median

import psutil

from support.failover.fleet import wait_for
from support.failover.stream import Stream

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
    stream, runner = Stream(fleet, seed), fleet.start("enduring", "--interval", 0, *options)
    runner.reaches("active")
    stream.watch_versions()
    samples = [_sample(fleet, runner)]
    with closing(fleet.connect()) as mes:
        while len(samples) <= builds:
            first = len(runner.cycles)
            stream.write(mes.cursor())
            runner.reaches("active", after=first + 1)
            if any(map(has_built, runner.cycles[first:])):
                goal = samples[-1]["cycles"] + cycles_a_build
                wait_for(lambda goal=goal: len(runner.cycles) >= goal, "more cycles", 0.02)
                samples.append(_sample(fleet, runner))
    runner.next_cycle("active")
    assert runner.stop() == 0
    assert "error:" not in runner.log
    assert stream.differences() == {}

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
