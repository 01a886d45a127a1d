"""`curator verify` and its repair."""

import json

import pytest

from support.doctor import only_enable
from support.site import ago

KINDS = ("missing", "different", "wrongly_live", "wrongly_deleted", "unlogged")


def verify(site, *arguments, table="item_prod"):
    """The exit code, and the sample keys of each kind of drift that was found."""
    run = site.command("verify", "--json", "--select", table, *arguments)
    (result,) = json.loads(run.stdout)["types"]
    assert result["error"] is None
    return run.exit_code, {kind: result[kind]["sample"] for kind in KINDS if result[kind]["rows"]}


def load(site, days_by_key):
    for key, days in days_by_key.items():
        site.insert("item_prod", row_id=key, qty_prod=1, last_edit_at=ago(days=days))
    site.curate("item_prod")


def test_purges_uncurated_deletes_and_pending_changes_are_no_drift(site):
    site.insert("job_event", row_id=1)
    load(site, {1: 400, 2: 300, 3: 9, 4: 8, 5: 7, 6: 6})
    site.curate("job_event")
    site.sql("delete from mes.job_event")
    site.sql("delete from mes.item_prod where row_id = 1")
    site.delete("item_prod", 2, "purge", at=ago(days=2))
    site.delete("item_prod", 4)
    site.update("item_prod", "row_id = 5", qty_prod=2)
    site.insert("item_prod", row_id=7)
    rows, marks = site.rows("curated.item_prod"), site.marks("item_prod")

    run = site.command("verify", "-s", "item_prod", "-s", "job_event")

    assert run.exit_code == 0 and "No drift." in run.stdout
    assert (site.rows("curated.item_prod"), site.marks("item_prod")) == (rows, marks)


@pytest.mark.every_database
def test_each_kind_of_drift_is_found_and_repaired(site):
    load(site, {1: 30, 2: 9, 3: 9, 4: 9, 5: 400})
    site.delete("item_prod", 5, "purge")
    site.insert("item_prod", row_id=6, last_edit_at=ago(days=3))
    site.sql("update mes.item_prod set qty_prod = 2 where row_id = 2")
    site.delete("item_prod", 3, at=ago(days=2))
    site.sql("update curated.item_prod set is_deleted = :yes where row_id = 4", yes=True)
    site.sql("update curated.item_prod set deleted_at_utc = :at where row_id = 4", at=ago(days=2))
    rows = site.rows("curated.item_prod")
    drift = {"missing": ["6"], "different": ["2"], "wrongly_live": ["3"], "wrongly_deleted": ["4"]}

    assert verify(site) == (1, drift)
    assert site.rows("curated.item_prod") == rows
    assert "1 in MES and not curated. Keys: 6" in site.command("verify", "-s", "item_prod").stdout

    assert verify(site, "--repair") == (0, drift)
    assert verify(site) == (0, {})
    assert site.live("item_prod") == [1, 2, 4, 5, 6]
    assert site.value("select qty_prod from curated.item_prod where row_id = 2") == 2
    assert site.value("select count(*) from curated.staging_run_log where status = 'repaired'") == 1


def test_composite_keys_and_edits_of_case_alone(site):
    job = {"wo_id": "W", "oper_id": "fill", "seq_no": 3}
    site.insert("job", **job, item_id="cola", last_edit_at=ago(days=1))
    site.curate("job")
    site.sql("update mes.job set item_id = 'Cola'")

    assert verify(site, "--repair", table="job") == (0, {"different": ["W/fill/3"]})
    assert site.value("select item_id from curated.job") == "Cola"


def test_a_purge_taken_for_deletes_is_seen_by_doctor_and_undone_by_repair(site):
    only_enable(site, "item_prod")
    passed_over = dict.fromkeys(range(5, 9), 500)
    load(site, {1: 400, 2: 380, 3: 1, 4: 1} | passed_over)
    site.delete("item_prod", 1, "DB maintenance")
    site.delete("item_prod", 2, "DB maintenance")
    site.delete("item_prod", 3)
    assert site.curate("item_prod") == (0, 3)

    seen = site.command("doctor").stdout
    assert "Context 'DB maintenance': 2 rows, 380 to 400 days old, taken for deletes. Every" in seen
    assert "Context 'MES Client': 1 row, 1 to 1 days old" in seen

    # The rows' own flags are enough, once the log has been trimmed.
    site.sql("delete from mes.staging_db_deleted_log where key_value = '1'")
    site.configure(purge_context="%maintenance%")
    assert verify(site, "--repair")[0] == 0
    assert site.live("item_prod") == [1, 2, 4, *passed_over]


