"""On PostgreSQL the scan passes over the rows that the last build has seen, and no others."""

import pytest

from support.site import ago

pytestmark = pytest.mark.on("postgres")


@pytest.fixture
def site(site):
    site.insert("uom", uom_id=1, description="first")
    site.curate("uom")
    return site


def test_a_row_whose_transaction_was_open_during_the_build_is_found(site):
    with site.transaction() as late:
        late.exec_driver_sql("savepoint inside")
        site.insert("uom", late, uom_id=2, last_edit_at=ago(minutes=1))
        site.insert("uom", uom_id=3)
        assert site.curate("uom") == (1, 0)

    assert site.curate("uom") == (1, 0)


def test_a_table_that_takes_the_name_is_compared_though_its_rows_are_old(site):
    site.sql("create table mes.other as table mes.uom; update mes.other set description = 'other'")
    site.insert("uom", uom_id=2)
    site.curate("uom")

    site.sql("drop table mes.uom; alter table mes.other rename to uom")

    assert site.curate("uom") == (1, 0)


def test_a_snapshot_from_another_server_hides_no_row(site):
    site.sql(
        "update curated.staging_write_status "
        "set last_snapshot = split_part(last_snapshot, ':', 1) || ':' || txid_current() + 1000"
    )
    site.sql("update mes.uom set description = 'second'")

    assert site.curate("uom") == (1, 0)
