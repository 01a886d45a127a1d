"""`curator verify` on 1,000,000 rows of item_prod, as an operator runs it, start-up included.

    python benchmarks/verify.py

Exit 1 on a missed target, or a wrong count of drift. docs/reference/performance.md has the method.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import harness
from harness import BUSY_ROWS, Database

ROWS, DRIFTED_ROWS = 1_000_000, 10_000
RUNS = 3
MOST_SECONDS = 30


def seconds_to_verify(folder: Path, cache: str, drifted: int = 0) -> float:
    started = time.perf_counter()
    run = subprocess.run(
        [sys.executable, "-m", "mes_curator", "verify", "--json"],
        cwd=folder,
        env=os.environ | {"XDG_CACHE_HOME": str(folder / cache)},
        stdout=subprocess.PIPE,
    )
    seconds = time.perf_counter() - started
    types = {each["type"]: each for each in json.loads(run.stdout)["types"]}
    large = types.pop("item_prod")
    found = [large[kind]["rows"] for kind in ("unlogged", "different")]
    if found != [drifted, drifted] or any(each["status"] != "ok" for each in types.values()):
        sys.exit(f"verify did not find what was there: {run.stdout!r}")
    return seconds


def restore_mes(database: Database) -> None:
    """Leaves MES as a restore would: without its newest rows, and with older values in others."""
    first_lost = ROWS - DRIFTED_ROWS + 1
    database.execute(f"delete from dbo.item_prod where row_id between {first_lost} and {ROWS}")
    database.execute(f"update dbo.item_prod set qty_prod = -1 where row_id <= {DRIFTED_ROWS}")
    database.settle()


def spread(seconds: list[float]) -> str:
    return f"{min(seconds):.1f} to {max(seconds):.1f} s"


def main() -> int:
    with harness.start_server() as server:
        database = Database(server, "mes", ROWS)
        print(f"{harness.machine(database)}; load {harness.load_average()}", flush=True)
        with harness.start(database, "curated", sys.executable, "mes_curator_run.py") as runner:
            runner.cycle()
            database.mes.add(BUSY_ROWS)
            database.settle()
            folder, caches = runner.folder, [f"cache-{number}" for number in range(RUNS)]
            first = [seconds_to_verify(folder, cache) for cache in caches]
            usual = [seconds_to_verify(folder, cache) for cache in caches]
            restore_mes(database)
            drift = [seconds_to_verify(folder, cache, DRIFTED_ROWS) for cache in caches]

    verdicts = [
        harness.judge(f"{case}, {spread(runs)}", median(runs), most=MOST_SECONDS)
        for case, runs in {"No drift": usual, "After a restore of MES": drift}.items()
    ]
    print(f"An account's first command, {spread(first)}: {median(first):.2f}")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
