"""A first load of 10,000,000 rows, killed five times under a stream of edits and deletes.

    python benchmarks/large.py

Exit 1 unless the copy ends equal to MES, no row that it had was rewritten, and no loaded type
lagged more than two intervals. docs/reference/performance.md has the method.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import harness
from harness import Database

from support.generated_mes import COLUMNS, DELETE_LOG, NOW

KILLS = 5
LOADED = "item_cons"
STATUS = "select {} from curated.staging_write_status where staging_type_id = '{}'"


class Plant:
    """Each fifth of a second it edits and deletes rows of item_prod, and adds one to LOADED."""

    def __init__(self, database: Database, rows: int) -> None:
        self.writes, self._rows, self._cursor = 0, rows, harness.cursor(database.output)

    @contextmanager
    def working(self) -> Iterator[None]:
        done = threading.Event()
        thread = threading.Thread(target=self._work, args=[done])
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def _work(self, done: threading.Event) -> None:
        chance, ids = random.Random(1), count(10**9)
        while not done.wait(0.2):
            *edited, deleted = (chance.randint(1, self._rows) for _ in range(4))
            self._cursor.execute(
                f"""update dbo.item_prod set qty_prod = %(id)s, last_edit_at = {NOW}
                    where row_id = any(%(edited)s);
                delete from dbo.item_prod where row_id = %(deleted)s;
                insert into dbo.{DELETE_LOG}
                    values (%(id)s, {NOW}, 'item_prod', %(deleted)s, 'MES Client');
                insert into dbo.{LOADED} (row_id, last_edit_at) values (%(id)s, {NOW})""",
                {"id": next(ids), "edited": edited, "deleted": deleted},
            )
            self.writes += 4


def load(database: Database, run: list[str], rows: int, interval: float) -> float:
    """Return the greatest lag of LOADED, in seconds, from a kill to the next cycle too."""
    chance, worst, lease_timeout = random.Random(2), 0.0, interval / 4
    service = [*run, "--interval", str(interval), "--lease-timeout", str(lease_timeout)]
    for kill in range(1, KILLS + 2):
        enough, kill_at = rows * kill / (KILLS + 2), float("inf")
        with subprocess.Popen(service) as runner:
            try:
                while time.monotonic() < kill_at:
                    time.sleep(0.2)
                    if runner.poll() is not None:
                        sys.exit("The runner stopped.")
                    age = f"extract(epoch from {NOW} - last_mes_polled_at_utc)"
                    worst = max(worst, float(database.execute(STATUS.format(age, LOADED))[0][0]))
                    columns = "load_progress, last_mes_polled_at_utc"
                    ((progress, mark),) = database.execute(STATUS.format(columns, "item_prod"))
                    done = json.loads(progress)["rows"] if progress else 0
                    if mark and kill <= KILLS:
                        sys.exit(f"The load was whole before kill {kill}.")
                    if mark:
                        return worst
                    if kill <= KILLS and done >= enough and kill_at == float("inf"):
                        kill_at = time.monotonic() + chance.uniform(0, 3)
                print(f"Kill {kill}, with {done:,} rows done.", flush=True)
            finally:
                runner.kill()
        time.sleep(lease_timeout)
    raise AssertionError("The last round ends only with a whole table.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--batch-rows", type=int, help="the var load_batch_rows")
    parser.add_argument("--interval", type=float, default=60, help="seconds")
    arguments = parser.parse_args()

    with harness.start_server() as server, tempfile.TemporaryDirectory() as folder:
        database = Database(server, "mes", arguments.rows)
        print(f"{harness.machine(database)}; load {harness.load_average()}", flush=True)
        harness.write_profile(Path(folder), database)
        run = [str(harness.CURATOR), "run", "--profiles-dir", folder, "--no-marts", "-s", LOADED]
        run += ["--vars", json.dumps({"load_batch_rows": arguments.batch_rows})]
        subprocess.run([*run, "--once"], check=True)
        run += ["-s", "item_prod"]
        plant, started = Plant(database, arguments.rows), time.monotonic()
        with plant.working():
            lag = load(database, run, arguments.rows, arguments.interval)
        seconds = time.monotonic() - started
        database.execute(
            "update curated.staging_curator_status set mes_curator_service_host = null"
        )
        subprocess.run([*run, "--once"], check=True)

        database.execute(
            "create schema live; create view live.item_prod as select * from curated.item_prod "
            f"where not is_deleted; create view live.{LOADED} as select * from curated.{LOADED}"
        )
        database.check_copy("live", ("item_prod", LOADED))
        same = " and ".join(f"old.{c} is not distinct from new.{c}" for c in COLUMNS["item_prod"])
        ((rewritten,),) = database.execute(
            "select count(*) from curated.item_prod_versions as old join curated.item_prod as new "
            f"on old.row_id = new.row_id and {same} and old.is_deleted = new.is_deleted"
        )
    print(f"The copy equals MES, after {seconds:.0f} s and {plant.writes:,} edits and deletes.")
    verdicts = [
        harness.judge("Rows rewritten with no change", rewritten, most=1),
        harness.judge(f"Greatest lag of {LOADED}, in intervals", lag / arguments.interval, most=2),
    ]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
