"""The marts' share of a busy cycle, with 30 days of history and with 300.

    python benchmarks/marts.py

Exit 1 when the longer history takes 1.5 times as long.
docs/reference/performance.md has the method.
"""

import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import harness
from harness import ROUNDS, WARM_UP_ROUNDS, Database

DAYS = (30, 300)
HISTORY, A_MINUTE = (Path(__file__).parent / "plant.sql").read_text("utf-8").split("-- A minute\n")


def marts_seconds(runner: harness.Contender) -> float:
    marts = runner.result()["marts"]
    if "fct_oee_shift" not in marts["built"] or marts["error"]:
        sys.exit(f"The marts were not built: {marts}")
    return float(marts["seconds"])


def main() -> int:
    first, busy = {}, {days: [] for days in DAYS}
    with harness.start_server() as server, ExitStack() as stack:
        plants = {}
        for days in DAYS:
            database = Database(server, f"mes_{days}", 0, other_rows=0)
            database.execute(HISTORY.replace(":days", str(days)))
            database.settle()
            start = harness.start(
                database, "curated", sys.executable, "mes_curator_run.py", "--marts"
            )
            plants[days] = database, stack.enter_context(start)
            first[days] = marts_seconds(plants[days][1])
            database.settle()
        print(f"{harness.machine(database)}; load {harness.load_average()}")
        for _ in range(WARM_UP_ROUNDS + ROUNDS):
            for days, (database, runner) in plants.items():
                database.execute(A_MINUTE)
                busy[days].append(marts_seconds(runner))

        print("| Days | Events | First build | Busy cycle |\n| --- | --- | --- | --- |")
        short, long = medians = [median(busy[days][WARM_UP_ROUNDS:]) for days in DAYS]
        for days, seconds in zip(DAYS, medians, strict=True):
            ((events,),) = plants[days][0].execute("select count(*) from dbo.util_history")
            print(f"| {days} | {events:,} | {first[days]:.3g} | {seconds:.3g} |")
    return 0 if harness.judge("Ten times the history", long / short, most=1.5) else 1


if __name__ == "__main__":
    sys.exit(main())
