"""The commands by which an operator steers a running service."""

import json
import threading

import pytest

from support.site import ago


def changes(site, *arguments):
    run = site.command(*arguments, "--json")
    assert run.exit_code == 0, run.stderr
    return json.loads(run.stdout)["changes"]


def refusal(site, *arguments):
    run = site.command(*arguments)
    assert run.exit_code == 2
    return run.stderr


def by_type(service):
    return {each.name: each for each in service.cycle().types}


def test_a_running_service_obeys_the_schedule_and_each_change_is_recorded(site, monkeypatch):
    monkeypatch.setenv("SUDO_USER", "o'neil")
    service = site.runner(select=("wo", "job"))
    service.cycle()

    assert "no type 'jb'" in refusal(site, "pause", "wo", "jb")
    assert "--all" in refusal(site, "pause")
    assert "Name the type" in refusal(site, "schedule", "--every", "5")
    changes(site, "pause", " WO ")
    site.insert("wo", wo_id="W")
    assert list(by_type(service)) == ["job"]

    changes(site, "resume", "wo")
    changes(site, "schedule", "wo", "--order", "0")
    assert [(each.name, each.upserted) for each in service.cycle().types] == [("wo", 1), ("job", 0)]

    changes(site, "schedule", "wo", "--every", "60")
    assert list(by_type(service)) == ["job"]
    changes(site, "retry", "wo")
    assert [list(by_type(service)) for _ in range(2)] == [["wo", "job"], ["job"]]

    (listed,) = json.loads(site.command("schedule", "wo", "--json").stdout)["types"]
    assert (listed["curate_frequency"], listed["processing_order"]) == (60, 0)
    assert "schedule by o'neil@" in site.command("schedule").stdout
    log = site.rows("curated.staging_operator_log")
    assert [row["command"] for row in log] == ["pause", "resume", "schedule", "schedule", "retry"]
    assert json.loads(log[3]["details"])["before"] == {"curate_frequency": 0}


def test_retry_ends_a_back_off_once(site):
    service = site.runner(select=("wo",))
    site.sql("alter table mes.wo rename to away")
    assert "`curator pause wo`" in by_type(service)["wo"].error
    site.sql("update curated.staging_type_result set failures = 9 where status = 'failed'")
    assert by_type(service)["wo"].retry_at

    assert [each["subject"] for each in changes(site, "retry")] == ["wo"]
    assert [by_type(service)["wo"].retry_at is None for _ in range(2)] == [True, False]

    site.sql("alter table mes.away rename to wo")
    changes(site, "reload", "wo")
    assert not service.cycle().has_failed


def test_reload_reads_again_and_never_skips_ahead(site):
    service = site.runner(select=("wo",))
    service.cycle()
    for name, days in (("older", 9), ("old", 4)):
        site.insert("wo", wo_id=name, last_edit_at=ago(days=days))

    assert "future" in refusal(site, "reload", "wo", "--since", str(ago(days=-1)))
    assert "such as" in refusal(site, "reload", "wo", "--since", "1/2/2026")
    changes(site, "reload", "wo", "--since", f"{ago(days=4, hours=-10)}+12:00")
    changes(site, "reload", "wo", "--since", str(ago(minutes=1)))
    assert by_type(service)["wo"].upserted == 1

    site.sql("delete from mes.wo where wo_id = 'old'")
    changes(site, "reload", "wo")
    service.cycle()
    assert site.sql("select wo_id from curated.wo order by 1") == [("old",), ("older",)]


def test_a_reload_during_a_load_begins_it_again(site):
    site.configure(load_batch_rows=2)
    for key in range(1, 6):
        site.insert("uom", uom_id=key, description="first", last_edit_at=ago(days=9))
    service = site.runner(select=("uom",), interval=0)
    assert by_type(service)["uom"].loading
    site.sql("update mes.uom set description = 'second'")

    changes(site, "reload", "uom")

    assert any(not by_type(service)["uom"].loading for _ in range(9))
    assert site.sql("select distinct description from curated.uom") == [("second",)]


@pytest.mark.on("postgres")
def test_a_build_that_is_under_way_does_not_undo_a_reload(site):
    site.curate("wo")
    with site.backend.engine.connect() as build:
        build.exec_driver_sql("begin transaction")
        raised = "update curated.staging_write_status set last_mes_polled_at_utc = :now"
        site.sql(raised, build, now=ago())
        changes(site, "pause", "wo")
        commit = threading.Timer(1, build.exec_driver_sql, ["commit"])
        commit.start()
        (change,) = changes(site, "reload", "wo")
        commit.join()

    assert site.marks("wo")["last_mes_polled_at_utc"] is None
    assert "after `curator resume wo`" in change["message"]


@pytest.mark.every_database
def test_fill_copies_only_from_a_retired_column_and_rounds_nothing(site):
    site.sql("alter table mes.uom add column old_size numeric(9, 1)")
    for key, size in ((1, 2), (2, 2.5), (3, None)):
        site.insert("uom", uom_id=key, old_size=size)
    site.curate("uom")
    site.update("uom", "uom_id = 1", old_size=3)
    site.curate("uom")
    site.sql("delete from mes.uom")
    site.sql("alter table mes.uom drop column old_size")
    site.sql("alter table mes.uom add column new_size int")
    site.curate("uom")

    assert "had these: old_size" in refusal(site, "fill", "uom", "new_size", "--from", "uom_id")
    assert "gave no column" in refusal(site, "fill", "uom", "size", "--leave-null")
    (change,) = changes(site, "fill", "uom", "New_Size", "--from", "OLD_SIZE")

    assert (change["rows"], change["versions"], change["unfit"]) == (1, 1, 1)
    assert site.sql("select new_size from curated.uom order by uom_id") == [(3,), (None,), (None,)]
    assert site.sql("select new_size from curated.uom_versions") == [(2,)]


def test_forget_ends_the_report_of_a_step_and_of_a_lake(site):
    assert site.session
    site.sql("insert into curated.staging_step_result values ('marts', 'failed', null, 'Broken')")
    site.sql("insert into curated.staging_lake_status (lake_uri) values ('s3://a/b'), ('/other')")
    assert "Broken" in site.command("status", "--strict").stdout

    assert "marts, redo, /other, s3://a/b" in refusal(site, "forget", "marts", "s3://a")
    changes(site, "forget", "Marts", "S3://a/b/")

    status = json.loads(site.command("status", "--strict", "--json").stdout)
    assert "marts_failing" not in [each["check"] for each in status["reasons"]]
    assert [each["uri"] for each in status["lakes"]] == ["/other"]


def test_give_up_discards_only_a_failed_request_that_the_curator_holds(site):
    assert site.session
    site.sql("insert into curated.staging_redo_failure (redo_id) values ('a'), ('b'), ('queued')")
    copies = "curated.staging_redo_message"
    site.sql(f"insert into {copies} (redo_id, copy_id) values ('a', '1'), ('b', '1'), ('new', '1')")

    assert "No failed redo row" in refusal(site, "redo", "--give-up", "new")
    assert "does not hold" in refusal(site, "redo", "--give-up", "a,queued")
    changes(site, "redo", "--give-up", "A")

    assert site.sql(f"select redo_id from {copies} order by 1") == [("b",), ("new",)]
    assert len(site.rows("curated.staging_redo_failure")) == 2
