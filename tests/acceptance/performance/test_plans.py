"""A cycle's work follows the changes, not the history. PostgreSQL's own log is the witness."""

import re
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from mes_curator.core.service.run_log import RunLog
from support.backend import Backend
from support.generated_mes import BUSY_TYPES, DELETE_LOG, KEYS, NOW, GeneratedMes
from support.lake import Published
from support.postgres import PostgresServer
from support.site import Site

LARGE = ("item_prod", "util_history")
LARGE_ROWS, LOST_ROWS, PURGED_ROWS = 100_000, 17, 4000
EXPLAINING = {"session_preload_libraries": "auto_explain", "auto_explain.log_min_duration": 0}
EXPLAINING |= {"auto_explain.log_analyze": "on", "auto_explain.log_timing": "off"}
PAGE = Path(__file__).parents[3] / "docs/reference/performance.md"


@pytest.fixture(scope="module")
def logs(postgres_server, tmp_path_factory):
    """What the server logs of each kind of work: its statements, and their plans."""
    with (
        PostgresServer(log_statement="all", autovacuum="off", **EXPLAINING) as server,
        closing(Backend(server.output(), tmp_path_factory.mktemp("plans"))) as backend,
        closing(Site(backend, first_log_id=10**6)) as site,
        backend.engine.connect() as connection,
    ):

        def logged(status, **options):
            start = server.log.stat().st_size
            cycle = site.cycle(**options)
            assert {each["status"] for each in cycle["types"]} == status
            return server.log.read_bytes()[start:].decode()

        sizes = dict.fromkeys(KEYS, 10) | dict.fromkeys(LARGE, LARGE_ROWS)
        # A sweep reads the keys of the last week.
        mes = GeneratedMes(connection.exec_driver_sql, sizes, log_entries=50_000, days_ago=8)
        site.configure(load_batch_rows=LARGE_ROWS // 5)
        found = {"Batches": logged({"curated"})}
        mes.add(3000)
        site.cycle()
        connection.exec_driver_sql("analyze")
        mes.add(3000)
        # A forced cycle would also compare the keys of the lines' tables.
        found["Busy"] = logged({"curated", "unchanged"}, force=False)
        found["Idle"] = logged({"unchanged"}, force=False)
        site.delete("item_prod", 5)
        site.update("item_prod", "row_id = 6", qty_prod=1)
        found["Edit and delete"] = logged({"curated", "unchanged"})
        for name in BUSY_TYPES:
            site.last_ran(name, hours=2)
        found["Sweep"] = logged({"unchanged"})
        site.sql(f"delete from mes.item_prod where row_id between 501 and {500 + LOST_ROWS}")
        for command in (("verify", "--select", "item_prod"), ("doctor",)):
            start = server.log.stat().st_size
            assert f"item_prod: {LOST_ROWS} " in site.command(*command).stdout
            found[command[0]] = server.log.read_bytes()[start:].decode()
        found["Run log"] = added_to_the_run_log(site, server)
        found["Old deletes"] = old_deletes(site, logged)
        found["After a purge"] = after_a_purge(site, logged)
        found["Unnamed purge"] = unnamed_purge(site, logged)
        return found


def most_rows_handled(log):
    """By one step of any plan, over all its loops, with the rows that it passed over."""
    steps = re.findall(r"actual rows=([\d.]+) loops=(\d+)((?:(?!actual rows=).)*)", log, re.DOTALL)
    passed_over = re.compile(r"Rows Removed by [\w ]+: (\d+)").findall
    return max(
        (float(rows) + sum(map(int, passed_over(details)))) * int(loops)
        for rows, loops, details in steps
    )


def added_to_the_run_log(site, server):
    old = f"select {NOW} - n * interval '1 minute', 'here', 'wo' from generate_series(2, 20000) n"
    site.sql(f"insert into curated.staging_run_log (finished_at_utc, host, step) {old}")
    site.sql("analyze curated.staging_run_log")
    log, start = RunLog(site.session.state, "here", interval=5), server.log.stat().st_size
    for _ in range(2):
        log.append([{"step": "wo", "status": "curated", "upserted": 1}])
    return server.log.read_bytes()[start:].decode()


def test_a_short_interval_adds_to_the_run_log_without_reading_it_all(logs):
    assert "Update on staging_run_log" in logs["Run log"]
    assert most_rows_handled(logs["Run log"]) < 100


def old_deletes(site, logged):
    """Over 100 deletes of old rows, which are too scattered for a purge."""
    scattered = "from mes.util_history where mod(log_id, 800) = 0"
    entries = f"select 1500000 + log_id, {NOW}, 'util_history', log_id, 'Client' {scattered}"
    site.sql(f"insert into mes.{DELETE_LOG} {entries}; delete {scattered}")
    return logged({"curated", "unchanged"})


def test_scattered_deletes_of_old_rows_are_weighed_without_reading_every_row(logs):
    steps = re.findall(r"actual rows=([\d.]+) loops=(\d+)", logs["Old deletes"])

    assert "as may_be_purge" in logs["Old deletes"]
    assert max(float(rows) * int(loops) for rows, loops in steps) < LARGE_ROWS / 2


def after_a_purge(site, logged):
    """An idle cycle ten minutes later. The log has a gap, and no build has moved a window."""
    purged = f"from mes.item_prod where row_id between 1001 and {1000 + PURGED_ROWS}"
    entries = f"select 2000000 + row_id, {NOW}, 'item_prod', row_id, 'Purge' {purged}"
    site.sql(f"insert into mes.{DELETE_LOG} {entries}; delete {purged}")
    site.cycle()
    for table, column in (
        (f"mes.{DELETE_LOG}", "deleted_time_utc"),
        ("curated.item_prod_departures", "departed_at_utc"),
        ("curated.staging_write_status", "curated_through_utc"),
    ):
        site.sql(f"update {table} set {column} = {column} - interval '10 minutes'")
    return logged({"unchanged"})


def test_an_idle_cycle_leaves_the_entries_of_a_purge_behind(logs):
    read = re.findall(rf"Scan .*on {DELETE_LOG}.*actual rows=(\d+)", logs["After a purge"])
    passed_over = re.findall(r"Rows Removed by Filter: (\d+)", logs["After a purge"])

    assert read and max(map(int, read + passed_over)) < PURGED_ROWS / 2


def unnamed_purge(site, logged):
    """The oldest rows leave under a context that no var names, so their shape is weighed."""
    purged = f"from mes.util_history where log_id <= {PURGED_ROWS}"
    entries = f"select 3000000 + log_id, {NOW}, 'util_history', log_id, 'Job' {purged}"
    site.sql(f"insert into mes.{DELETE_LOG} {entries}; delete {purged}")
    log = logged({"curated", "unchanged"})
    held = "select count(*) from curated.util_history_departures where departure = 'held'"
    assert site.value(held) > PURGED_ROWS * 0.99
    return log


def test_the_rows_of_a_purge_are_not_read_again_for_each_of_them(logs):
    assert most_rows_handled(logs["Unnamed purge"]) < PURGED_ROWS**2 / 10


def rows_read(scan):
    """A scan may never run, or stop at its first rows."""
    found = re.findall(r"(?:actual rows=|Rows Removed by Filter: )(\d+)", scan.split("->")[0])
    return sum(map(int, found))


@pytest.mark.parametrize("cycle", ["Busy", "Idle", "Edit and delete", "Sweep"])
def test_no_large_table_is_read_whole(logs, cycle):
    large = "|".join((*LARGE, DELETE_LOG))
    scans = re.findall(
        rf"(?:Scan|Scan Backward) (?:using \w+ )?on (?:{large})\b.*\n.*(?:\n\s*Rows Removed.*)?",
        logs[cycle],
    )

    assert len(scans) >= len(LARGE)
    unbounded = [scan for scan in scans if not re.search("(Index|Recheck) Cond", scan)]
    # A sweep counts up to 10,001 rows, to know whether the table is small.
    allowed = [*range(10), *([10_001] if cycle == "Sweep" else [])]
    assert [scan for scan in unbounded if rows_read(scan) not in allowed] == []


def test_no_batch_reads_the_rows_of_the_batches_before_it(logs):
    passed_over = re.findall(r"Rows Removed by (?:Join )?Filter: (\d+)", logs["Batches"])

    assert logs["Batches"].count("as has_rows") >= 4 * len(LARGE)
    assert max(map(int, passed_over), default=0) <= LARGE_ROWS // 5


def test_a_first_load_copies_rows_straight_from_the_scan_of_mes(logs):
    plans = logs["Batches"].split("LOG:  ")
    filling = re.compile(r'Query Text: .*\n\s*create table \S+"item_prod" as').search
    (plan,) = filter(filling, plans)

    assert "Subquery Scan" not in plan and "Join" not in plan


@pytest.mark.parametrize("command", ["verify", "doctor"])
def test_the_delete_log_is_not_read_again_for_each_row_that_mes_lost(logs, command):
    steps = re.findall(r"actual rows=([\d.]+) loops=(\d+)", logs[command])

    assert LARGE_ROWS <= max(float(rows) * int(loops) for rows, loops in steps) < 2 * LARGE_ROWS


@pytest.mark.parametrize("cycle", ["Busy", "Idle"])
def test_the_docs_give_the_number_of_round_trips(logs, cycle):
    sent = logs[cycle].count("LOG:  statement:")

    assert f"| {cycle} | {sent} |" in PAGE.read_text(encoding="utf-8")


def test_no_mart_reads_its_history_for_each_row_or_to_build_and_publish_a_minute(tmp_path):
    plant = (PAGE.parents[2] / "benchmarks/plant.sql").read_text(encoding="utf-8")
    history, a_minute = plant.replace(":days", "20").split("-- A minute\n")
    with (
        PostgresServer(autovacuum="off", **EXPLAINING) as server,
        closing(Backend(server.output(), tmp_path)) as backend,
        backend.engine.connect().execution_options(no_parameters=True) as connection,
    ):
        backend.reset()
        with closing(Site(backend)) as site:
            cycles, lake = [], Published(site, tmp_path / "lake")
            for statements in (history, a_minute):
                connection.exec_driver_sql(statements.replace("dbo.", f"{backend.mes}."))
                connection.exec_driver_sql("analyze")
                start = server.log.stat().st_size
                built = site.cycle(marts=True)["marts"]["built"]
                cycles.append(server.log.read_bytes()[start:].decode().split("LOG:  duration"))
                start = server.log.stat().st_size
                lake.publish()
                publishing = server.log.read_bytes()[start:].decode().split("LOG:  duration")
            events = site.value("select count(*) from mes.util_history")
            shifts = site.value("select count(*) from mes.shift_history")

    first, plans = cycles
    limits = {"dim_shift": 5 * shifts, "fct_oee_job": 3 * events}
    handled = {
        mart: max(most_rows_handled(plan) for plan in first if f"Insert on {mart} " in plan)
        for mart in limits
    }
    assert {mart: rows for mart, rows in handled.items() if rows > limits[mart]} == {}
    of_marts = [plan for plan in plans if "mes_curator.fct_" in plan and "actual rows" in plan]
    assert {"fct_oee_shift", "fct_utilization_event"} <= set(built)
    assert max(map(most_rows_handled, of_marts)) < events / 2
    reads = re.compile(r'Query Text: .* from \S+"(fct_\w+)" as published').search
    sent = [(found[1], most_rows_handled(plan)) for plan in publishing if (found := reads(plan))]
    queries = Counter(mart for mart, _ in sent)
    assert {"fct_changeover", "fct_lot_genealogy"} <= set(queries)
    # Ten machines have changed, and one old event.
    assert {mart: count for mart, count in queries.items() if count > 40} == {}
    assert {mart for mart, rows in sent if rows > events / 2} == set()
