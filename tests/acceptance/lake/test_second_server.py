"""A restore of the copy has its names and its copy_id, and is known by its server."""

import pytest

from mes_curator.base.errors import SetupError
from support.site import ago


@pytest.mark.every_database
def test_a_replica_goes_on_and_a_restore_elsewhere_has_to_take_over(site, lake):
    """The real server publishes first. For the others, the query that names it is replaced."""
    site.insert("item_prod", row_id=1, qty_prod=1)
    site.curate("item_prod")
    lake.publish()
    sql = site.session.plan["sql"]
    ((identity, _),), first = site.sql(sql["server"]), sql["server"]

    if site.name == "postgres":
        with site.transaction() as connection:
            site.sql("set local role pg_read_all_data", connection)
            assert site.sql(first, connection)[0][0] == identity

    def go_back():
        site.sql("update curated.staging_lake_copy set published_at_utc = :at", at=ago(hours=1))

    def assert_refused():
        before = lake.files()
        with pytest.raises(SetupError, match=r"another server.*--take-over"):
            lake.attempt()
        assert lake.files() == before

    # A restore in place goes on, and so does a replica that takes over.
    go_back()
    lake.publish()
    sql["server"] = f"select '{identity}', 'a replica'"
    lake.publish()

    # The first server comes back, and lacks the replica's pass.
    sql["server"] = first
    go_back()
    assert_refused()

    site.sql("update curated.staging_lake_copy set published_at_utc = :at", at=ago())
    sql["server"] = "select 'a second server', 'a replica'"
    assert_refused()
    assert lake.attempt(take_over=True).failure is None
    lake.publish()
    sql["server"] = first
    assert_refused()
