"""`make soak`: runs the parts that the ledger lacks. docs/contributing.md gives the method."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

CHECKOUT = Path(__file__).parents[3]
FAULTS_A_PART = 250
MEMORY = Path("/dev/shm")
TOTALS = {
    "kinds": "Faults by kind",
    "moments": "What the process was in",
    "targets": "What they struck",
    "writes": "MES's writes",
    "commands": "The operator's commands",
    "sizes": "Sizes",
}


class PartFailed(Exception):
    pass


def run_part(seed, faults, home):
    """Its entry for the ledger. A part that fails leaves its files under `home`."""
    folder = Path(tempfile.mkdtemp(prefix="curator-soak-", dir=MEMORY if MEMORY.is_dir() else None))
    path = os.pathsep.join(str(CHECKOUT / name) for name in ("runner", "tests"))
    environment = os.environ | {"PYTHONPATH": path, "XDG_CACHE_HOME": str(home / "cache")}
    command = [sys.executable, "-P", "-m", "support.soak.part", str(seed), str(faults), folder]
    describe = ["git", "describe", "--always", "--dirty", "--exclude", "*"]
    commit = subprocess.run(describe, cwd=CHECKOUT, capture_output=True, text=True).stdout.strip()
    started = time.monotonic()
    part = subprocess.run(command, env=environment, capture_output=True, text=True)
    if part.returncode:
        (folder / "failure.log").write_text(part.stderr, encoding="utf-8")
        (home / "failed").mkdir(parents=True, exist_ok=True)
        kept = shutil.move(folder, home / "failed" / f"{seed}-{folder.name}")
        cause = part.stderr.rpartition("\nAssertionError: ")[2][-3000:].strip()
        raise PartFailed(f"Part {seed} failed. {cause}\nIts logs and database are in {kept}.")
    shutil.rmtree(folder)
    entry = {"seed": seed, "commit": commit or "unknown", "faults": faults}
    return entry | {"seconds": round(time.monotonic() - started)} | json.loads(part.stdout)


def read(ledger):
    lines = ledger.read_text(encoding="utf-8").splitlines() if ledger.exists() else []
    return {entry["seed"]: entry for entry in map(json.loads, lines)}


def print_totals(entries):
    totals = defaultdict(Counter)
    for entry in entries:
        totals["Faults by commit"][entry["commit"]] += entry["faults"]
        for name, heading in TOTALS.items():
            totals[heading].update(entry[name])
    for heading, counts in totals.items():
        click.echo(heading)
        for name, number in sorted(counts.items()):
            click.echo(f"  {name:<32}{number:>9,}")
    faults, seconds, cpu = (
        sum(x[name] for x in entries) for name in ("faults", "seconds", "cpu_seconds")
    )
    click.echo(f"{faults:,} faults in {len(entries)} parts: {seconds:,} s, and {cpu:,} s of CPU.")


@click.command(context_settings={"show_default": True})
@click.option("--faults", type=click.IntRange(1), default=1000, help="Rounded up to whole parts.")
@click.option("--jobs", type=click.IntRange(1), default=os.cpu_count(), help="Parts at once.")
@click.option("--seed", default=1, help="That of the first part. The next has the next number.")
@click.option("--part-size", type=click.IntRange(1), default=FAULTS_A_PART, help="In faults.")
@click.option(
    "--ledger",
    type=click.Path(dir_okay=False, resolve_path=True, path_type=Path),
    default=CHECKOUT / ".tools" / "soak" / "ledger.jsonl",
    help="Lists the parts that have passed. Those that fail are kept beside it.",
)
def main(faults, jobs, seed, part_size, ledger):
    """Exit 1 if a part fails. The others still run."""
    ledger.parent.mkdir(parents=True, exist_ok=True)

    def passes(seed):
        try:
            entry = run_part(seed, part_size, ledger.parent)
        except PartFailed as failure:
            click.echo(failure, err=True)
            return False
        with ledger.open("a", encoding="utf-8") as file:
            file.write(json.dumps(entry) + "\n")
        click.echo(f"Part {seed} passed: {part_size} faults in {entry['seconds']} s.")
        return True

    seeds = sorted(set(range(seed, seed - (-faults // part_size))) - read(ledger).keys())
    with ThreadPoolExecutor(jobs) as pool:
        failures = list(pool.map(passes, seeds)).count(False)
    print_totals(read(ledger).values())
    if failures:
        raise click.ClickException(f"Parts that failed: {failures}.")


if __name__ == "__main__":
    main()
