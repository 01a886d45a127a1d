"""The window fits the change column's zone and precision, and the table's real age."""

from datetime import timedelta

import pytest

from support.site import ago
from support.small_project import replace, site_of, write_project


def loaded(site, table, **row):
    """With a second build, so that the next is an ordinary cycle."""
    if row:
        site.insert(table, **row)
    site.curate(table)
    site.curate(table)


def scanned(site, table):
    """One cycle that begins with the scan. Returns the rows written."""
    (result,) = site.cycle(table, force=False)["types"]
    assert result["status"] != "failed", result["error"]
    return result.get("upserted", 0)


def test_a_column_named_utc_is_utc_whatever_the_zone_of_mes(site):
    site.configure(
        mes_time_zone="Europe/Berlin", change_columns={"item_transfer": "transfer_time_utc"}
    )
    loaded(site, "item_transfer")
    site.insert("item_transfer", trans_id=1, transfer_time_utc=ago())

    assert scanned(site, "item_transfer") == 1


@pytest.mark.on("duckdb", "postgres")
def test_a_stamp_that_carries_its_zone_needs_none(site):
    site.configure(mes_time_zone="Asia/Tokyo")
    site.sql("alter table mes.wo add edited timestamptz")
    site.configure(change_columns={"wo": "edited"})
    loaded(site, "wo")
    site.sql("insert into mes.wo (wo_id, last_edit_at, edited) values ('A', now(), now())")

    assert scanned(site, "wo") == 1


@pytest.mark.on("duckdb")
def test_a_types_meta_names_the_zone_of_its_column(site, tmp_path):
    folder = write_project(tmp_path / "plant")
    meta = "config:\n      meta: {change_column: hour_start_utc, time_zone: ' america/chicago'}"
    replace(folder, "models/events/item_prod.yml", "config:", meta)
    with site_of(site.backend, folder) as edited:
        loaded(edited, "item_prod")
        edited.insert("item_prod", row_id=1, hour_start_utc=ago(hours=5))

        assert scanned(edited, "item_prod") == 1


@pytest.mark.parametrize("lookback", [0, 5])
def test_a_date_column_is_read_from_the_start_of_its_day(site, lookback):
    site.sql("alter table mes.wo add edited date")
    site.configure(change_columns={"wo": "edited"}, lookback_minutes=lookback)
    loaded(site, "wo")
    site.insert("wo", wo_id="A", edited=ago().date())
    assert scanned(site, "wo") == 1

    site.update("wo", "wo_id = 'A'", req_qty=2, edited=ago().date())
    assert site.command("verify", "-s", "wo").exit_code == 0
    assert scanned(site, "wo") == 1


@pytest.mark.on("duckdb", "postgres")
@pytest.mark.parametrize("digits", [0, 3, 9])
def test_a_stamp_that_is_cut_short_is_in_the_window(site, digits):
    site.sql(f"alter table mes.wo add edited timestamp({digits})")
    site.configure(change_columns={"wo": "edited"}, lookback_minutes=0)
    loaded(site, "wo", wo_id="old", edited=ago(days=2))
    mark = ago(seconds=5).replace(microsecond=400_400)
    site.set_marks("wo", last_mes_polled_at_utc=mark, curated_through_utc=mark)
    site.insert("wo", wo_id="A", edited=mark + timedelta(microseconds=1))

    assert site.curate("wo") == (1, 0)


def test_compare_marks_a_deleted_row_that_has_no_stamp(site):
    site.sql("alter table mes.item_prod add edited timestamp")
    site.configure(
        change_columns={"item_prod": "edited"}, delete_source="compare", purge_age_days=90
    )
    site.insert("item_prod", row_id=1)
    loaded(site, "item_prod", row_id=2, edited=ago(days=100))
    site.sql("delete from mes.item_prod")

    assert site.curate("item_prod") == (0, 1)
    assert site.live("item_prod") == [2]


@pytest.mark.parametrize(
    ("pattern", "purge", "delete"),
    [
        (r"%PLANT\archiver%", r"job of plant\Archiver", "PLANTarchiver"),
        ("%\\", "by \\", "by hand"),
        ("%[purge]!%", "a [Purge]! job", "a user!"),
    ],
)
def test_only_percent_and_underscore_are_special_in_purge_context(site, pattern, purge, delete):
    site.configure(purge_context=pattern)
    site.insert("item_prod", row_id=1)
    loaded(site, "item_prod", row_id=2)
    site.delete("item_prod", 1, purge)
    site.delete("item_prod", 2, delete)

    assert site.curate("item_prod") == (0, 1)
    assert site.live("item_prod") == [1]


