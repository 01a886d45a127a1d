"""`curator fleet` over 50 plants, each of ten lines with a year of history.

    python benchmarks/fleet.py [--plants 50] [--days 365] [--commits 2880] [--rounds 3]

Exit 1 when a rebuild takes two minutes or more, or when a run after a minute's changes is not five
times as fast. docs/reference/performance.md has the method.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path
from statistics import median

import duckdb
import harness
import pyarrow as pa
from deltalake import write_deltalake
from harness import Database
from marts import A_MINUTE, HISTORY

from mes_curator.apps.lake.location import Lake
from mes_curator.apps.lake.log import append, read_log, write_checkpoint
from mes_curator.apps.lake.plant import SCHEMA, TABLE, read_plant
from mes_curator.apps.lake.store import FolderStore

# plant.sql has no items and no stock.
ITEMS = """
    insert into dbo.item (item_id, item_desc, last_edit_at)
    select 'I' || n, 'Item ' || n, '2020-01-01' from generate_series(0, 199) as n;
    update dbo.item_prod set item_id = 'I' || mod(row_id / 30, 200);
    insert into dbo.item_inv (row_id, ent_id, item_id, lot_no, qty_left, last_edit_at)
    select n, 1, 'I' || mod(n, 200), 'L' || n, 50, '2020-01-01' from generate_series(1, 5000) as n;
"""
# Those that head office reads, and that a minute changes.
CHANGING = (
    *(TABLE, "fct_oee_day", "fct_oee_shift"),
    *("fct_utilization", "fct_downtime_reason", "fct_production"),
)
# Each plant has to have the same sum in head office's mart as in its own.
SUMS = {
    "sum(oee) from fleet_oee_day": "sum(oee) from curated_marts.fct_oee_day",
    "sum(downtime_seconds) from fleet_downtime_day": (
        "sum(downtime_seconds) from curated_marts.fct_downtime_reason"
    ),
    "sum(good_qty) from fleet_production_item": "sum(good_qty) from curated_marts.fct_production",
    "sum(qty_left) from fleet_stock": "sum(qty_left) from curated_marts.fct_inventory_on_hand",
}


def curator(folder: Path, *arguments: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of the whole process."""
    command, started = [harness.CURATOR, *arguments, "--profiles-dir", "."], time.monotonic()
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"curator {arguments[0]} failed:\n{(folder / 'log').read_text('utf-8')[-4000:]}")
    return time.monotonic() - started, usage.ru_maxrss * 1024 / 1e6


def publish_one_plant(database: Database, days: int, folder: Path) -> Path:
    database.execute(HISTORY.replace(":days", str(days)) + ITEMS)
    database.settle()
    database.output["schema"] = "curated"
    harness.write_profile(folder, database)
    return publish(folder)


def publish(folder: Path) -> Path:
    curator(folder, "run", "--once")
    curator(folder, "publish", "--to", "original", "--vars", "{plant_id: original}")
    return folder / "original" / "original"


def age_log(table: Path, commits: int) -> None:
    """As if a publisher had replaced a file in each of so many minutes."""
    store, now = FolderStore(table), int(time.time())
    log = read_log(store, None)
    for left in range(commits, 0, -1):
        file = {"path": f"small-{uuid.uuid4()}.parquet", "dataChange": True}
        removal = file | {"deletionTimestamp": 1000 * (now - 60 * left)}
        log = append(store, log, [{"remove": removal}, {"add": next(iter(log.files.values()))}])
        # Only the newest checkpoint is read. It is up to ten commits old.
        if left == 5:
            log = write_checkpoint(store, log)


def link_or_copy(file: str, copy: str) -> None:
    """Copies of a million commits would fill the disk."""
    (os.link if file.endswith(".json") else shutil.copyfile)(file, copy)


def copy_plant(original: Path, copy: Path) -> None:
    """Head office takes plant_id from the folder's name, and checks only the publisher's row."""
    shutil.copytree(original, copy, copy_function=link_or_copy)
    row = vars(read_plant(Lake.at(str(copy.parent)), copy.name)) | {"plant_id": copy.name}
    write_deltalake(copy / TABLE, pa.Table.from_pylist([row], SCHEMA), mode="overwrite")


def publish_a_minute(database: Database, folder: Path, original: Path) -> None:
    before = {file: file.stat().st_mtime_ns for file in original.rglob("*")}
    database.execute(A_MINUTE)
    publish(folder)
    for file in original.rglob("*"):
        path = file.relative_to(original)
        if (
            file.is_file()
            and before.get(file) != file.stat().st_mtime_ns
            and path.parts[0] != TABLE
        ):
            for plant in (folder / "lake").iterdir():
                (plant / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, plant / path)


def check_marts(file: Path, database: Database, plants: int) -> None:
    with duckdb.connect(file, read_only=True) as marts:
        for query, own_query in SUMS.items():
            own = float(database.execute(f"select {own_query}")[0][0])
            found = marts.sql(f"select {query} group by plant_id").fetchall()
            if len(found) != plants or any(abs(total / own - 1) > 1e-9 for (total,) in found):
                sys.exit(f"{query} is not {own} for each of the {plants} plants.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plants", type=int, default=50)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--commits", type=int, default=2880, help="A log keeps two days of them.")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with harness.start_server() as server, tempfile.TemporaryDirectory() as name:
        folder, database = Path(name), Database(server, "mes", 0, other_rows=0)
        original = publish_one_plant(database, options.days, folder)
        for table in CHANGING:
            age_log(original / table, options.commits)
        for number in range(options.plants):
            copy_plant(original, folder / "lake" / f"plant-{number + 1}")
        print(f"{harness.machine(database)}; load {harness.load_average()}")
        updates, rebuilds, marts = [], [], folder / "fleet.duckdb"
        curator(folder, "fleet", "--from", "lake")
        for _ in range(options.rounds):
            publish_a_minute(database, folder, original)
            updates.append(curator(folder, "fleet", "--from", "lake"))
            check_marts(marts, database, options.plants)
            marts.unlink()
            shutil.rmtree(f"{marts}.sources")
            rebuilds.append(curator(folder, "fleet", "--from", "lake", "--full-refresh"))
            check_marts(marts, database, options.plants)

        tables = ("fct_utilization", "fct_production")
        rows = sum(
            database.execute(f"select count(*) from curated_marts.{x}")[0][0] for x in tables
        )
        lake_bytes = sum(file.stat().st_size for file in (folder / "lake").glob("*/*/*.parquet"))
        rebuild, update = (median(each for each, _ in runs) for runs in (rebuilds, updates))
        print("| Plants | Days | Events and bookings | Lake MB | Rebuild | Update | Peak MB |")
        print("| --- | --- | --- | --- | --- | --- | --- |")
        print(
            f"| {options.plants} | {options.days} | {rows * options.plants:,} "
            f"| {lake_bytes / 1e6:,.0f} | {rebuild:.3g} | {update:.3g} "
            f"| {max(x for _, x in rebuilds + updates):,.0f} |"
        )
    verdicts = [
        harness.judge("Seconds to rebuild", rebuild, most=120),
        harness.judge("An update's share of a rebuild's time", update / rebuild, most=0.2),
    ]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
