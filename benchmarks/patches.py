"""What each of our patches to dbt saves: the curator, against itself without that one.

    python benchmarks/patches.py

Exit 1 if a patch saves too little to be felt. docs/reference/performance.md has the method.
"""

import sys
from collections import defaultdict
from contextlib import ExitStack
from statistics import median

import harness
from harness import BUSY_ROWS, WARM_UP_ROUNDS, Database

from mes_curator.core.dbt.tuning import PARTS

ROUNDS = 15
LEAST_TIMES_AS_LONG = 1.05


def main() -> int:
    samples = defaultdict(list)
    with harness.start_server() as server, ExitStack() as stack:
        database = Database(server, "mes", 10_000)
        running = {
            part: stack.enter_context(
                harness.start(database, f"copy_{part}", sys.executable, "without_patch.py", part)
            )
            for part in ("none", *PARTS)
        }
        first = {part: contender.cycle() for part, contender in running.items()}
        for _ in range(WARM_UP_ROUNDS + ROUNDS):
            database.mes.add(BUSY_ROWS)
            for part, contender in running.items():
                samples[part].append(contender.cycle())
        print(f"{harness.machine(database)}; load {harness.load_average()}")
    busy = {part: median(seconds[WARM_UP_ROUNDS:]) for part, seconds in samples.items()}
    print(f"With every patch: a first cycle {first['none']:.3g} s, a busy one {busy['none']:.3g} s")
    verdicts = []
    for part in PARTS:
        ratios = first[part] / first["none"], busy[part] / busy["none"]
        label = "Without {}, {:.2f} and {:.2f} times as long".format(part, *ratios)
        verdicts.append(harness.judge(label, max(ratios), LEAST_TIMES_AS_LONG))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
