"""What a clock that steps leaves behind: stamps that are ahead, and writes that no window has."""

import pytest

from support.history import departures, query, sweep
from support.site import ago

pytestmark = pytest.mark.every_database


def test_a_purged_row_whose_key_is_used_again_counts_whenever_its_purge_was_dated(site):
    """Row 1 was curated while the clock was ahead, and row 2 purged while it was behind."""
    for key in (1, 2, 3):
        old = {"shift_start_utc": ago(days=400), "last_edit_at": ago(days=400)}
        site.insert("item_prod", row_id=key, lot_no="old", **old)
    site.curate("item_prod")
    site.sql("update curated.item_prod set curated_at_utc = :at where row_id = 1", at=ago(days=-9))
    site.delete("item_prod", 1, "Purge")
    site.delete("item_prod", 2, "Purge", at=ago(days=2))
    for key in (1, 2):
        site.insert("item_prod", row_id=key, lot_no="new", shift_start_utc=ago(hours=1))
    site.update("item_prod", "row_id = 3", lot_no="corrected", shift_start_utc=ago(hours=1))

    site.curate("item_prod")

    live = query(site, "select row_id, lot_no from {{ live('item_prod') }} as made")
    assert sorted(live) == [(1, "new"), (1, "old"), (2, "new"), (2, "old"), (3, "corrected")]


def test_a_sweep_judges_a_delete_that_is_dated_before_its_window(site):
    for key in (1, 2):
        site.insert("item_prod", row_id=key)
    site.curate("item_prod")
    site.delete("item_prod", 1, at=ago(days=2))

    sweep(site, "item_prod")

    assert departures(site) == {1: "deleted"}


def test_a_run_counts_once_though_its_new_start_arrives_after_the_sweep_missed_it(site):
    run = {"ent_id": 1, "wo_id": "A", "oper_id": "10", "seq_no": 0, "job_end_utc": ago(hours=1)}
    site.insert("job_history", **run, job_start_utc=ago(hours=3))
    site.curate("job_history")
    start = ago(hours=2).replace(microsecond=0)
    site.update("job_history", "1 = 1", job_start_utc=start, last_edit_at=ago(days=2))

    sweep(site, "job_history")

    assert query(site, "select job_start_utc from {{ live('job_history') }} as runs") == [(start,)]
