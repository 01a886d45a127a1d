"""docs/tutorial.md, followed with its own commands and edits beside a real service."""

import os
import re
import shlex
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import psycopg2
import pytest

from mes_curator.apps.demo import mes
from mes_curator.apps.demo.plant import Plant
from mes_curator.base.messages import is_file_in_use
from support.backend import MES_SCHEMA, write_profile
from support.site import ago
from support.small_project import replace

PAGE = (Path(__file__).parents[3] / "docs/tutorial.md").read_text("utf-8")
SHIFTS = (
    "select ent_id, shift_start_utc, rejected_qty, round(cast(oee as decimal(18, 9)), 6) "
    "from curated_marts.fct_oee_shift where shift_start_utc < '{}' order by 1, 2"
)
MONTHS = (
    "select ent_name, left(cast(shift_day as text), 7), sum(rejected_qty) "
    "from curated_marts.fct_oee_shift join curated_marts.dim_entity using (ent_id) group by 1, 2"
)
RESTATED = (
    "select ent_id, shift_start_utc, rejected_qty_before, rejected_qty_after "
    "from curated_marts.fct_oee_restatement where cause not like 'correction in MES%' "
    "order by restated_at_utc, 1, 2"
)


def step(number):
    return re.search(rf"^## {number}\. .*?(?=^## )", PAGE, re.DOTALL | re.MULTILINE)[0]


def blocks(number, language):
    return re.findall(rf"```{language}\n(.*?)\n```", step(number), re.DOTALL)


def assert_shows(output, block):
    """Each line of the block is there, whatever its numbers. `...` stands for anything."""

    def plain(text):
        return re.sub(r" +", " ", re.sub(r"\d+([,.]\d+)*", "0", text))

    for line in block.splitlines():
        pattern = ".*".join(re.escape(part.strip()) for part in plain(line).split("..."))
        assert re.search(pattern, plain(output)), f"{line}\nis not in\n{output}"


def until(look):
    deadline = time.monotonic() + 120
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


class Terminal:
    """Its environment is as if activated."""

    def __init__(self, folder):
        self.folder = folder
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("DBT_")}
        self.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def type(self, lines):
        """Returns the last command's output."""
        output = ""
        for words in map(shlex.split, lines.splitlines()):
            if words[0] == "cd":
                self.folder /= words[1]
            elif words != [".", ".venv/bin/activate"]:
                output = until(lambda words=words: self._run(words)).stdout
        return output

    def _run(self, words):
        done = subprocess.run(
            words, cwd=self.folder, env=self.env, capture_output=True, text=True, timeout=300
        )
        print(words, done.stdout, done.stderr)
        if words[0] == "dbt" and "Could not set lock" in done.stdout + done.stderr:
            return None
        assert done.returncode == 0
        return done

    @contextmanager
    def running(self, line, log):
        with log.open("w") as file:
            service = subprocess.Popen(
                shlex.split(line), cwd=self.folder, env=self.env, stdout=file, stderr=file
            )
        try:
            yield service
        finally:
            service.kill()
            service.wait()
            print(log.read_text("utf-8"))


def demo_on_duckdb(folder, _request):
    """Returns a function that runs a query."""
    Terminal(folder).type("curator demo")

    def connect():
        try:
            return duckdb.connect(folder / "curator-demo/plant.duckdb", read_only=True)
        except duckdb.IOException as error:
            assert is_file_in_use(str(error))

    def sql(query):
        with closing(until(connect)) as database:
            return database.execute(query).fetchall()

    return sql


def demo_on_postgres(folder, request):
    """The demo's plant, with a profile where the demo leaves one."""
    output = request.getfixturevalue("postgres_server").output()
    write_profile(folder / "curator-demo", output)
    login = {name: output[name] for name in ("host", "port", "dbname", "user", "password")}
    connection = psycopg2.connect(**login)
    request.addfinalizer(connection.close)
    connection.autocommit = True
    cursor, plant, rows = connection.cursor(), Plant(ago()), folder / "rows.csv"
    cursor.execute("drop schema if exists dbo, curated, curated_marts cascade; create schema dbo")
    cursor.execute(MES_SCHEMA.replace("create table ", "create table dbo."))
    plant.run_until(plant.last_shift_change)
    with duckdb.connect() as made:
        mes.create_tables(made)
        plant.mes.save(made)
        for (table,) in made.execute("select table_name from duckdb_tables()").fetchall():
            made.table(f"dbo.{table}").write_csv(str(rows), header=False)
            with rows.open(encoding="utf-8") as file:
                cursor.copy_expert(f"copy dbo.{table} from stdin csv", file)

    def sql(query):
        cursor.execute(query)
        return cursor.fetchall()

    return sql


def planned_rejects(plan):
    """{(entity, month): (before, after)}, from the plan's table of figures."""
    rows = re.findall(r"^  (\S.*?) +(\d{4}-\d\d) .*  ([\d,]+) to ([\d,]+)  ", plan, re.MULTILINE)
    return {(name, month): [int(x.replace(",", "")) for x in both] for name, month, *both in rows}


@pytest.mark.slow
@pytest.mark.on("duckdb", "postgres")
@pytest.mark.parametrize("demo", [demo_on_duckdb, demo_on_postgres])
def test_an_edit_is_planned_deployed_and_rolled_back_under_one_service(demo, tmp_path, request):
    sql, log = demo(tmp_path, request), tmp_path / "service.log"
    first, second = Terminal(tmp_path), Terminal(tmp_path)
    shifts = SHIFTS.format(ago(hours=10))

    def logged(pattern, start=0):
        assert service.poll() is None
        return re.search(pattern, log.read_text("utf-8")[start:], re.DOTALL)

    def switch(number):
        """Returns the log, up to the end of the cycle after the restatement."""
        start = len(log.read_text("utf-8"))
        second.type(blocks(number, "sh")[0])
        return until(lambda: logged(r".*(history restated.*Active: |ERROR)", start))[0]

    def rejects():
        return {(name, month): total for name, month, total in sql(MONTHS)}

    set_up, run = blocks(2, "sh")[0].rsplit("\n", 1)
    first.type(set_up)
    with first.running(run, log) as service:
        until(lambda: logged("Active: "))
        original, before = sql(shifts), rejects()

        second.type(blocks(3, "sh")[0])
        paths, edits = re.findall(r"`(models/\S+)`", step(3)), blocks(3, "sql")
        for path, old, new in zip(paths, edits[::2], edits[1::2], strict=True):
            replace(second.folder, path, old, new)
        plan = second.type(blocks(4, "sh")[0])
        assert sql(shifts) == original and sql(RESTATED) == []

        deploy = switch(5)
        after, restated = rejects(), sql(RESTATED)
        moved = {key: [before[key], after[key]] for key in before if before[key] != after[key]}
        assert moved and planned_rejects(plan) == moved
        assert sql("select count(*) from curated.item_prod where qty_scrap is null") == [(0,)]

        rollback = switch(6)
        assert sql(shifts) == original and rejects() == before
        undone = [(ent_id, start, new, old) for ent_id, start, old, new in restated]
        assert restated and sql(RESTATED) == restated + undone
        record = second.type(blocks(6, "sh")[1])

        service.send_signal(signal.SIGINT)
        assert service.wait(60) == 0

    assert not re.search(r"ERROR|failed|Holding|cycle stopped", log.read_text("utf-8"))
    shown = [block for number in (4, 5, 6) for block in blocks(number, "text")]
    for output, block in zip((plan, deploy, rollback, record), shown, strict=True):
        assert_shows(output, block)
