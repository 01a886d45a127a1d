"""`curator run` and `curator redo`, with real dbt, the real lease and the version 3 SDK."""

import ctypes
import json
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from mes_curator.redo.configuration import VARIABLE
from support.senzing.native import SDK_FOLDERS
from support.senzing.tables import Queue
from support.site import ago

one_database = pytest.mark.on("postgres", "sqlserver")
LICENCE = "AQAAADgCAAAAAAAAU2VuemluZyBQdWJsaWMgVGVzdA=="


@pytest.fixture(autouse=True)
def senzing(library, native, queue, monkeypatch):
    """Load the SDK in this process, which has the parsed project, and unload it afterwards."""
    ctypes.CDLL(str(library / "libG2.so"))
    monkeypatch.syspath_prepend(SDK_FOLDERS["senzing3"])
    monkeypatch.setenv("STAND_IN_FOLDER", str(native.folder))
    monkeypatch.setenv(VARIABLE, queue.configuration(PIPELINE={"LICENSESTRINGBASE64": LICENCE}))
    unload_senzing()
    yield
    unload_senzing()


def unload_senzing():
    for name in [name for name in sys.modules if name.startswith("senzing")]:
        del sys.modules[name]


def good(count):
    return [f"good {number}" for number in range(count)]


def add_units(site, count):
    values = ", ".join(f"({number}, '2026-01-01')" for number in range(count))
    site.sql(f"insert into mes.uom (uom_id, last_edit_at) values {values}")


def curator(site, line, exit_code=0):
    """Returns the one line of JSON, and the log."""
    outcome = site.command(*line.split(), "--json")
    assert outcome.exit_code == exit_code, outcome.stderr
    return json.loads(outcome.stdout), outcome.stderr


def counts(cycle):
    return tuple(cycle["redo"][name] for name in ("processed", "failed", "remaining"))


def statuses(cycle):
    return [each["status"] for each in cycle["types"]]


@one_database
@pytest.mark.parametrize(
    ("units", "settings", "between"),
    [
        (1000, "", 1000),
        (999, "", 0),
        (5, "--redo-after-rows 5 --redo-blocks-between-types 2 --redo-block-size 70", 140),
    ],
)
def test_a_short_drain_between_types_and_the_rest_at_the_end(site, queue, units, settings, between):
    add_units(site, units)
    site.insert("item_prod", row_id=1)
    queue.add(good(1250))
    queue.execute("create table deletes (at text)")
    queue.execute(
        "create trigger noted after delete on SYS_EVAL_QUEUE"
        " begin insert into deletes values (strftime('%Y-%m-%d %H:%M:%f', 'now')); end"
    )
    cycle, log = curator(site, f"run --once -s uom -s item_prod {settings}")
    assert (statuses(cycle), counts(cycle)) == (["curated", "curated"], (1250, 0, 0))
    assert "redo 1,250 done, 0 failed, 0 left" in log
    deletes = [datetime.fromisoformat(at) for (at,) in queue.execute("select at from deletes")]
    built = [
        site.value(f"select max(curated_at_utc) from curated.{t}") for t in ("uom", "item_prod")
    ]
    assert [sum(at < each for at in deletes) for each in built] == [0, between]


@one_database
def test_a_short_drain_in_which_every_row_fails_does_not_cancel_the_last(site, queue):
    add_units(site, 1)
    queue.add(["FAIL:1008E|Deadlock"] * 120 + good(30))
    settings = "--redo-after-rows 1 --redo-block-size 10"
    cycle, _ = curator(site, f"run --once -s uom -s item_prod {settings}", exit_code=1)
    assert counts(cycle) == (30, 120, 120)
    assert "Every redo row of this drain failed" in cycle["redo"]["error"]


@one_database
def test_once_leaves_a_backlog_that_outlasts_the_interval(site, queue, native):
    site.sql(
        f"update {site.session.state.tables['staging_type_config']} set is_enabled = :no", no=False
    )
    queue.add(good(3000))
    native.set("delay_ms", 5)
    cycle, _ = curator(site, "run --once --no-marts --interval 1 --redo-threads 1")
    processed, _, remaining = counts(cycle)
    # A block takes half a second at least, so a third cannot begin in time.
    assert processed in (100, 200) and cycle["seconds"] >= 1
    assert remaining == len(queue.messages()) == 3000 - processed


