"""A PostgreSQL server with a generated MES, and contenders that copy it, a process each."""

import json
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
import psycopg2

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))
from support.generated_mes import COLUMNS, KEYS, GeneratedMes  # noqa: E402
from support.postgres import PostgresServer  # noqa: E402

CURATOR = Path(sys.executable).with_name("curator")
OTHER_ROWS = 1_000
BUSY_ROWS = 3_000
# Each round adds a minute's rows, and the curator reads six minutes back. The median of the seven
# rounds that count is the sixth, so it meets the window of a plant that is always this busy.
WARM_UP_ROUNDS, ROUNDS = 2, 7


def start_server() -> PostgresServer:
    return PostgresServer(
        "scram-sha-256", fsync="on", timezone="UTC", shared_buffers="1GB", max_wal_size="16GB"
    )


class Database:
    """`rows` rows of item_prod, and a tenth as many old entries in the delete log."""

    def __init__(
        self, server: PostgresServer, name: str, rows: int, other_rows: int = OTHER_ROWS
    ) -> None:
        self.output = server.output(dbname=name)
        cursor(server.output()).execute(f"create database {name}")
        self._cursor = cursor(self.output)
        sizes = dict.fromkeys(KEYS, other_rows) | {"item_prod": rows}
        self.mes = GeneratedMes(self.execute, sizes, log_entries=rows // 10)
        self.settle()

    def execute(self, sql: str) -> list[Any]:
        self._cursor.execute(sql)
        return self._cursor.fetchall() if self._cursor.description else []

    def settle(self) -> None:
        """Do now what autovacuum and the checkpointer would do during someone else's turn."""
        self.execute("vacuum (analyze)")
        self.execute("checkpoint")

    def drop(self, schema: str) -> None:
        """A contender's schema, and those that it has named after it."""
        for (name,) in self.execute(f"select nspname from pg_namespace where nspname ~ '{schema}'"):
            self.execute(f"drop schema {name} cascade")

    def check_copy(self, schema: str, names: Iterable[str] = KEYS) -> None:
        """Exit unless every type has MES's count of rows, and the same hash of all their values."""
        for name in names:
            if self._fingerprint(schema, name) != self._fingerprint("dbo", name):
                sys.exit(f"{schema}.{name} does not have the rows of MES.")

    def _fingerprint(self, schema: str, name: str) -> list[Any]:
        row = ", ".join(
            f"{c}::timestamp" if k == "timestamp" else c for c, k in COLUMNS[name].items()
        )
        return self.execute(
            f"select count(*), sum(hash_record_extended(row({row}), 0)) from {schema}.{name}"
        )


class Contender:
    def __init__(self, process: "subprocess.Popen[str]", folder: Path) -> None:
        self._process, self.folder = process, folder
        self._answer()

    def cycle(self) -> float:
        """The seconds that the next cycle takes. The first load counts until it is whole."""
        return sum(self.batches())

    def batches(self) -> list[float]:
        """The seconds of each cycle until no load is under way. Each takes one batch of it."""
        cycles = [self.result()]
        while any("loading" in each for each in cycles[-1].get("types", [])):
            cycles.append(self.result())
        return [cycle["seconds"] for cycle in cycles]

    def result(self) -> Any:
        """All that the next cycle reports."""
        print(file=self._process.stdin, flush=True)
        return self._answer()

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self._process.pid}/status").read_text(encoding="utf-8")
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6

    def _answer(self) -> Any:
        assert self._process.stdout
        if line := self._process.stdout.readline():
            return json.loads(line)
        log = (self.folder / "log").read_text(encoding="utf-8")
        sys.exit(f"{self._process.args!r} stopped:\n{log[-4000:]}")


@contextmanager
def start(
    database: Database,
    schema: str,
    python: str,
    script: str,
    *options: str,
) -> Iterator[Contender]:
    job = {"output": database.output | {"schema": schema}, "keys": KEYS, "columns": COLUMNS}
    with tempfile.TemporaryDirectory(prefix="curator-bench-") as name:
        folder = Path(name)
        (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
        # Not in the contender: a runner takes a file as new as its parse for an edit, and rebuilds.
        write_profile(folder, database, schema=schema)
        with (
            (folder / "log").open("w") as log,
            subprocess.Popen(
                [python, HERE / "contenders" / script, *options],
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            ) as process,
        ):
            yield Contender(process, folder)


def write_profile(folder: Path, database: Database, **changes: str) -> None:
    profile = {"mes_curator": {"target": "bench", "outputs": {"bench": database.output | changes}}}
    (folder / "profiles.yml").write_text(json.dumps(profile), encoding="utf-8")


def machine(database: Database) -> str:
    ((version,),) = database.execute("show server_version")
    return (
        f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"Python {platform.python_version()}, PostgreSQL {version.split()[0]}"
    )


def load_average() -> str:
    return ", ".join(f"{load:.2f}" for load in os.getloadavg())


def judge(label: str, value: float, least: float = 0, most: float = float("inf")) -> bool:
    is_met = least <= value < most
    target = f"at least {least:g}" if least else f"under {most:g}"
    print(f"{label}: {value:.2f} ({target}{'' if is_met else ': MISSED'})")
    return is_met


def cursor(output: dict[str, Any]) -> Any:
    login = {name: output[name] for name in ("host", "port", "user", "password", "dbname")}
    connection = psycopg2.connect(**login)
    connection.autocommit = True
    return connection.cursor()
