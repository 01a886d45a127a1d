"""A short round of the soak's faults and cycles."""

import pytest

from support.failover.endurance import SIZE_BOUNDS, out_of_bounds, run_cycles
from support.failover.faults import run_faults
from support.failover.stream import TYPES, Stream

pytestmark = pytest.mark.slow


def test_the_tables_end_right_after_one_fault_of_each_kind(fleet):
    report = run_faults(fleet, times=6, seed=1)
    assert len(report["faults"]) == 6
    assert all(report["writes"][action] for action in ("insert", "edit", "delete", "purge"))
    assert report["versions"]

    # The comparison can fail: a new stream knows nothing of the purged rows, or of the versions.
    faults = " ".join(Stream(fleet, 1).differences())
    assert "wrongly live" in faults and "version doubled" in faults


def test_dbt_calls_leave_nothing_behind(fleet):
    totals, measures = run_cycles(fleet, 12, 3, 1, "--select", ",".join(TYPES))
    assert totals["with dbt"] >= 12
    # So few cycles give no steady figure for the log.
    bounds = {name: bound for name, bound in SIZE_BOUNDS.items() if not name.startswith("log")}
    assert out_of_bounds(measures, bounds) == {}