@one_database
def test_a_cycle_with_no_time_left_still_drains_one_block(site, queue):
    queue.add(["FAIL:0033E|Unknown record"] * 100 + good(250))
    assert counts(curator(site, "run --once -s uom --interval 0")[0]) == (0, 100, 350)
    assert counts(curator(site, "run --once -s uom --interval 0")[0]) == (100, 0, 250)


@one_database
@pytest.mark.parametrize("command", ["run --once -s uom", "redo"])
def test_a_runner_that_loses_the_lease_stops_at_the_next_block(site, queue, native, command):
    def take_over():
        try:
            native.wait_until_paused()
            site.sql("update curated.staging_curator_status set mes_curator_service_host = 'other'")
        finally:
            native.set("resume")

    queue.add([*good(150), "PAUSE", *good(349)])
    with ThreadPoolExecutor() as pool:
        taken = pool.submit(take_over)
        cycle, log = curator(site, f"{command} --redo-threads 1")
    taken.result()
    assert (cycle["state"], cycle["holder"]) == ("holding", "other")
    # The third block may have been handed out by then.
    assert counts(cycle) in [(200, 0, 300), (300, 0, 200)]
    processed = counts(cycle)[0]
    assert "Lost the lease" in log
    cycle, log = curator(site, command)
    assert (cycle["state"], cycle["redo"]) == ("holding", None)
    assert "Holding: other has the lease" in log
    assert (len(native.received), native.read("calls")) == (processed, ["init", "destroy"])


@one_database
def test_an_expired_licence_deletes_nothing_while_curation_goes_on(site, queue, native):
    add_units(site, 1)
    site.insert("item_prod", row_id=1)
    queue.add(good(250))
    native.set("process_error", f"0999E|License {LICENCE} has expired")
    cycle, log = curator(site, "run --once -s uom -s item_prod --redo-after-rows 1", exit_code=1)
    assert (statuses(cycle), site.live("item_prod")) == (["curated", "curated"], [1])
    assert counts(cycle) == (0, 0, 250) and len(queue.messages()) == 250
    stored = site.value("select error from curated.staging_run_log where step = 'redo'")
    for text in (log, stored, cycle["redo"]["error"]):
        assert text.count("License *** has expired") == text.count("Renew the Senzing") == 1
        assert LICENCE[:12] not in text


@one_database
def test_a_bad_set_up_is_one_message_and_curation_still_runs(site, queue, monkeypatch, tmp_path):
    def no_sdk():
        monkeypatch.setenv(VARIABLE, queue.configuration())
        monkeypatch.setitem(sys.modules, "senzing", None)

    def configured(text):
        return lambda: monkeypatch.setenv(VARIABLE, text)

    missing = {"CONNECTION": f"sqlite3://na:na@{tmp_path}/missing.db"}
    faults = {
        "is not valid JSON": configured('{"SQL": {"CONNECTION": "mssql://sa:hunter2pw@DSN"'),
        "is encrypted": configured(queue.configuration(DATA_ENCRYPTION={"A_KEY": "hunter2pw"})),
        "missing.db cannot be used": configured(queue.configuration(SQL=missing)),
        "SDK is not installed": no_sdk,
    }
    queue.add(["one"])
    for number, (cause, arrange) in enumerate(faults.items()):
        arrange()
        site.insert("uom", uom_id=number)
        # With no time left for a drain, the fault must show all the same.
        cycle, log = curator(site, "run --once --force -s uom --interval 0", exit_code=1)
        assert cycle["types"][0]["upserted"] == 1
        assert log.count("error:") == log.count(cause) == 1 and cause in cycle["redo"]["error"]
        assert "hunter2pw" not in log
    assert "SDK is not installed" in curator(site, "redo", exit_code=1)[1]
    assert queue.messages() == ["one"]


@one_database
def test_when_redo_is_off(site, monkeypatch):
    monkeypatch.delenv(VARIABLE)
    assert curator(site, "run --once -s uom")[0]["redo"] is None
    assert "senzing" not in sys.modules
    refusal = site.command("redo")
    assert refusal.exit_code == 2 and f"Set {VARIABLE}" in refusal.stderr