def test_rows_lost_in_a_restore_are_marked_only_when_accepted(site):
    load(site, {1: 400, 2: 30, 3: 2, 4: 1})
    site.sql("delete from mes.item_prod where row_id <> 2")
    lost = {"unlogged": ["3", "4"]}

    assert verify(site) == (1, lost)
    said = site.command("verify", "-s", "item_prod").stdout
    assert "curator deletes item_prod --as" in said and "mends the drift" not in said
    assert verify(site, "--repair") == (1, lost)
    assert site.live("item_prod") == [1, 2, 3, 4]

    assert verify(site, "--repair", "--accept-deletes", "item_prod") == (0, lost)
    assert verify(site) == (0, {})
    assert site.live("item_prod") == [1, 2]
    assert len(site.rows("curated.item_prod")) == 4


def test_a_recent_delete_is_pending_only_if_the_next_cycle_will_set_it_right(site):
    old = {"qty_prod": 1, "last_edit_at": ago(hours=30).replace(microsecond=0)}
    for key in range(1, 6):
        site.insert("item_prod", row_id=key, **old)
    site.curate("item_prod")
    for key in (2, 3, 5):
        site.delete("item_prod", key)
    site.curate("item_prod")
    # 2 is back from a backup, which has no entry for it. 3 is back, and still in the log.
    site.insert("item_prod", row_id=2, **old)
    site.sql("delete from mes.staging_db_deleted_log where key_value = '2'")
    site.insert("item_prod", row_id=3, **old)
    # 4 and 5 are back with other values and their old stamp. No cycle saw that 4 had left.
    site.delete("item_prod", 4)
    for key in (4, 5):
        site.insert("item_prod", row_id=key, **old | {"qty_prod": 2})

    assert verify(site) == (1, {"wrongly_deleted": ["2"]})
    site.curate("item_prod")
    assert site.live("item_prod") == [1, 3, 4, 5]

    assert verify(site, "--repair") == (0, {"wrongly_deleted": ["2"]})
    assert site.live("item_prod") == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("source", ["log", "compare"])
def test_deletes_wait_for_the_next_cycle_unless_the_brake_stops_them(site, source):
    site.configure(brake_rows=1, delete_source=source, purge_age_days=90)
    load(site, {1: 30, 2: 9, 3: 9})
    site.delete("item_prod", 2)
    run = site.command("verify", "-s", "item_prod")
    assert run.exit_code == 0 and "deletes among them: 1. Keys: 2" in run.stdout

    site.delete("item_prod", 3)
    site.insert("item_prod", row_id=4)
    run = site.command("verify", "-s", "item_prod")
    assert run.exit_code == 1 and "2 deleted in MES and live here. Keys: 2, 3" in run.stdout
    assert "brake holds" in run.stdout and "mends the drift" not in run.stdout
    assert "1 recent change waiting" in run.stdout

    # The new row does not make the deletes a smaller share.
    assert site.failure("item_prod").startswith("Brake")
    run = site.command("verify", "-s", "item_prod")
    assert run.exit_code == 1 and "brake holds" in run.stdout
    assert site.live("item_prod") == [1, 2, 3, 4]

    run = site.command("verify", "-s", "item_prod", "--repair", "--accept-deletes", "item_prod")
    assert run.exit_code == 0 and site.live("item_prod") == [1, 4]


def test_the_purge_age_says_which_unlogged_rows_are_drift(site):
    site.configure(purge_age_days=90)
    load(site, {1: 400, 2: 100, 3: 80})
    site.sql("delete from mes.item_prod where row_id > 1")

    assert verify(site) == (1, {"unlogged": ["3"]})


