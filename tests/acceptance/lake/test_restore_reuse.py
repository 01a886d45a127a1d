"""After a restore, each row that has had a key counts as it would have in the lost copy."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.lake import lose_the_copy
from support.site import ago

pytestmark = [pytest.mark.on("duckdb", "postgres"), pytest.mark.slow]

TABLES = ("item_prod", "item_prod_versions", "item_prod_departures")
EARLIER = """
    select v.qty_prod, d.departure, v.curator_departure from curated.item_prod_versions as v
    join curated.item_prod_departures as d
        on d.row_id = v.row_id and d.displaced_at_utc = v.replaced_at_utc
    where d.corrected_at_utc is null order by 1
"""


def outcome(site):
    rows = site.sql("select qty_prod, is_deleted from curated.item_prod order by 1")
    left = "select row_id, departure from curated.item_prod_departures where ended_at_utc is null"
    return rows, site.sql(EARLIER), sorted(site.sql(left))


def begin(site):
    site.configure(purge_context="Purge%")
    for key in (*range(1, 9), *range(101, 109)):
        old = ago(days=90 if key in (5, 8) else 0, minutes=5)
        site.insert("item_prod", row_id=key, qty_prod=key, shift_start_utc=old, last_edit_at=old)
    site.curate("item_prod")


def reuse(site, *keys):
    for key in keys:
        site.insert("item_prod", row_id=key, qty_prod=10 * key, shift_start_utc=ago())


@contextmanager
def refusing(lake, table):
    """A file is where the table's log was."""
    log = Path(lake.place(table), "_delta_log")
    kept = log.rename(Path(lake.uri).with_name("kept"))
    log.touch()
    yield
    log.unlink()
    kept.rename(log)


def restore(lake):
    restored = lake.restore()
    assert restored.exit_code == 0, restored.stderr


@pytest.mark.parametrize("target", ["fresh load", "backup"])
def test_keys_that_mes_reused_after_the_last_pass(site, lake, target):
    begin(site)
    kept = (*TABLES, "staging_write_status")
    for name in kept:
        site.sql(f"create table mes.old_{name} as select * from curated.{name}")
    site.update("item_prod", "row_id = 1", qty_prod=1.5)
    site.delete("item_prod", 7, "Purge")
    site.curate("item_prod")
    lake.publish()
    site.delete("item_prod", 1, "Purge")
    site.delete("item_prod", 2, "Purge")
    site.delete("item_prod", 3)
    # The log has lost these two, so they pass for edits.
    site.sql("delete from mes.item_prod where row_id in (4, 5)")
    site.update("item_prod", "row_id = 6", qty_prod=60)
    reuse(site, 1, 3, 4, 5, 7)
    site.curate("item_prod")
    running_on = outcome(site)
    assert [row[0] for row in running_on[1]] == [1.5, 3, 7]

    if target == "backup":
        for name in kept:
            site.sql(f"delete from curated.{name}")
            site.sql(f"insert into curated.{name} select * from mes.old_{name}")
    else:
        lose_the_copy(site)
    site.curate("item_prod")
    restore(lake)
    lake.publish()
    site.curate("item_prod")

    assert outcome(site) == running_on
    assert (
        site.sql("select 1 from curated.item_prod_versions where curator_departure = 'restored'")
        == []
    )
    lake.publish()
    assert lake.verify() == (0, {})


@pytest.mark.on("postgres")
@pytest.mark.parametrize("behind", [(0,), (2,), (0, 1), (0, 2)], ids=str)
def test_a_reuse_in_the_middle_of_the_last_pass(site, lake, tmp_path, behind):
    begin(site)
    site.delete("item_prod", 2, "Purge")
    site.curate("item_prod")
    lake.publish()
    stale = ["_curator", *(TABLES[place] for place in behind)]
    for name in stale:
        shutil.copytree(lake.place(name), tmp_path / name)
    for key in (1, 5):
        site.delete("item_prod", key, "Purge")
    reuse(site, 1, 2, 5)
    site.curate("item_prod")
    running_on = outcome(site)
    lake.publish()
    for name in stale:
        shutil.rmtree(lake.place(name))
        shutil.copytree(tmp_path / name, lake.place(name))

    lose_the_copy(site)
    restore(lake)
    site.curate("item_prod")

    assert outcome(site) == running_on
    lake.publish()


@pytest.mark.on("postgres")
@pytest.mark.parametrize("refused", TABLES)
def test_a_pass_that_cannot_write_one_table_loses_no_purged_row(site, lake, refused):
    begin(site)
    site.delete("item_prod", 2, "Purge")
    site.curate("item_prod")
    lake.publish()
    reuse(site, 2)
    site.curate("item_prod")
    running_on = outcome(site)
    with refusing(lake, refused):
        assert lake.attempt().has_failed

    lose_the_copy(site)
    restore(lake)
    site.curate("item_prod")

    assert outcome(site) == running_on


@pytest.mark.on("postgres")
def test_with_no_delete_log_a_much_later_event_is_another_row(site, lake):
    site.configure(delete_source="compare")
    begin(site)
    lake.publish()
    site.sql("delete from mes.item_prod where row_id in (4, 5)")
    reuse(site, 4, 5)
    site.curate("item_prod")
    running_on = outcome(site)
    assert [row[0] for row in running_on[1]] == [5]

    lose_the_copy(site)
    site.curate("item_prod")
    restore(lake)
    site.curate("item_prod")

    assert outcome(site) == running_on