def test_redo_drains_lists_and_retries(site, queue, native, monkeypatch):
    queue.add(["FAIL:0033E|Unknown récord 漢"], ENT_SRC_KEY="O'Brien\x1b[2J")
    queue.add(["FAIL:2207E|No such source", *good(3)])
    cycle, log = curator(site, "redo")
    assert (cycle["state"], cycle["types"], counts(cycle)) == ("active", [], (3, 2, 2))
    assert "Redo: 3 done, 2 failed, 2 left" in log
    assert site.value("select mes_curator_service_host from curated.staging_curator_status") is None

    listed, _ = curator(site, "redo --failed")
    ids = {failure["error_code"]: failure["redo_id"] for failure in listed["failures"]}
    assert (listed["total"], set(ids)) == (2, {33, 2207})
    assert counts(curator(site, f"redo --retry {ids[33].upper()}")[0]) == (0, 1, 2)
    assert site.command("redo", "--failed", "--limit", "1").stdout.splitlines() == [
        f"{ids[33]}  SUPPLIERS/O'Brien?[2J  attempts: 2, set aside  0033E|Unknown récord 漢",
        "These are the latest 1 of 2. Raise --limit to see more.",
    ]

    native.set("healed")
    with monkeypatch.context() as shell:  # An operator's, without Senzing's secrets.
        shell.delenv(VARIABLE)
        assert curator(site, "redo --retry-all")[0] == {"released": 2}
    assert len(queue.messages()) == 2
    assert counts(curator(site, "redo")[0]) == (2, 0, 0)
    assert site.command("redo", "--failed").stdout == "No redo row has failed.\n"


@pytest.fixture
def queue_4(senzing, tmp_path, monkeypatch):
    queue = Queue.in_sqlite(tmp_path / "schema 4.db", "4")
    monkeypatch.setenv(VARIABLE, queue.configuration())
    return queue


def check_only_redo(site):
    site.configure(quiet_hours=0)
    config = site.session.state.tables["staging_type_config"]
    site.sql(f"update {config} set is_enabled = :no", no=False)


def strict_status(site, exit_code):
    """The checks that fail, and the backlog."""
    found, _ = curator(site, "status --strict", exit_code)
    return [reason["check"] for reason in found["reasons"]], found["redo"]["backlog"]


@pytest.mark.parametrize("fixture", ["queue", "queue_4"])
def test_strict_status_fails_while_all_300_rows_are_set_aside(
    site, native, request, monkeypatch, fixture
):
    queue = request.getfixturevalue(fixture)
    check_only_redo(site)
    queue.add([f"FAIL:2207E|No such source é\\{number}" for number in range(300)])
    assert strict_status(site, 0) == ([], 300)
    assert counts(curator(site, "run --once --no-marts")[0]) == (0, 300, 300)
    assert curator(site, "status")[0]["redo"]["backlog"] == 300
    assert strict_status(site, 1) == (["redo_set_aside"], 300)
    with monkeypatch.context() as shell:  # A monitor's, without Senzing's secrets.
        shell.delenv(VARIABLE)
        (reason,) = curator(site, "status --strict", exit_code=1)[0]["reasons"]
        assert reason["check"] == "redo_set_aside" and ": 300." in reason["message"]
        listed = site.command("redo", "--failed", "--limit", "300").stdout.splitlines()
    assert {line.split()[1] for line in listed} == {f"SUPPLIERS/key-{n:07}" for n in range(1, 301)}

    native.set("healed")
    assert counts(curator(site, "redo --retry-all")[0]) == (300, 0, 0)
    assert sorted(native.received[:300]) == sorted(native.received[300:])
    assert strict_status(site, 0) == ([], 0)


@one_database
def test_redo_records_its_outcome_as_the_service_does(site, queue_4, native):
    check_only_redo(site)
    queue_4.request("7", "good")
    native.set("process_error", "0999E|License has expired")
    curator(site, "redo", exit_code=1)
    site.sql("delete from curated.staging_run_log")
    assert strict_status(site, 1) == (["redo_failing"], 1)
    native.unset("process_error")
    curator(site, "redo")
    assert strict_status(site, 0) == ([], 0)


def test_status_reads_a_copy_that_has_no_table_of_messages_yet(site, queue_4):
    check_only_redo(site)
    queue_4.request("7", "good")
    site.sql("drop table curated.staging_redo_message")
    assert strict_status(site, 0) == ([], 1)
    assert "staging_redo_message" not in site.tables()


@one_database
def test_doctor_passes_a_schema_4_queue_before_the_first_start(site, queue_4):
    run = site.command("doctor")

    assert "The queue is readable and the engine starts." in run.stdout, run.stdout
    assert not site.tables()


