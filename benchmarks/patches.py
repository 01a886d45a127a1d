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
        for contender in running.values():
            contender.cycle()
        for _ in range(WARM_UP_ROUNDS + ROUNDS):
            database.mes.add(BUSY_ROWS)
            for part, contender in running.items():
                samples[part].append(contender.cycle())
        print(f"{harness.machine(database)}; load {harness.load_average()}")
    busy = {part: median(seconds[WARM_UP_ROUNDS:]) for part, seconds in samples.items()}
    print(f"A busy cycle with every patch: {busy['none']:.3g} s")
    verdicts = [
        harness.judge(
            f"Times as long without {part}", busy[part] / busy["none"], LEAST_TIMES_AS_LONG
        )
        for part in PARTS
    ]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
