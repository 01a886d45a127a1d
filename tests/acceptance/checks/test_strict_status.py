"""`curator status --strict`."""

import json
from contextlib import closing
from datetime import timedelta

import pytest

from mes_curator.core.service.cycle import Curator
from mes_curator.core.service.journal import Journal
from mes_curator.core.service.results import DrainResult
from mes_curator.core.service.run_options import RunOptions
from support.backend import Backend
from support.doctor import only_enable
from support.site import Site, ago

# The state tables of the first release, each with its number of columns.
FIRST_RELEASE = {
    "staging_curator_format": 1,
    "staging_curator_status": 4,
    "staging_mart_backlog": 4,
    "staging_mart_status": 5,
    "staging_redo_failure": 12,
    "staging_run_log": 9,
    "staging_type_config": 5,
    "staging_type_result": 7,
    "staging_write_status": 6,
}


def reasons(site):
    """{check: message}"""
    run = site.command("status", "--strict", "--json")
    found = json.loads(run.stdout)
    assert run.exit_code == (1 if found["reasons"] else 0) and found["ok"] != bool(run.exit_code)
    return {reason["check"]: reason["message"] for reason in found["reasons"]}


def test_every_enabled_type_needs_its_table_and_one_event_a_recent_stamp(site):
    only_enable(site, "wo", "uom")
    site.insert("wo", wo_id="old", last_edit_at=ago(days=3))
    site.insert("uom", uom_id=1)
    site.curate("wo")

    found = reasons(site)
    assert found.keys() == {"never_loaded", "quiet"} and ": uom." in found["never_loaded"]
    text = site.command("status", "--strict")
    assert text.exit_code == 1 and all(message in text.stdout for message in found.values())
    assert site.command("status").exit_code == 0

    site.curate("uom")
    site.insert("wo", wo_id="new")
    assert reasons(site).keys() == {"quiet"}
    site.curate("wo")
    assert reasons(site) == {}

    site.sql("drop table curated.uom")
    assert reasons(site).keys() == {"table_missing"}


@pytest.mark.on("duckdb", "postgres")
def test_a_stamp_from_the_future_never_counts(site):
    only_enable(site, "wo")
    site.insert("wo", wo_id="old", last_edit_at=ago(days=3))
    site.insert("wo", wo_id="ahead", last_edit_at=ago(hours=-2))
    site.sql("insert into mes.wo (wo_id, last_edit_at) values ('endless', 'infinity')")
    site.curate("wo")
    assert reasons(site).keys() == {"quiet"}

    three_hours_pass = "{0} = {0} - interval '3 hours'".format
    site.sql(
        f"update curated.wo set {three_hours_pass('last_edit_at')}, "
        f"{three_hours_pass('curated_at_utc')}"
    )
    site.sql(f"update curated.staging_write_status set {three_hours_pass('last_written_at_utc')}")
    assert reasons(site).keys() == {"quiet"}
    for hours in (0, 80):
        site.configure(quiet_hours=hours)
        assert reasons(site) == {}


@pytest.mark.on("duckdb", "postgres")
@pytest.mark.parametrize(
    ("kind", "zone", "old", "recent"),
    [
        ("timestamp", "Asia/Tokyo", timedelta(hours=9 - 3), timedelta(hours=9 - 1)),
        ("timestamptz", "Pacific/Honolulu", timedelta(hours=-3), timedelta(hours=-1)),
        ("date", "UTC", timedelta(days=-2), timedelta()),
    ],
)
def test_stamps_are_read_on_their_columns_clock(site, kind, zone, old, recent):
    site.configure(mes_time_zone=zone, quiet_hours=2)
    site.sql("alter table mes.wo drop column last_edit_at")
    site.sql(f"alter table mes.wo add last_edit_at {kind}")
    only_enable(site, "wo")

    for name, shift, expected in (("old", old, {"quiet"}), ("recent", recent, set())):
        stamp = f"{ago() + shift}{'+00' if kind == 'timestamptz' else ''}"
        site.sql(f"insert into mes.wo (wo_id, last_edit_at) values ('{name}', '{stamp}')")
        site.set_marks("wo", last_mes_polled_at_utc=None)
        site.curate("wo")
        assert reasons(site).keys() == expected


@pytest.mark.on("duckdb", "sqlserver")
def test_a_change_column_in_utc_is_not_read_in_the_plants_zone(site):
    columns = {"item_transfer": "transfer_time_utc"}
    site.configure(mes_time_zone="Pacific/Honolulu", change_columns=columns, quiet_hours=2)
    only_enable(site, "item_transfer")

    for key, hours, expected in ((1, 11, {"quiet"}), (2, 0, set())):
        site.insert("item_transfer", trans_id=key, transfer_time_utc=ago(hours=hours))
        site.curate("item_transfer")
        assert reasons(site).keys() == expected


