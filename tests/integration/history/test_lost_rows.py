"""The values of a row that left MES unseen outlast the reuse of its key, and versions_days."""

import pytest

from support.history import delete, fill, strict_reasons, sweep, versions
from support.site import ago


def trimmed(site, name, columns):
    """The versions that are left when all have grown older than versions_days."""
    site.sql(f"update curated.{name}_versions set replaced_at_utc = :at", at=ago(days=3))
    site.configure(versions_days=1)
    sweep(site, name)
    return versions(site, name, columns)


@pytest.mark.parametrize("name", ["item_prod", "job_event"])
def test_keys_that_start_again_after_a_truncate_are_reused(site, name):
    fill(site, range(1, 10), name, days=50)
    fill(site, range(10, 200), name, minutes=10)
    site.curate(name)
    site.sql(f"truncate table mes.{name}")
    fill(site, [1, 2], name, seconds=0)

    assert "reused 2 keys" in site.cycle(name)["types"][0]["warnings"][0]
    assert "key_reused" in strict_reasons(site, name)

    # The sweep records the old rows too.
    sweep(site, name)
    site.insert(name, row_id=3, ent_id=7)
    assert "reused 1 key" in site.cycle(name)["types"][0]["warnings"][0]
    assert trimmed(site, name, "row_id") == [(1,), (2,), (3,)]


def test_no_version_is_trimmed_that_was_replaced_while_mes_lacked_its_newest_row(site):
    fill(site, range(1, 6), minutes=10)
    site.curate("item_prod")
    delete(site, [5], "MES Client")
    site.update("item_prod", "row_id = 1", qty_prod=1)
    site.curate("item_prod")
    fill(site, [6, 7], seconds=0)
    site.curate("item_prod")
    site.sql("delete from mes.item_prod where row_id >= 6")
    site.insert("item_prod", row_id=6, qty_prod=60)
    site.curate("item_prod")

    kept = trimmed(site, "item_prod", "row_id, curator_departure")
    assert kept == [(5, "deleted"), (6, "possible")]


def test_nor_one_that_gave_way_to_another_event(site):
    for key in (1, 2):
        site.insert("util_history", log_id=key, event_time_utc=ago(days=100))
    site.curate("util_history")
    site.update("util_history", "log_id = 1", event_time_utc=ago())
    site.update("util_history", "log_id = 2", reas_cd=4)
    site.curate("util_history")

    assert trimmed(site, "util_history", "log_id") == [(1,)]


def test_an_old_row_that_leaves_the_middle_of_a_table_with_no_log_is_recorded(site):
    for name, days in {"A": 400, "B": 60, "C": 0}.items():
        site.insert("wo", wo_id=name, req_qty=1, last_edit_at=ago(days=days))
    site.curate("wo")
    site.sql("delete from mes.wo where wo_id = 'B'")
    sweep(site, "wo")
    site.insert("wo", wo_id="B", req_qty=2)

    assert "reused" in site.cycle("wo")["types"][0]["warnings"][0]
    assert trimmed(site, "wo", "wo_id, req_qty") == [("B", 1)]
