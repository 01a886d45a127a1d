"""The entries of a large purge are judged once, unless a late one could be among them."""

import pytest

from support.history import fill
from support.site import ago

PURGED = range(1, 1002)
JUDGED = "select last_judged_entry from curated.staging_write_status where staging_type_id = :name"


def purge(site, first_id):
    site.sql(
        f"insert into mes.staging_db_deleted_log select row_id + {first_id - 1}, :at, 'item_prod', "
        "cast(row_id as varchar(9)), 'Purge' from mes.item_prod where row_id < 2000",
        at=ago(),
    )
    site.sql("delete from mes.item_prod where row_id < 2000")


@pytest.fixture
def site(site):
    for keys in (PURGED[:900], [*PURGED[900:], 2000, 2001]):
        fill(site, keys, days=100)
    site.cycle("item_prod", "item_cons")
    return site


def test_each_type_goes_on_after_the_last_entry(site):
    purge(site, first_id=1)
    site.cycle("item_prod", "item_cons")
    assert [site.value(JUDGED, name=name) for name in ("item_prod", "item_cons")] == [1001, 1001]

    site.sql("delete from curated.item_prod_departures")
    site.sql("delete from mes.item_prod where row_id = 2000")
    site.sql(
        "insert into mes.staging_db_deleted_log values (1002, :at, 'item_prod', '2000', 'Client')",
        at=ago(),
    )

    assert site.curate("item_prod") == (0, 1)
    assert site.value("select count(*) from curated.item_prod_departures") == 1
    site.last_ran("item_prod", hours=2)
    site.curate("item_prod")
    assert site.value("select count(*) from curated.item_prod_departures") == 1002


def test_an_entry_that_is_committed_after_a_later_purge_is_not_passed_over(site):
    purge(site, first_id=2)
    site.curate("item_prod")

    site.delete("item_prod", 2000, at=ago(minutes=1))

    assert site.curate("item_prod") == (0, 1)