@one_database
def test_wrong_usage_is_exit_2_and_drains_nothing(site, queue):
    queue.add(["one"])
    for line, message in {
        "redo --retry 0123": "No failed redo row has the id '0123'",
        "redo --failed --retry-all": "Give only one of",
        "redo --follow --failed": "Give only one of",
        "redo --interval 9": "needs --follow",
        "redo --redo-threads 0": "--redo-threads",
        "run --once --redo-block-size 2001": "between 1 and 2000",
    }.items():
        refusal = site.command(*line.split())
        assert refusal.exit_code == 2 and message in refusal.stderr
    assert queue.messages() == ["one"]


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def follow(site, meanwhile):
    """The lines of JSON of `redo --follow`, which is stopped when `meanwhile` is done."""

    def then_stop():
        try:
            until(lambda: signal.getsignal(signal.SIGTERM) is not ignore)
            meanwhile()
        finally:
            signal.raise_signal(signal.SIGTERM)

    previous = signal.signal(signal.SIGTERM, ignore := lambda *_: None)
    try:
        with ThreadPoolExecutor() as pool:
            done = pool.submit(then_stop)
            run = site.command("redo", "--follow", "--interval", "0.1", "--json", "--host", "me")
        done.result()
    finally:
        signal.signal(signal.SIGTERM, previous)
    assert run.exit_code == 0, run.stderr
    return [json.loads(line) for line in run.stdout.splitlines()], run.stderr


HOLDER = "select mes_curator_service_host from curated.staging_curator_status"


@pytest.mark.on("postgres")
def test_follow_drains_without_end_and_without_a_mes(site, queue):
    site.sql("drop schema dbo cascade")
    queue.add(good(150))

    def meanwhile():
        until(lambda: not queue.messages())
        assert site.value(HOLDER) == "me"
        time.sleep(0.5)
        queue.add(["later"])
        until(lambda: not queue.messages())

    rounds, log = follow(site, meanwhile)

    assert [counts(each)[0] for each in rounds] == [150, 1]
    assert site.value(HOLDER) is None
    assert "warning" not in log and "error" not in log and log.endswith("Stopped.\n")


@pytest.mark.on("postgres")
def test_follow_waits_for_the_lease_and_outlives_a_fatal_error(site, queue, native):
    site.curate("uom")
    lease = "update curated.staging_curator_status set mes_curator_service_host = :host"
    site.sql(f"{lease}, service_last_ran_utc = :now", host="other", now=ago())
    native.set("process_error", "0999E|License has expired")
    queue.add(["one"])
    asked = "select count(*) from pg_stat_activity where query like '%AS age%'"
    asked += " and pid <> pg_backend_pid()"
    logged = "select max(finished_at_utc) from curated.staging_run_log where step = 'redo'"

    def meanwhile():
        until(lambda: site.value(asked))
        assert native.received == []
        site.sql(lease, host=None)
        until(lambda: site.value(logged))
        first = site.value(logged)
        until(lambda: site.value(logged) > first)
        native.unset("process_error")
        until(lambda: not queue.messages())

    rounds, log = follow(site, meanwhile)

    assert (rounds[0]["state"], rounds[0]["holder"]) == ("holding", "other")
    assert "expired" in rounds[1]["redo"]["error"] and counts(rounds[-1]) == (1, 0, 0)
    assert site.value("select count(*) from curated.staging_run_log where step = 'redo'") == 1
    assert log.count("Holding") == 1 and "nothing is curated while this process" in log
    assert site.value("select status from curated.staging_step_result where step = 'redo'") == "ok"


@one_database
def test_strict_status_notices_that_a_site_with_no_mes_has_no_runner(site):
    check_only_redo(site)
    curator(site, "redo")
    assert strict_status(site, 0) == ([], 0)

    site.sql(
        "update curated.staging_curator_status set service_last_ran_utc = :at", at=ago(hours=1)
    )

    assert strict_status(site, 1) == (["late"], 0)


@pytest.mark.parametrize("command", ["run --once -s uom --redo-with-info", "redo --with-info"])
def test_with_info_keeps_the_entities_where_a_model_finds_them(site, queue, command):
    queue.add(good(2))
    assert counts(curator(site, command)[0]) == (2, 0, 0)
    source = site.session.dbt.manifest.sources["source.mes_curator.senzing.staging_redo_entity"]
    assert site.value(f"select sum(entity_id) from {source.relation_name}") == 2_000_002
    published = [table["name"] for table in site.session.dbt.ask("published_tables")]
    assert "uom" in published and not [name for name in published if "redo" in name]