@pytest.mark.on("duckdb", "postgres")
@pytest.mark.parametrize("is_recorded", [True, False], ids=["recorded", "from an earlier release"])
def test_a_restored_table_catches_up(site, is_recorded):
    for key in (1, 2):
        site.insert("item_prod", row_id=key, qty_prod=1, last_edit_at=ago(days=9))
    site.curate("item_prod")
    site.sql("create table curated.backup as select * from curated.item_prod")
    site.sql("update curated.backup set curated_at_utc = :at", at=ago(days=8))
    site.insert("item_prod", row_id=3, last_edit_at=ago(days=5))
    site.delete("item_prod", 2, at=ago(days=5))
    site.last_ran("item_prod", days=8)
    loaded(site, "item_prod")
    site.sql("drop table curated.item_prod")
    site.sql("create table curated.item_prod as select * from curated.backup")
    if not is_recorded:
        site.sql("update curated.staging_write_status set last_written_at_utc = null")

    assert scanned(site, "item_prod") == 1
    assert site.live("item_prod") == [1, 3]


def test_an_emptied_table_is_loaded_again_with_a_warning(site, caplog):
    loaded(site, "wo", wo_id="A", last_edit_at=ago(days=9))
    site.sql("delete from curated.wo")

    assert scanned(site, "wo") == 1
    assert "older than its last build" in caplog.text


def test_curated_at_never_goes_back(site):
    loaded(site, "item_prod", row_id=1)
    # The clock was 25 seconds ahead at that build, and has been set right.
    ahead = ago(seconds=-25)
    site.sql("update curated.item_prod set curated_at_utc = :at", at=ahead)
    site.set_marks("item_prod", last_mes_polled_at_utc=ahead, curated_through_utc=ahead)
    stamps = [ahead]
    for change in (
        lambda: site.insert("item_prod", row_id=2),
        lambda: site.update("item_prod", "row_id = 2", qty_prod=1),
        lambda: site.delete("item_prod", 2),
    ):
        change()
        site.curate("item_prod")
        stamps.append(site.value("select curated_at_utc from curated.item_prod where row_id = 2"))

    assert stamps == sorted(set(stamps))


def test_rows_written_while_the_clock_was_ahead_are_still_verified(site):
    loaded(site, "wo", wo_id="A", last_edit_at=ago(days=9))
    site.sql("update curated.wo set curated_at_utc = :at, req_qty = 7", at=ago(days=-300))

    assert site.command("verify", "-s", "wo").exit_code == 1


@pytest.mark.parametrize("source", ["log", "compare"])
def test_a_row_that_returns_with_an_old_stamp_has_the_values_of_mes(site, source):
    site.configure(delete_source=source, purge_age_days=90)
    old = {"last_edit_at": ago(days=9)}
    site.insert("item_prod", row_id=2, qty_prod=1, **old)
    loaded(site, "item_prod", row_id=1, qty_prod=1, **old)
    site.delete("item_prod", 1)
    site.curate("item_prod")
    site.insert("item_prod", row_id=1, qty_prod=2, **old)

    assert site.curate("item_prod") == (1, 0)
    rows = site.sql("select qty_prod, is_deleted from curated.item_prod order by row_id")
    assert rows == [(2, False), (1, False)]


def test_the_scan_sees_a_row_that_left_and_returned_between_two_polls(site):
    old = {"last_edit_at": ago(days=9)}
    loaded(site, "item_prod", row_id=1, qty_prod=1, **old)
    site.delete("item_prod", 1)
    site.insert("item_prod", row_id=1, qty_prod=2, **old)

    assert scanned(site, "item_prod") == 1


def test_a_long_running_scan_sees_a_new_column(site, caplog):
    loaded(site, "wo", wo_id="A")
    assert scanned(site, "wo") == 0
    site.sql("alter table mes.wo add factor int")
    site.sql("update mes.wo set factor = 7")

    assert scanned(site, "wo") == 1
    assert site.value("select factor from curated.wo") == 7
    assert "New in the table: factor" in caplog.text


def test_a_column_that_mes_no_longer_has_is_recorded(site):
    retired = (
        "select retired_columns from curated.staging_write_status where staging_type_id = 'wo'"
    )
    loaded(site, "wo", wo_id="A")
    site.sql("alter table mes.wo drop column req_qty")
    scanned(site, "wo")
    assert site.value(retired) == '["req_qty"]'

    site.sql("alter table mes.wo add req_qty double precision")
    site.close()
    scanned(site, "wo")
    assert site.value(retired) is None
