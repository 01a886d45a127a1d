"""What a day's audit of 10,000,000 rows costs the database, and what it costs a busy cycle.

    python benchmarks/audit.py

Exit 1 on a missed target, or unless the audit mends each row that was edited with no new stamp.
docs/reference/performance.md has the method.
"""

import argparse
import sys
from statistics import median

import harness
from harness import BUSY_ROWS, Contender, Database

from support.generated_mes import NOW

ROUNDS, EDITED_EVERY = 25, 10_000
STATUS = "curated.staging_write_status where staging_type_id = 'item_prod'"


def audited(database: Database, hours_ago: int) -> None:
    """With no interval, a cycle takes one step of an audit that is late, and none of another."""
    time = f"{NOW} - interval '{hours_ago} hours'"
    database.execute(f"update {STATUS.replace('where', f'set last_audited_at_utc = {time} where')}")


def busy_cycle(database: Database, runner: Contender) -> float:
    """The seconds until the last of its types is written."""
    database.mes.add(BUSY_ROWS)
    ((began,),) = database.execute(f"select {NOW}")
    runner.result()
    ((ended,),) = database.execute("select max(finished_at_utc) from curated.staging_type_result")
    return float((ended - began).total_seconds())


def server_seconds(database: Database) -> float:
    """A session reports its time when it ends, or within a second."""
    database.execute("select pg_sleep(1.5)")
    query = "select active_time / 1000 from pg_stat_database where datname = current_database()"
    return float(database.execute(query)[0][0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="of item_prod")
    rows = parser.parse_args().rows
    with harness.start_server() as server:
        database = Database(server, "mes", rows)
        print(f"{harness.machine(database)}; load {harness.load_average()}", flush=True)
        with harness.start(database, "curated", sys.executable, "mes_curator_run.py") as runner:
            runner.cycle()
            database.execute(
                f"update dbo.item_prod set qty_prod = -1 where mod(row_id, {EDITED_EVERY}) = 0"
            )
            database.settle()
            audited(database, 25)
            before, steps = server_seconds(database), [runner.result()]
            while not steps[-1]["audits"][0]["is_whole"]:
                steps.append(runner.result())
            cost = server_seconds(database) - before

            with_audit, without = [], []
            for _ in range(ROUNDS):
                for hours_ago, samples in ((25, with_audit), (0, without)):
                    audited(database, hours_ago)
                    runner.result()
                    samples.append(busy_cycle(database, runner))
        database.check_copy("curated")

    seconds = [step["seconds"] for step in steps]
    print(f"{len(steps)} steps took {sum(seconds):.1f} s, of which {cost:.1f} s in the database.")
    print(f"They mended {sum(step['audits'][0]['mended'] for step in steps):,} rows.")
    print(f"Busy: {median(with_audit):.3f} s with the audit, {median(without):.3f} s without.")
    verdicts = (
        harness.judge("The longest step, seconds", max(seconds), most=3),
        harness.judge("Busy, times as long", median(with_audit) / median(without), most=1.1),
    )
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
