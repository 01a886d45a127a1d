"""Deletes from the log, and the purge."""

import pytest

from support.site import DELETING_TYPES, ago, key_of


def load(site, table="item_prod", keys=(1, 2), **row):
    for key in keys:
        site.insert(table, **{key_of(table): key}, **row)
    site.curate(table)


def test_a_delete_keeps_the_values_and_commits_with_the_upserts(site):
    for table in DELETING_TYPES:
        site.insert(table, **{key_of(table): 1}, ent_id=7)
    site.cycle(*DELETING_TYPES)
    at = ago(seconds=5).replace(microsecond=0)
    for table in DELETING_TYPES:
        site.delete(table, 1, "reclassified by O'Neil", at=at)
        site.insert(table, **{key_of(table): 2})

    results = site.cycle(*DELETING_TYPES)["types"]

    assert [(each["upserted"], each["deleted"]) for each in results] == [(1, 1)] * 4
    for table in DELETING_TYPES:
        deleted, added = site.rows(f"curated.{table}")
        assert (deleted["ent_id"], deleted["is_deleted"], deleted["deleted_at_utc"]) == (
            7,
            True,
            at,
        )
        assert deleted["delete_context"] == "reclassified by O'Neil"
        mark = site.marks(table)["curated_through_utc"]
        assert deleted["curated_at_utc"] == added["curated_at_utc"] == mark


def test_other_types_keep_a_deleted_row(site):
    job = {"wo_id": "W", "oper_id": "O", "seq_no": 1}
    rows = {
        "shift_history": {"ent_id": 1, "shift_start_utc": ago()},
        "job_hour_history": {"row_id": 1},
        "job_history": {"ent_id": 1, "job_start_utc": ago(), **job},
        "job_event": {"row_id": 1},
        "item_transfer": {"trans_id": 1},
        "uom": {"uom_id": 1},
        "job": job,
    }
    for table, row in rows.items():
        site.insert(table, **row)
    site.cycle(*rows)
    before = {table: site.rows(f"curated.{table}") for table in rows}
    for table in rows:
        site.sql(f"delete from mes.{table}")
        site.log_delete(table, 1)

    assert site.plain_dbt("run", "--select", *rows).success

    assert {table: site.rows(f"curated.{table}") for table in rows} == before
    assert all(before.values())


def test_insert_then_delete_between_two_polls(site):
    load(site, keys=[1])
    site.insert("item_prod", row_id=2)
    site.delete("item_prod", 2)
    site.curate("item_prod")

    assert site.live("item_prod") == [1]


@pytest.mark.parametrize("stamp", [{"seconds": 0}, {"days": 3}], ids=["new stamp", "old stamp"])
def test_delete_then_the_same_key_between_two_polls(site, stamp):
    load(site, keys=[1], qty_prod=1)
    site.delete("item_prod", 1)
    site.insert("item_prod", row_id=1, qty_prod=2, last_edit_at=ago(**stamp))
    site.curate("item_prod")

    assert site.live("item_prod") == [1]
    assert site.value("select qty_prod from curated.item_prod") == 2


@pytest.mark.parametrize("days_old", [0, 400])
def test_a_deleted_key_comes_back_with_identical_values(site, days_old):
    row = {"qty_prod": 1, "last_edit_at": ago(days=days_old)}
    load(site, **row)
    site.delete("item_prod", 1)
    assert site.curate("item_prod") == (0, 1)
    site.insert("item_prod", row_id=1, **row)

    assert site.curate("item_prod") == (1, 0)
    flags = site.sql("select is_deleted, deleted_at_utc, delete_context from curated.item_prod")
    assert flags == [(False, None, None)] * 2


def test_the_same_delete_logged_twice(site):
    load(site)
    site.delete("item_prod", 1)
    site.log_delete("item_prod", 1)

    assert site.curate("item_prod") == (0, 1)
    assert len(site.rows("curated.item_prod")) == 2


def test_the_newest_entry_of_a_key_decides(site):
    load(site)
    site.delete("item_prod", 1, "purge")
    site.log_delete("item_prod", 1, "client", at=ago(minutes=1))
    site.delete("item_prod", 2, "client")
    site.log_delete("item_prod", 2, "purge", at=ago(minutes=1))
    site.curate("item_prod")

    assert site.live("item_prod") == [1]


def test_the_log_may_spell_the_table_in_any_way(site):
    load(site, keys=range(8))
    site.sql("delete from mes.item_prod")
    same = ["ItemProd", "ITEM_PROD", "dbo.item_prod", "[dbo].[item_prod]", "item_prod "]
    for key, name in enumerate([*same, "item_prod_attr", "old_item_prod", "item_cons"]):
        site.log_delete(name, key)
    site.curate("item_prod")

    assert site.live("item_prod") == [5, 6, 7]


def test_keys_that_are_no_numbers_cause_no_cast_error(site):
    load(site, keys=[0, 1, 2])
    site.sql("delete from mes.item_prod")
    site.log_delete("wo", "WO-'7'")
    for key in ("abc", "", "1.5", "9" * 30, " 2 "):
        site.log_delete("item_prod", key)
    site.curate("item_prod")

    assert site.live("item_prod") == [0, 1]


def test_a_purge_and_a_real_delete_in_one_window(site):
    load(site, keys=[1, 2, 3, 4])
    site.delete("item_prod", 1, "MES Client: PURGE job")
    site.delete("item_prod", 2, "Purge")
    site.delete("item_prod", 3, "reclassify")
    site.delete("item_prod", 4, None)

    assert site.curate("item_prod") == (0, 2)
    assert site.live("item_prod") == [1, 2]


def test_purge_context_is_a_pattern_and_stays_text(site):
    site.configure(purge_context="Night's Cleanup%")
    load(site)
    site.delete("item_prod", 1, "NIGHT'S CLEANUP 7")
    site.delete("item_prod", 2, "purge")
    site.curate("item_prod")

    assert site.live("item_prod") == [1]


def test_an_old_row_is_reclassified_with_no_purge_age(site):
    load(site, last_edit_at=ago(days=400))
    site.delete("item_prod", 1)
    site.curate("item_prod")

    assert site.live("item_prod") == [2]


def test_the_purge_age_counts_from_the_time_of_the_delete(site):
    site.configure(purge_age_days=90)
    for key, days in ((1, 400), (2, 10), (3, 93)):
        site.insert("item_prod", row_id=key, last_edit_at=ago(days=days))
    site.curate("item_prod")
    site.last_ran("item_prod", days=9)
    site.delete("item_prod", 1)
    site.delete("item_prod", 2)
    site.delete("item_prod", 3, at=ago(days=5))
    site.curate("item_prod")

    assert site.live("item_prod") == [1]


def test_old_stock_is_used_up_whatever_the_purge_age(site):
    site.configure(purge_age_days=90)
    load(site, "item_inv", last_edit_at=ago(days=400))
    site.delete("item_inv", 1)
    site.delete("item_inv", 2, "purge")
    site.curate("item_inv")

    assert site.live("item_inv") == [2]


def test_a_missing_log_fails_only_the_types_that_read_it(site):
    site.sql("drop table mes.staging_db_deleted_log")

    item_prod, wo = site.cycle("item_prod", "wo")["types"]

    assert "staging_db_deleted_log" in item_prod["error"] and "setup-sql" in item_prod["error"]
    assert wo["status"] == "curated"