@pytest.mark.on("duckdb", "sqlserver")
def test_the_stamps_of_a_model_without_its_change_column_come_from_mes(site):
    only_enable(site, "wo")
    site.insert("wo", wo_id="old", last_edit_at=ago(days=3))
    site.curate("wo")
    site.set_marks("wo", retired_columns='["last_edit_at"]')
    assert reasons(site).keys() == {"quiet"}

    site.insert("wo", wo_id="new")
    assert reasons(site) == {}

    site.sql("drop table mes.wo")
    assert reasons(site).keys() == {"unchecked"}


class Drains:
    """Stands in for Redo, with these results in turn."""

    def __init__(self, *results):
        self._results = iter(results)

    def drain(self, *_):
        return next(self._results)


def test_a_failing_step_fails_until_it_has_worked_again(site):
    site.configure(quiet_hours=0)
    only_enable(site)
    redo = Drains(
        DrainResult(failed=2, remaining=2, error="Every row failed."),
        DrainResult(remaining=2),
        DrainResult(processed=2, remaining=0),
    )
    runner = Curator(site.session, RunOptions(marts=False), redo)
    journal = Journal(site.session.state, "a", keep_days=1)
    journal.record_step("marts", "A mart broke.")
    runner.cycle()
    runner.cycle()
    for table in ("staging_step_result", "staging_run_log"):
        site.sql(f"update curated.{table} set finished_at_utc = :then", then=ago(hours=2))

    assert reasons(site) == {
        "marts_failing": "The marts are failing: A mart broke.",
        "redo_failing": "Redo is failing: Every row failed.",
    }
    assert site.command("status").exit_code == 0

    journal.record_step("marts", None)
    runner.cycle()
    add = "insert into curated.staging_redo_failure (redo_id, attempts, is_set_aside) values"
    site.sql(f"{add} ('a', 1, :no)", no=False)
    assert reasons(site) == {}

    site.sql(f"{add} ('b', 3, :no), ('c', 1, :yes), ('d', 5, :yes)", no=False, yes=True)
    found = reasons(site)
    assert "more: 1." in found["redo_failing"] and "set aside: 2." in found["redo_set_aside"]


@pytest.mark.on("duckdb", "sqlserver")
def test_a_mark_ahead_of_the_clock_hides_no_dead_runner(site):
    site.configure(quiet_hours=0)
    only_enable(site, "wo")
    site.curate("wo")
    site.last_ran("wo", days=-1)

    assert "ahead of the clock: wo." in reasons(site)["unchecked"]
    assert site.command("status").exit_code == 0

    site.cycle("wo", force=False)
    assert reasons(site) == {}


def as_the_first_release_wrote_it(site):
    for name, table in site.session.plan["state"].items():
        if name not in FIRST_RELEASE:
            site.sql(f"drop table curated.{name}")
            continue
        for column in list(table["columns"])[FIRST_RELEASE[name] :]:
            site.sql(f"alter table curated.{name} drop column {column}")


@pytest.mark.on("postgres")
def test_a_login_that_only_reads_checks_a_copy_of_the_first_release(site, tmp_path):
    only_enable(site, "wo")
    site.insert("wo", wo_id="new")
    site.curate("wo")
    as_the_first_release_wrote_it(site)
    site.sql(
        """
        create role monitor login password 'only-reads';
        alter role monitor set default_transaction_read_only = on;
        grant usage on schema curated to monitor;
        grant select on all tables in schema curated to monitor
        """
    )
    output = site.backend.output | {"user": "monitor", "password": "only-reads"}
    with closing(Backend(output, tmp_path)) as backend, closing(Site(backend)) as monitor:
        assert monitor.command("status").exit_code == 0
        assert reasons(monitor) == {}

        site.sql(
            "insert into curated.staging_run_log (finished_at_utc, step, status, error) "
            "values (:then, 'marts', 'failed', 'A mart broke.')",
            then=ago(hours=2),
        )
        assert reasons(monitor).keys() == {"marts_failing"}

        site.sql(
            "insert into curated.staging_mart_status (mart_id, input_id, built_at_utc) "
            "values ('dim_item', 'item', :then); revoke select on curated.wo from monitor",
            then=ago(hours=1),
        )
        ((check, message),) = reasons(monitor).items()
        assert check == "unchecked" and "permission denied" in message
