"""Times a first publish against dlt, a restore, and a busy cycle as the lake grows.

    python benchmarks/publish.py --peers-python .tools/bench/bin/python

Exit 1 on a missed target, or when a lake ends with other rows than its copy has.
docs/reference/performance.md has the method.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import harness
from deltalake import DeltaTable
from harness import BUSY_ROWS, KEYS, ROUNDS, WARM_UP_ROUNDS, Contender, Database
from marts import A_MINUTE, DAYS, HISTORY

TO_THE_LAKE = ("--to", "lake", "--vars", "{plant_id: bench}")
EDITS = 300


@dataclass
class Plant:
    database: Database
    runner: Contender
    publisher: Contender
    first_seconds: float
    busy: list[float] = field(default_factory=list)
    last_megabytes: float = 0

    @property
    def busy_seconds(self) -> float:
        return median(self.busy[WARM_UP_ROUNDS:])

    def publish_after(self, change: Callable[[Database], object]) -> float:
        change(self.database)
        self.runner.cycle()
        published = self.publisher.result()
        # The calendar follows the clock, so it is always read whole.
        reads = {each["read"] for each in published["tables"] if each["table"] != "dim_date"}
        if reads - {None} != {"changes"}:
            sys.exit(f"A pass read nothing, or a whole table: {published}")
        self.last_megabytes = sum(each["bytes"] for each in published["tables"]) / 1e6
        return float(published["seconds"])

    def command(self, *options: str) -> float:
        """The seconds of a process of its own, which has to exit 0."""
        started = time.perf_counter()
        command = [harness.CURATOR, "publish", *TO_THE_LAKE, *options]
        done = subprocess.run(command, cwd=self.publisher.folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stdout + done.stderr)
        return time.perf_counter() - started


def start_publisher(database: Database) -> AbstractContextManager[Contender]:
    return harness.start(
        database, "curated", sys.executable, "mes_curator_publish.py", *TO_THE_LAKE
    )


def open_plant(stack: ExitStack, database: Database, *options: str) -> Plant:
    start = harness.start(database, "curated", sys.executable, "mes_curator_run.py", *options)
    (runner := stack.enter_context(start)).cycle()
    database.settle()
    publisher = stack.enter_context(start_publisher(database))
    return Plant(database, runner, publisher, publisher.cycle())


def take_turns(plants: list[Plant], change: Callable[[Database], object]) -> float:
    """How many times as long a busy pass takes on the second plant."""
    for _ in range(WARM_UP_ROUNDS + ROUNDS):
        for plant in plants:
            plant.busy.append(plant.publish_after(change))
    return plants[1].busy_seconds / plants[0].busy_seconds


def edit(database: Database, among: int) -> None:
    """Rows of item_prod, spread evenly over its newest `among`."""
    newest = database.mes.rows["item_prod"]
    keys = ", ".join(str(newest - n * (among // EDITS)) for n in range(EDITS))
    database.execute(
        "update dbo.item_prod set qty_prod = qty_prod + 1, last_edit_at = now() at time zone 'UTC' "
        f"where row_id in ({keys})"
    )


def a_busy_cycle(database: Database) -> None:
    edit(database, among=30_000)
    database.mes.add(BUSY_ROWS - EDITS)


def against_dlt(database: Database, peers_python: str, loads: int) -> bool:
    starts = {
        "MES Curator": lambda: start_publisher(database),
        "dlt": lambda: harness.start(database, "curated", peers_python, "dlt_delta.py"),
    }
    samples: dict[str, list[tuple[float, float]]] = {name: [] for name in starts}
    for _ in range(loads):
        for name, start in starts.items():
            with start() as contender:
                samples[name].append((contender.cycle(), contender.peak_megabytes()))
                check_counts(database, contender.folder / "lake" / "bench")
    print("| First publish | Seconds | Peak MB |\n| --- | --- | --- |")
    medians = {name: median(seconds for seconds, _ in each) for name, each in samples.items()}
    for name, each in samples.items():
        print(f"| {name} | {medians[name]:.3g} | {max(peak for _, peak in each):.0f} |")
    return harness.judge("Times as fast as dlt", medians["dlt"] / medians["MES Curator"], least=1)


def against_a_load(plant: Plant) -> bool:
    """Each is a process of its own, which fills an empty schema."""
    folder, database, seconds = plant.publisher.folder / "again", plant.database, []
    folder.mkdir()
    restore = ["restore", "--from", "../lake", *TO_THE_LAKE[2:]]
    for command in (["run", "--once", "--no-marts"], restore):
        output = database.output | {"schema": "again"}
        profile = {"mes_curator": {"target": "bench", "outputs": {"bench": output}}}
        (folder / "profiles.yml").write_text(json.dumps(profile), encoding="utf-8")
        started = time.perf_counter()
        subprocess.run([harness.CURATOR, *command], cwd=folder, capture_output=True, check=True)
        seconds.append(time.perf_counter() - started)
        check_counts(database, plant.publisher.folder / "lake" / "bench", "again")
        database.drop("again")
        database.settle()
    print(f"A first load takes {seconds[0]:.3g} s, and a restore {seconds[1]:.3g} s.")
    return harness.judge("A restore, in first loads", seconds[1] / seconds[0], most=2)


def check_counts(database: Database, folder: Path, schema: str = "curated") -> None:
    for name in KEYS:
        found = DeltaTable(folder / name).to_pyarrow_dataset().count_rows()
        if [(found,)] != database.execute(f"select count(*) from {schema}.{name}"):
            sys.exit(f"{folder / name} does not have the rows of the copy.")


def measure_types(server: harness.PostgresServer, arguments: argparse.Namespace) -> list[bool]:
    with ExitStack() as stack:
        sizes = arguments.rows, 10 * arguments.rows
        plants = [open_plant(stack, Database(server, f"mes_{rows}", rows)) for rows in sizes]
        print(f"{harness.machine(plants[0].database)}; load {harness.load_average()}")
        peers_python = str(arguments.peers_python.absolute())
        is_faster = against_dlt(plants[0].database, peers_python, arguments.loads)
        restores = [against_a_load(plant) for plant in plants]
        growth = take_turns(plants, a_busy_cycle)
        print("| Rows | First | Busy | As a command | Scattered edits | Verify | Peak MB |")
        print("| --- " * 7 + "|")
        for rows, plant in zip(sizes, plants, strict=True):
            a_busy_cycle(plant.database)
            plant.runner.cycle()
            cold = plant.command()
            scattered = plant.publish_after(lambda database, rows=rows: edit(database, rows))
            figures = plant.first_seconds, plant.busy_seconds, cold, scattered
            figures += plant.command("--verify"), plant.publisher.peak_megabytes()
            print(f"| {rows:,} |", " | ".join(f"{each:.3g}" for each in figures), "|", flush=True)
        return [
            is_faster,
            *restores,
            harness.judge("A busy cycle, as a command, seconds", cold, most=10),
            harness.judge("Ten times the rows", growth, most=1.5),
            harness.judge("Peak MB", max(p.publisher.peak_megabytes() for p in plants), most=500),
        ]


def measure_marts(server: harness.PostgresServer) -> bool:
    with ExitStack() as stack:
        plants = []
        for days in DAYS:
            database = Database(server, f"plant_{days}", 0, other_rows=0)
            database.execute(HISTORY.replace(":days", str(days)))
            database.settle()
            plants.append(open_plant(stack, database, "--marts"))
        growth = take_turns(plants, lambda database: database.execute(A_MINUTE))
        print("| Days, with marts | First | Busy | MB sent |\n| --- | --- | --- | --- |")
        for days, plant in zip(DAYS, plants, strict=True):
            plant.command("--verify")
            figures = plant.first_seconds, plant.busy_seconds, plant.last_megabytes
            print(f"| {days} |", " | ".join(f"{each:.3g}" for each in figures), "|")
    return harness.judge("Ten times the history", growth, most=1.5)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers-python", type=Path, required=True)
    parser.add_argument("--rows", type=int, default=1_000_000, help="and ten times as many")
    parser.add_argument("--loads", type=int, default=3, help="first publishes for each contender")
    arguments = parser.parse_args()
    with harness.start_server() as server:
        verdicts = [*measure_types(server, arguments), measure_marts(server)]
    print(f"Load average at the end: {harness.load_average()}")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
