"""Traces through 10 levels of 1,000,000 links, asked of `curator serve`.

    python benchmarks/recall.py

Exit 1 when one takes 2 s.
docs/reference/performance.md has the method.
"""

import json
import re
import subprocess
import sys
import time
from statistics import median
from urllib.request import ProxyHandler, build_opener

import harness
from harness import CURATOR, ROUNDS, WARM_UP_ROUNDS, Database, PostgresServer

LEVELS, LINKS_A_LEVEL = 10, 100_000
# Each lot is made of `inputs` lots of the level before. A tenth of the jobs do not name the lot
# that they make. One more lot, Shared, is used by 20 jobs of the first level.
LOTS = """
    insert into dbo.item_prod (row_id, ent_id, wo_id, oper_id, seq_no, item_id, lot_no, good_prod,
        qty_prod, last_edit_at)
    select level * {width} + n, 1, concat('W', level, '-', n), '10', 0, concat('Item ', level),
        concat('L', level, '-', n), true, 10, now() - interval '2 days'
    from generate_series(1, {levels}) as level, generate_series(0, {width} - 1) as n;

    insert into dbo.item_cons (row_id, ent_id, wo_id, oper_id, seq_no, item_id, lot_no, fg_lot_no,
        qty_cons, last_edit_at)
    select (level * {width} + n) * {inputs} + place, 1, concat('W', level, '-', n), '10', 0,
        concat('Item ', level - 1), concat('L', level - 1, '-', ({inputs} * n + place) % {width}),
        case when n % 10 <> 0 then concat('L', level, '-', n) end, 5, now() - interval '2 days'
    from generate_series(1, {levels}) as level, generate_series(0, {width} - 1) as n,
        generate_series(0, {inputs} - 1) as place
    union all
    select -n, 1, concat('W1-', n * 1237), '10', 0, 'Sugar', 'Shared', null, 5,
        now() - interval '2 days'
    from generate_series(1, 20) as n;

    insert into dbo.item_inv (row_id, ent_id, item_id, lot_no, qty_left, last_edit_at)
    select row_id, 1, item_id, lot_no, 3, last_edit_at from dbo.item_prod where row_id % 5 = 0;
"""
FORWARD, BACK, SHARED = ("L0-7", "forward"), (f"L{LEVELS}-7", "back"), ("Shared", "forward")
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


def measure(server: PostgresServer, inputs: int, *traces: tuple[str, str]) -> float:
    """Prints a row for each trace, and gives the seconds of the slowest."""
    database, medians = Database(server, f"mes_{inputs}", 0, other_rows=0), []
    database.execute(LOTS.format(levels=LEVELS, width=LINKS_A_LEVEL // inputs, inputs=inputs))
    database.settle()
    with harness.start(database, "curated", sys.executable, "mes_curator_run.py", "--marts") as run:
        run.batches()
        database.settle()
        print(f"{harness.machine(database)}; load {harness.load_average()}")
        print("| Inputs of a lot | Trace | Lots found | Seconds |\n| --- | --- | --- | --- |")
        command = [CURATOR, "serve", "--port", "0"]
        with subprocess.Popen(command, cwd=run.folder, stdout=subprocess.PIPE, text=True) as board:
            try:
                url = re.findall(r"http://\S+/", board.stdout.readline())[0]
                for asked in traces:
                    runs = [timed_trace(url, *asked) for _ in range(WARM_UP_ROUNDS + ROUNDS)]
                    lots = runs[-1][1]
                    check(database, *asked, lots)
                    medians.append(median(seconds for seconds, _ in runs[WARM_UP_ROUNDS:]))
                    print(f"| {inputs} | {' '.join(asked)} | {len(lots):,} | {medians[-1]:.3g} |")
            finally:
                board.terminate()
    return max(medians)


def main() -> int:
    with harness.start_server() as server:
        slowest = measure(server, 2, FORWARD, BACK, SHARED)
        # Here one trace passes through three quarters of all the links.
        slowest = max(slowest, measure(server, 20, FORWARD))
    return 0 if harness.judge("The slowest, in seconds", slowest, most=2) else 1


if __name__ == "__main__":
    sys.exit(main())
