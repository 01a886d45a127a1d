"""A MES of 200 tables: `add --all`, a run and `verify`, and what an idle cycle then costs.

    python benchmarks/tables.py

One MES has all four kinds of table, and in the other each has a key and a change column. Exit 1 on
a missed target, or when a command fails. docs/reference/performance.md has the method.
"""

import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from statistics import median

import harness
from harness import OTHER_ROWS, ROUNDS, Database

from support.generated_mes import KEYS, NOW

TABLES = 200
VALUES = "a int, b varchar(40), c double precision, d timestamp"
# (name, first column, last column)
WATERMARKED = ("extra_{}", "id int primary key", "last_edit_at timestamp not null")
KINDS = (
    WATERMARKED,
    ("plain_{}", "id int primary key", "e timestamp"),
    ("bag_{}", "id int", "e timestamp"),
    ("Order Line {}", '"select" int primary key', "last_edit_at timestamp not null"),
)


def add_tables(database: Database, kinds: tuple[tuple[str, str, str], ...]) -> None:
    for number, (pattern, first, last) in zip(range(TABLES - len(KEYS)), cycle(kinds)):
        table = f'dbo."{pattern.format(number)}"'
        database.execute(
            f"create table {table} ({first}, {VALUES}, {last});"
            f"insert into {table} select n, mod(n, 5), 'value ' || n, n / 4.0, {NOW}, "
            f"{NOW} - interval '2 days' from generate_series(1, {OTHER_ROWS}) as n;"
            + (f"create index on {table} (last_edit_at)" if "last_edit_at" in last else "")
        )
    database.settle()


def timed(folder: Path, *arguments: str) -> float:
    started = time.perf_counter()
    done = subprocess.run(
        [harness.CURATOR, *arguments], cwd=folder, capture_output=True, text=True, check=False
    )
    if done.returncode:
        sys.exit(f"curator {' '.join(arguments)} failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - started


def make_site(folder: Path, database: Database) -> None:
    folder.mkdir()
    timed(folder, "init", ".")
    harness.write_profile(folder, database)
    print(f"add --all: {timed(folder, 'add', '--all'):.1f} s", flush=True)


def main() -> int:
    with harness.start_server() as server, tempfile.TemporaryDirectory() as name:
        mixed, folder = Database(server, "mixed", OTHER_ROWS), Path(name, "mixed")
        print(f"{harness.machine(mixed)}; load {harness.load_average()}\nAll four kinds:")
        add_tables(mixed, KINDS)
        make_site(folder, mixed)
        for command in (("run", "--once"), ("verify",), ("run", "--once", "--force")):
            print(f"{' '.join(command)}: {timed(folder, *command):.1f} s", flush=True)
        status = median(timed(folder, "status") for _ in range(ROUNDS))

        stamped, folder = Database(server, "stamped", OTHER_ROWS), Path(name, "stamped")
        print("With change columns:")
        add_tables(stamped, (WATERMARKED,))
        make_site(folder, stamped)
        options = ("--force", "--project-dir", str(folder))
        with harness.start(
            stamped, "curated", sys.executable, "mes_curator_run.py", *options
        ) as runner:
            print(f"First load: {runner.cycle():.1f} s", flush=True)
            stamped.settle()
            _, *cycles = (runner.result() for _ in range(ROUNDS + 1))
            megabytes = runner.peak_megabytes()
    if {(len(c["types"]), each["status"]) for c in cycles for each in c["types"]} != {
        (TABLES, "unchanged")
    }:
        sys.exit(f"The idle cycles did not each find {TABLES} types unchanged.")
    verdicts = [
        harness.judge("Idle cycle, seconds", median(each["seconds"] for each in cycles), most=1),
        harness.judge("Most memory, MB", megabytes, most=400),
        harness.judge("curator status, seconds", status, most=2),
    ]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
