"""The curator against itself, with 10,000, 1,000,000 and 10,000,000 rows of item_prod.

    python benchmarks/scaling.py

Cycles and memory should not follow the history. Also times `curator --help`.
Exit 1 on a missed target. docs/reference/performance.md has the method.
"""

import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from statistics import median

import harness
from harness import BUSY_ROWS, ROUNDS, WARM_UP_ROUNDS, Database

SIZES = 10_000, 1_000_000, 10_000_000
SCHEMA = "curated"


def seconds_of_help() -> float:
    started = time.perf_counter()
    subprocess.run([harness.CURATOR, "--help"], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def measure(databases: dict[int, Database]) -> tuple[dict[int, dict[str, float]], list[float]]:
    """The figures of each size, and the seconds of each batch of the largest."""
    samples: dict[int, dict[str, list[float]]] = {rows: defaultdict(list) for rows in databases}
    with ExitStack() as stack:
        runners, batches = {}, {}
        for rows, database in databases.items():
            runner = harness.start(database, SCHEMA, sys.executable, "mes_curator_run.py")
            runners[rows] = stack.enter_context(runner)
            batches[rows] = runners[rows].batches()
            samples[rows]["First load"].append(sum(batches[rows]))
            database.settle()
        for number in range(WARM_UP_ROUNDS + ROUNDS):
            for rows, runner in runners.items():
                databases[rows].mes.add(BUSY_ROWS)
                for kind in ("Busy", "Idle"):
                    seconds = runner.cycle()
                    if number >= WARM_UP_ROUNDS:
                        samples[rows][kind].append(seconds)
        for rows, runner in runners.items():
            samples[rows]["Peak MB"].append(runner.peak_megabytes())
    figures = {rows: {k: median(v) for k, v in kinds.items()} for rows, kinds in samples.items()}
    return figures, batches[max(batches)]


def main() -> int:
    help_seconds = median(seconds_of_help() for _ in range(ROUNDS))
    with harness.start_server() as server:
        databases = {rows: Database(server, f"mes_{rows}", rows) for rows in SIZES}
        print(f"{harness.machine(databases[SIZES[0]])}; load {harness.load_average()}", flush=True)
        figures, batches = measure(databases)
        for database in databases.values():
            database.check_copy(SCHEMA)

    late_batch = median(batches[-3:]) / median(batches[1:4])
    print("| Rows |", " | ".join(figures[SIZES[0]]), "|")
    print("| --- " * (len(figures[SIZES[0]]) + 1) + "|")
    for rows, kinds in figures.items():
        print(f"| {rows:,} |", " | ".join(f"{value:.3g}" for value in kinds.values()), "|")
    small, usual, large = figures.values()
    verdicts = [
        harness.judge(
            "First load, ten times the rows", large["First load"] / usual["First load"], most=12
        ),
        harness.judge("A late batch against an early one", late_batch, most=1.5),
        *(
            harness.judge(f"{kind}, ten times the rows", large[kind] / usual[kind], most=1.5)
            for kind in ("Busy", "Idle")
        ),
        harness.judge("Memory, 100 times the rows", usual["Peak MB"] / small["Peak MB"], most=1.1),
        harness.judge("Most memory, MB", max(x["Peak MB"] for x in figures.values()), most=300),
        harness.judge("curator --help, seconds", help_seconds, most=0.3),
    ]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
