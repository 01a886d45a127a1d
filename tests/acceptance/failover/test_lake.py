"""Publishers as processes, on a real S3 server."""

import pytest

from support.failover.lake_faults import run_lake_faults

pytestmark = pytest.mark.slow


def test_the_lake_ends_equal_to_the_copy_after_kills_and_an_outage(fleet, s3):
    report = run_lake_faults(fleet, s3, kills=6, seed=1)
    assert report["faults"] == {"kill": 6, "outage": 1}
    assert all(report["writes"][action] for action in ("insert", "edit", "delete", "purge"))
    assert report["rows"]["item_prod_versions"]
