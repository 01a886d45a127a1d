"""From a commit in MES to the board in a browser, under `curator run --interval 5`.

    python benchmarks/latency.py [--days 365] [--busy 120] [--idle 60]

Exit 1 when the 99th percentile is 10 s or more, when idle cycles cost the database 1% of a core,
or when the run log gains twice the rows that it would at the default interval.
docs/reference/performance.md has the method.
"""

import argparse
import json
import math
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import harness
import psutil
from harness import CURATOR, Database
from marts import HISTORY

from support.browser import visit
from support.generated_mes import NOW

INTERVAL, COMMITS_A_SECOND = 5, 4
# The cards as the page draws them, each time that it changes.
OBSERVER = """() => {
  window.shown = [];
  new MutationObserver(() => shown.push([Date.now() / 1000, Object.fromEntries(
    [...document.querySelectorAll("[id^=card-]")].map((card) => [card.id.slice(5), {
      booking: Number(card.textContent.match(/([\\d,]+) good/)[1].replaceAll(",", "")),
      reason: Number(card.querySelector(".state b").textContent.match(/Reason (\\d+)$/)?.[1] ?? 0),
    }])
  )])).observe(document.body, { subtree: true, childList: true, characterData: true });
}"""
# Every type had its last sweep, comparison of keys and audit in one cycle, and all are due within
# 50 seconds. An audit's period is 23 hours.
AN_HOUR_AND_A_DAY = f"""
update curated.staging_write_status
set last_swept_at_utc = {NOW} - interval '00:59:10',
    last_compared_at_utc = {NOW} - interval '00:14:45',
    last_audited_at_utc = {NOW} - interval '22:59:10'
"""
# Reasons from 1000 to 1999 are in MES from the start. Each is used once, as each new one is.
PLANT = f"""
insert into dbo.util_reas (reas_cd, reas_desc, runtime, downtime, last_edit_at)
select n, 'Reason ' || n, false, true, '2020-01-01' from generate_series(1000, 1999) as n;
update dbo.job_history set job_end_utc = null where job_end_utc > {NOW};
"""


class Commit(NamedTuple):
    kind: str
    at: float
    line: int
    # The line's good quantity from then on, or the number in its reason's name. Both only rise.
    value: int


def commits(database: Database, seconds: float) -> Iterator[Commit]:
    """At random moments, each in a transaction of its own."""
    chance, end, known = random.Random(1), time.time() + seconds, iter(range(1000, 2000))
    shifts = database.execute(
        "select distinct on (ent_id) ent_id, shift_start_utc, wo_id, sum(qty_prod)::int "
        "from dbo.item_prod where good_prod group by 1, 2, 3 order by 1, 2 desc"
    )
    good = {line: quantity for line, _, _, quantity in shifts}
    for number in range(10**7, 10**8):
        time.sleep(chance.expovariate(COMMITS_A_SECOND))
        if time.time() > end:
            return
        line, start, order, _ = chance.choice(shifts)
        if chance.random() < 0.6:
            good[line] += 1
            kind, value = "booking", good[line]
            sql = f"""
                insert into dbo.item_prod (row_id, ent_id, shift_start_utc, wo_id, oper_id, seq_no,
                    qty_prod, good_prod, last_edit_at)
                values ({number}, {line}, '{start}', '{order}', '10', 0, 1, true, {NOW});
                insert into dbo.item_cons (row_id, ent_id, shift_start_utc, wo_id, oper_id, seq_no,
                    qty_cons, last_edit_at)
                values ({number}, {line}, '{start}', '{order}', '10', 0, 1, {NOW});
                update dbo.job set last_edit_at = {NOW} where wo_id = '{order}'"""
        else:
            value = next(known)
            kind, code = chance.choices([("stop", value), ("new reason", number)], [3, 1])[0]
            sql = f"""
                insert into dbo.util_reas (reas_cd, reas_desc, runtime, downtime, last_edit_at)
                select {code}, 'Reason {value}', false, true, {NOW} where {code} <> {value};
                insert into dbo.util_history (log_id, ent_id, event_time_utc, reas_cd, last_edit_at)
                values ({number}, {line}, {NOW}, {code}, {NOW})"""
        began = time.time()
        database.execute(sql)
        yield Commit(kind, began, line, value)


def delay(commit: Commit, shown: list[Any]) -> float:
    """Until the line's card has it, or a later commit of its kind."""
    field = "booking" if commit.kind == "booking" else "reason"
    times = (at for at, cards in shown if cards[str(commit.line)][field] >= commit.value)
    return next(times, math.inf) - commit.at


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[math.ceil(len(values) * share) - 1]


