"""`delete_source: compare`, and the brake."""

import pytest

from support.loads import begin
from support.site import ago


@pytest.fixture
def comparing(site):
    site.sql("drop table mes.staging_db_deleted_log")
    site.configure(delete_source=" Compare ", purge_age_days=90)
    return site


def fill(site, count, table="item_prod"):
    values = ", ".join(f"({key}, :at)" for key in range(count))
    site.sql(f"insert into mes.{table} (row_id, last_edit_at) values {values}", at=ago(days=1))
    site.curate(table)


def test_a_missing_key_is_a_delete_unless_it_is_old_enough_for_the_purge(comparing):
    for table in ("item_prod", "item_inv"):
        for key, days in ((1, 400), (2, 10), (3, 10)):
            comparing.insert(table, row_id=key, last_edit_at=ago(days=days))
        comparing.curate(table)
        comparing.sql(f"delete from mes.{table} where row_id < 3")
        comparing.curate(table)

    assert comparing.live("item_prod") == [1, 3]
    assert comparing.live("item_inv") == [3]


def test_a_key_that_comes_back_is_live_again(comparing):
    fill(comparing, 2)
    comparing.sql("delete from mes.item_prod where row_id = 0")
    assert comparing.curate("item_prod") == (0, 1)
    comparing.insert("item_prod", row_id=0, last_edit_at=ago(days=1))
    comparing.curate("item_prod")

    assert comparing.live("item_prod") == [0, 1]


def test_compare_has_its_own_frequency_and_no_scan_hides_a_delete(comparing):
    fill(comparing, 2)
    comparing.sql("delete from mes.item_prod where row_id = 0")
    comparing.insert("item_prod", row_id=2)
    comparing.cycle("item_prod", force=False)
    assert comparing.live("item_prod") == [0, 1, 2]

    comparing.set_marks("item_prod", last_compared_at_utc=ago(minutes=16))
    comparing.cycle("item_prod", force=False)

    assert comparing.live("item_prod") == [1, 2]


def test_a_catch_up_in_batches_does_not_pass_for_a_compare(comparing):
    comparing.configure(load_batch_rows=4)
    fill(comparing, 10)
    comparing.sql("delete from mes.item_prod where row_id = 5")
    stopped = ago(days=2)
    comparing.set_marks("item_prod", last_mes_polled_at_utc=stopped, last_compared_at_utc=stopped)

    assert begin(comparing, "item_prod").loading == {"rows": 0, "total": 9}
    comparing.cycle("item_prod", force=False)

    assert 5 not in comparing.live("item_prod")


def test_the_brake_stops_at_a_table_that_was_emptied(comparing):
    fill(comparing, 101)
    comparing.sql("delete from mes.item_prod")

    assert "curator deletes item_prod --as" in comparing.failure("item_prod")
    assert len(comparing.live("item_prod")) == 101
    assert comparing.command("verify", "-s", "item_prod").exit_code == 1

    accept = ("run", "--once", "--force", "-s", "item_prod", "--accept-deletes", "ITEM_PROD")
    assert comparing.command(*accept).exit_code == 0
    assert comparing.live("item_prod") == []


def test_a_small_table_may_become_empty(comparing):
    fill(comparing, 100, "item_inv")
    comparing.sql("delete from mes.item_inv")

    assert comparing.curate("item_inv") == (0, 100)


@pytest.mark.parametrize("source", ["log", "compare"])
def test_the_brake_needs_both_many_rows_and_most_of_them(site, source):
    site.configure(delete_source=source, purge_age_days=90, brake_rows=3)
    fill(site, 12)

    def delete(keys):
        for key in keys:
            site.delete("item_prod", key)

    delete(range(6))
    assert site.curate("item_prod") == (0, 6)
    delete(range(6, 10))
    site.insert("item_prod", row_id=99)
    assert "Brake: 4 rows have left MES" in site.failure("item_prod")
    assert site.live("item_prod") == [6, 7, 8, 9, 10, 11, 99]

    delete([10])
    assert site.curate("item_prod") == (0, 1)
    assert site.live("item_prod") == [6, 7, 8, 9, 11, 99]


def test_a_purge_never_trips_the_brake(site):
    site.configure(brake_rows=1)
    fill(site, 5)
    for key in range(4):
        site.delete("item_prod", key, "purge")
    site.delete("item_prod", 4)

    assert site.curate("item_prod") == (0, 1)
