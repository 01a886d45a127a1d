"""Times a first load, a busy cycle and an idle cycle, against SQLMesh, dlt, Sling and dbt.

    python benchmarks/peers.py --peers-python .tools/bench/bin/python

The contenders take turns on one server and one MES. Exit 1 on a missed target, or when a
contender ends with other rows than MES has. docs/reference/performance.md has the method.
"""

import argparse
import json
import sys
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import harness
from harness import BUSY_ROWS, ROUNDS, WARM_UP_ROUNDS, Database

# name: (schema, script)
CONTENDERS = {
    "Plain SQL": ("copy_plain", "plain_sql.py"),
    "MES Curator": ("copy_curator", "mes_curator_run.py"),
    "SQLMesh": ("copy_sqlmesh", "sqlmesh_by_key.py"),
    "dlt": ("copy_dlt", "dlt_merge.py"),
    "Sling": ("copy_sling", "sling_incremental.py"),
    "dbt under cron": ("copy_dbt", "textbook_dbt.py"),
}
PEERS = ("SQLMesh", "dlt", "Sling", "dbt under cron")
IN_PEERS_ENVIRONMENT = ("SQLMesh", "dlt", "Sling")
# How many times as fast as the fastest peer. The curator has its defaults, so its audit is on.
TARGETS = {"First load": 1.3, "Busy": 4, "Idle": 50}

Samples = dict[str, dict[str, list[float]]]


def measure(database: Database, peers_python: str, loads: int) -> Samples:
    samples: Samples = {name: defaultdict(list) for name in CONTENDERS}
    with ExitStack() as stack:
        for _ in range(loads):
            stack.close()
            running = {}
            for name, (schema, *command) in CONTENDERS.items():
                python = peers_python if name in IN_PEERS_ENVIRONMENT else sys.executable
                database.drop(schema)
                running[name] = stack.enter_context(
                    harness.start(database, schema, python, *command)
                )
                samples[name]["First load"].append(running[name].cycle())
                database.settle()
        for number in range(WARM_UP_ROUNDS + ROUNDS):
            database.mes.add(BUSY_ROWS)
            for kind in ("Busy", "Idle"):
                for name, contender in running.items():
                    seconds = contender.cycle()
                    if number >= WARM_UP_ROUNDS:
                        samples[name][kind].append(seconds)
    for schema, *_ in CONTENDERS.values():
        database.check_copy(schema)
    return samples


def report(samples: Samples) -> bool:
    print("| Seconds: median (least to most) |", " | ".join(TARGETS), "|")
    print("| --- " * (len(TARGETS) + 1) + "|")
    for name, kinds in samples.items():
        cells = (f"{median(s):#.3g} ({min(s):#.3g} to {max(s):#.3g})" for s in kinds.values())
        print(f"| {name} |", " | ".join(cells), "|")
    verdicts = []
    for kind, least in TARGETS.items():
        seconds, fastest = min((median(samples[peer][kind]), peer) for peer in PEERS)
        ratio = seconds / median(samples["MES Curator"][kind])
        verdicts.append(harness.judge(f"{kind}, times as fast as {fastest}", ratio, least))
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers-python", type=Path, required=True)
    parser.add_argument("--rows", type=int, default=1_000_000, help="of item_prod")
    parser.add_argument("--loads", type=int, default=3, help="first loads for each contender")
    parser.add_argument("--json", type=Path, help="write every sample here, for chart.py")
    arguments = parser.parse_args()

    print(f"Load average at the start: {harness.load_average()}")
    with harness.start_server() as server:
        database = Database(server, "mes", arguments.rows)
        print(f"{harness.machine(database)}; {arguments.rows:,} rows of item_prod", flush=True)
        samples = measure(database, str(arguments.peers_python.absolute()), arguments.loads)
    print(f"Load average at the end: {harness.load_average()}")
    print("Every contender ended with the rows of MES.")
    if arguments.json:
        arguments.json.write_text(json.dumps(samples), encoding="utf-8")
    return 0 if report(samples) else 1


if __name__ == "__main__":
    sys.exit(main())