@contextmanager
def running(folder: Path, *arguments: str) -> Iterator[Path]:
    """Gives the file of its standard output."""
    output, log = (folder / f"{arguments[0]}.{name}" for name in ("out", "log"))
    with (
        output.open("w") as out,
        log.open("w") as err,
        subprocess.Popen([CURATOR, *arguments], cwd=folder, stdout=out, stderr=err) as process,
    ):
        try:
            yield output
        finally:
            process.terminate()


def lines(output: Path, least: int = 0) -> list[str]:
    deadline = time.monotonic() + 300
    while len(found := output.read_text("utf-8").split("\n")[:-1]) < least:
        if time.monotonic() > deadline:
            sys.exit(output.with_suffix(".log").read_text("utf-8")[-4000:])
        time.sleep(0.2)
    return found


def core_share(database: Database, seconds: float) -> float:
    """Of all the database server's processes, with those that end meanwhile, in percent."""
    ((own,),) = database.execute("select pg_backend_pid()")
    server = psutil.Process(own).parent()

    def used() -> float:
        total = sum(server.cpu_times()[:4])
        for child in server.children():
            with suppress(psutil.NoSuchProcess):
                total += sum(child.cpu_times()[:2])
        return total

    before = used()
    time.sleep(seconds)
    return (used() - before) / seconds * 100


def logged(database: Database) -> Counter[str]:
    query = "select step, count(*) from curated.staging_run_log group by step"
    return Counter(dict(database.execute(query)))


def busy(database: Database, url: str, output: Path, seconds: float) -> bool:
    before, first, made = logged(database), len(lines(output)), []
    with visit(url) as seen:
        # Otherwise each request would wait for this thread.
        seen.page.unroute("**/*")
        seen.page.evaluate(OBSERVER)
        sweep_at = time.time() + seconds / 3
        for commit in commits(database, seconds):
            made.append(commit)
            if commit.at > sweep_at:
                database.execute(AN_HOUR_AND_A_DAY)
                sweep_at = math.inf
        for _ in range(30):
            time.sleep(1)
            shown = seen.page.evaluate("shown")
            if max(delays := [delay(commit, shown) for commit in made]) < math.inf:
                break

    print("| Commit | Samples | Median | 99th percentile | Longest |\n" + "| --- " * 5 + "|")
    for kind in ("booking", "stop", "new reason", "all"):
        own = [x for x, commit in zip(delays, made, strict=True) if kind in (commit.kind, "all")]
        figures = " | ".join(f"{percentile(own, x):.1f}" for x in (0.5, 0.99, 1)) if own else ""
        print(f"| {kind} | {len(own)} | {figures} |")
    cycles = [json.loads(line) for line in lines(output)[first:]]
    print("Cycles, s:", *(f"{x['seconds']:.1f}{'a' if x['audits'] else ''}" for x in cycles))
    if not any(cycle["audits"] for cycle in cycles):
        sys.exit("No audit step fell within the run.")
    # The default writes a row for each type that changes, in each minute that the commits touch.
    rows = logged(database) - before
    growth = rows.total() / (len(rows) * (1 + seconds / 60))
    is_quick = harness.judge("99th percentile, s", percentile(delays, 0.99), most=10)
    return harness.judge("Run log's rows, against the default's", growth, most=2) and is_quick


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=365, help="of history")
    parser.add_argument("--busy", type=float, default=120, help="seconds of commits")
    parser.add_argument("--idle", type=float, default=60, help="seconds with none")
    given = parser.parse_args()
    with harness.start_server() as server, tempfile.TemporaryDirectory() as name:
        database, folder = Database(server, "mes", 0, other_rows=0), Path(name) / "plant"
        database.execute(HISTORY.replace(":days", str(given.days)) + PLANT)
        database.settle()
        subprocess.run([CURATOR, "init", folder], check=True, stdout=subprocess.DEVNULL)
        harness.write_profile(folder, database)
        with running(folder, "run", "--interval", str(INTERVAL), "--json") as output:
            lines(output, 1)
            database.settle()
            print(f"{harness.machine(database)}; load {harness.load_average()}")
            with running(folder, "serve", "--port", "0") as said:
                url = next(x for x in lines(said, 1)[0].split() if x.startswith("http"))
                is_met = busy(database, url, output, given.busy)
                while json.loads(lines(output, len(lines(output)) + 1)[-1])["audits"]:
                    pass
                database.settle()
                share = core_share(database, given.idle)
                is_met &= harness.judge("Idle with the board, % of a core", share, most=1)
            before = logged(database)
            share = core_share(database, given.idle)
            is_met &= harness.judge("Idle cycles, % of a core", share, most=1)
            is_met &= harness.judge(
                "Run log's rows while idle", (logged(database) - before).total(), most=1
            )
            cycles, log = lines(output), lines(output.with_suffix(".log"))
        print(f"{len(cycles)} cycles logged {len(log)} lines; load {harness.load_average()}")
        database.check_copy("curated")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
