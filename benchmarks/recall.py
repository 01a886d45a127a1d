"""Traces through 10 levels of 1,000,000 links, asked of `curator serve`.

    python benchmarks/recall.py

Exit 1 when one takes 2 s. docs/performance.md has the method.
"""

import json
import re
import subprocess
import sys
import time
from statistics import median
from urllib.request import ProxyHandler, build_opener

import harness
from harness import CURATOR, ROUNDS, WARM_UP_ROUNDS, Database

LEVELS, WIDTH = 10, 50_000
# Lot n of a level is made of two lots of the level before, and so a trace doubles at each level.
# A tenth of the jobs do not name the lot that they make.
LOTS = f"""
    insert into dbo.item_prod (row_id, ent_id, wo_id, oper_id, seq_no, item_id, lot_no, good_prod,
        qty_prod, last_edit_at)
    select level * {WIDTH} + n, 1, concat('W', level, '-', n), '10', 0, concat('Item ', level),
        concat('L', level, '-', n), true, 10, now() - interval '2 days'
    from generate_series(1, {LEVELS}) as level, generate_series(0, {WIDTH - 1}) as n;

    insert into dbo.item_cons (row_id, ent_id, wo_id, oper_id, seq_no, item_id, lot_no, fg_lot_no,
        qty_cons, last_edit_at)
    select (level * {WIDTH} + n) * 2 + side, 1, concat('W', level, '-', n), '10', 0,
        concat('Item ', level - 1), concat('L', level - 1, '-', (2 * n + side) % {WIDTH}),
        case when n % 10 <> 0 then concat('L', level, '-', n) end, 5, now() - interval '2 days'
    from generate_series(1, {LEVELS}) as level, generate_series(0, {WIDTH - 1}) as n,
        generate_series(0, 1) as side;

    insert into dbo.item_inv (row_id, ent_id, item_id, lot_no, qty_left, last_edit_at)
    select row_id, 1, item_id, lot_no, 3, last_edit_at from dbo.item_prod where row_id % 5 = 0;

    insert into dbo.item_cons (row_id, ent_id, wo_id, oper_id, seq_no, item_id, lot_no, fg_lot_no,
        qty_cons, last_edit_at)
    select -n, 1, concat('W1-', n * 3), '10', 0, 'Sugar', 'Shared', concat('L1-', n * 3), 5,
        now() - interval '2 days'
    from generate_series(1, 20) as n;
"""
# label: (the lot, the direction)
TRACES = {
    "Forward": ("L0-7", "forward"),
    "Back": (f"L{LEVELS}-7", "back"),
    "Forward from a lot that 20 jobs used": ("Shared", "forward"),
}
PLAIN_SEARCH = """
    with recursive links as (
        select used.lot_no as material, made.lot_no as product
        from dbo.item_cons as used inner join dbo.item_prod as made using (wo_id)
    ), reached (lot_no) as (
        select '{lot}'::varchar union select {far} from reached inner join links on {near} = lot_no
    )
    select lot_no from reached
"""


def timed_trace(url: str, lot: str, direction: str) -> tuple[float, list[dict[str, object]]]:
    started = time.perf_counter()
    address = f"{url}trace?lot={lot}&direction={direction}&format=json"
    with build_opener(ProxyHandler({})).open(address) as response:
        answer = response.read()
    return time.perf_counter() - started, json.loads(answer)["lots"]


def check(database: Database, lot: str, direction: str, lots: list[dict[str, object]]) -> None:
    near, far = ("material", "product") if direction == "forward" else ("product", "material")
    expected = database.execute(PLAIN_SEARCH.format(lot=lot, near=near, far=far))
    if sorted(expected) != sorted((x["lot_no"],) for x in lots) or lots[-1]["depth"] != LEVELS:
        sys.exit(f"The trace of {lot} is not what a recursive query of MES gives.")


def main() -> int:
    slowest = 0.0
    with harness.start_server() as server:
        database = Database(server, "mes", 0, other_rows=0)
        database.execute(LOTS)
        database.settle()
        runner = harness.start(database, "curated", sys.executable, "mes_curator_run.py", "--marts")
        with runner as curator:
            curator.batches()
            print(f"A cycle after the load: {curator.result()['marts']['status']}")
            database.settle()
            command = [CURATOR, "serve", "--port", "0"]
            with subprocess.Popen(command, cwd=curator.folder, stdout=subprocess.PIPE) as board:
                try:
                    url = re.findall(r"http://\S+/", board.stdout.readline().decode())[0]
                    print(f"{harness.machine(database)}; load {harness.load_average()}")
                    print("| Trace | Lots found | Seconds |\n| --- | --- | --- |")
                    for label, asked in TRACES.items():
                        runs = [timed_trace(url, *asked) for _ in range(WARM_UP_ROUNDS + ROUNDS)]
                        check(database, *asked, runs[-1][1])
                        seconds = median(each for each, _ in runs[WARM_UP_ROUNDS:])
                        print(f"| {label} | {len(runs[-1][1]):,} | {seconds:.3g} |")
                        slowest = max(slowest, seconds)
                finally:
                    board.terminate()
    return 0 if harness.judge("The slowest trace, in seconds", slowest, most=2) else 1


if __name__ == "__main__":
    sys.exit(main())