def test_a_log_trimmed_past_the_mark_is_named_and_recovered_from(site):
    only_enable(site, "item_prod")
    load(site, {1: 30, 2: 20, 3: 20})
    site.last_ran("item_prod", days=9)
    site.delete("item_prod", 2, at=ago(days=8))
    site.delete("item_prod", 3, at=ago(days=1))
    site.sql("delete from mes.staging_db_deleted_log where row_id = 1")

    run = site.command("doctor")
    assert run.exit_code == 1 and "item_prod: The delete log has been trimmed" in run.stdout
    site.curate("item_prod")
    assert "1 live row has left MES with no entry" in site.command("doctor").stdout

    assert verify(site, "--repair", "--accept-deletes", "item_prod")[0] == 0
    assert site.live("item_prod") == [1]


def test_verify_in_compare_mode(site):
    site.configure(delete_source="compare", purge_age_days=90)
    load(site, {1: 400, 2: 9, 3: 9})
    site.sql("delete from mes.item_prod where row_id < 3")
    site.sql("update mes.item_prod set qty_prod = 2")

    # The next compare will take row 2.
    assert verify(site) == (1, {"different": ["3"]})
    assert verify(site, "--repair")[0] == 0
    assert site.live("item_prod") == [1, 3]


def test_a_key_that_mes_has_twice_is_named_and_not_called_drift(site):
    site.sql("drop table mes.uom")
    site.sql("create table mes.uom (uom_id int, factor int, last_edit_at timestamp)")
    row = {"uom_id": 1, "factor": 1, "last_edit_at": ago(days=9)}
    site.insert("uom", **row)
    site.curate("uom")

    for other_factor in (1, 2):
        site.sql("delete from mes.uom")
        site.insert("uom", **row)
        site.insert("uom", **row | {"factor": other_factor})
        for options in ((), ("--repair",)):
            run = site.command("verify", "-s", "uom", *options)
            assert run.exit_code == 1 and "null or repeated" in run.stdout
        assert site.value("select factor from curated.uom") == 1

    site.insert("uom", **row | {"uom_id": None})
    run = site.command("verify", "-s", "uom")
    assert run.exit_code == 1 and "gives 2 keys" in run.stdout


def test_what_was_not_compared_does_not_pass(site):
    def refusal(*options):
        run = site.command("verify", *options)
        assert run.exit_code == 1 and "No drift" not in run.stdout
        return run.stdout

    load(site, {1: 9})
    assert "wo has not been loaded" in refusal("-s", "item_prod", "-s", "wo")

    site.sql("drop table mes.wo")
    assert "wo failed" in refusal("-s", "wo")

    only_enable(site)
    assert "nothing was compared" in refusal()


def test_a_column_that_the_copy_lacks_is_reported_and_repaired(site):
    site.insert("uom", uom_id=1, last_edit_at=ago(days=9))
    site.curate("uom")
    site.sql("alter table mes.uom add factor int default 7")
    site.sql("update mes.uom set factor = 7")

    run = site.command("verify", "-s", "uom")
    assert run.exit_code == 1 and "columns that the copy lacks: factor" in run.stdout

    assert verify(site, "--repair", table="uom") == (0, {"different": ["1"]})
    assert site.value("select factor from curated.uom") == 7
    assert verify(site, table="uom") == (0, {})


def test_a_repair_does_not_claim_the_type_that_failed(site):
    load(site, {1: 30, 2: 9})
    site.curate("wo")
    site.sql("delete from mes.item_prod where row_id = 2")
    site.sql("drop table mes.wo")

    run = site.command("verify", "--repair", "-s", "item_prod", "-s", "wo")

    assert run.exit_code == 1 and "The other drift is repaired" not in run.stdout
    assert run.stdout.splitlines()[-1] == "Not repaired: wo. Do not purge yet."


@pytest.mark.on("duckdb", "postgres")
def test_infinite_times_stop_neither_a_cycle_nor_verify(site):
    load(site, {1: 9})
    for key, stamp in [(2, "infinity"), (3, "-infinity")]:
        site.insert("item_prod", row_id=key, last_edit_at=stamp, shift_start_utc=stamp)
    assert site.curate("item_prod") == (1, 0)

    assert verify(site) == (1, {"missing": ["3"]})
    assert verify(site, "--repair") == (0, {"missing": ["3"]})
    assert verify(site) == (0, {})
