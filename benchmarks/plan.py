"""A plan of a change to one mart, against the rebuild of that mart and its dependents.

    python benchmarks/plan.py

Exit 1 when the plan takes over 1.5 times as long. docs/reference/performance.md has the method.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import harness
from marts import HISTORY

from mes_curator.ops.project.copy import copy_project

EDIT = (
    "cast(good_prod as int) = 0 then coalesce(qty_prod, 0)",
    "cast(good_prod as int) = 0 then qty_prod / 2",
)


def timed(folder: Path, program: str, *arguments: str) -> tuple[float, str]:
    started = time.monotonic()
    command = [harness.CURATOR.with_name(program), *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stdout[-4000:] + done.stderr[-4000:])
    return time.monotonic() - started, done.stdout


def main() -> int:
    with harness.start_server() as server, tempfile.TemporaryDirectory() as name:
        folder, database = Path(name), harness.Database(server, "mes", 0, other_rows=0)
        database.execute(HISTORY.replace(":days", "365"))
        copy_project(folder)
        harness.write_profile(folder, database)
        timed(folder, "curator", "run", "--once")
        database.settle()
        model = folder / "models" / "marts" / "fct_production.sql"
        model.write_text(model.read_text("utf-8").replace(*EDIT), "utf-8")
        # So that each command finds a parse of its own to start from.
        timed(folder, "dbt", "parse")

        plan, printed = timed(folder, "curator", "plan", "--json")
        database.settle()
        rebuild, _ = timed(folder, "dbt", "run", "--select", "fct_production+")
        found = json.loads(printed)
        if found["edited"] != ["fct_production"] or not found["figures"]:
            sys.exit(f"The plan has missed the edit: {printed}")
        print(f"{harness.machine(database)}; load {harness.load_average()}")
        print(f"Plan of {len(found['tables'])} tables: {plan:.1f} s. Rebuild: {rebuild:.1f} s.")
    return 0 if harness.judge("Plan over rebuild", plan / rebuild, most=1.5) else 1


if __name__ == "__main__":
    sys.exit(main())
