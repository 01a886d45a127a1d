"""Short forms of `make soak` and `make endurance`."""

import pytest

from support.failover.endurance import SIZE_BOUNDS, TYPES, out_of_bounds, run_cycles
from support.postgres import find_programs
from support.s3 import find_weed
from support.senzing.native import what_is_missing
from support.soak.parts import run_part

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", [pytest.param(1, id="folder"), pytest.param(30, id="s3")])
def test_a_short_part_of_the_soak_passes(seed, tmp_path):
    if missing := what_is_missing():
        pytest.skip(missing)
    if not find_programs() or not find_weed():
        pytest.skip("The soak needs PostgreSQL's server programs, and SeaweedFS (weed).")
    entry = run_part(seed, 48, tmp_path)
    assert sum(entry["kinds"].values()) == 48
    assert entry["moments"]["a type's build"] and entry["moments"]["the first load"]
    assert sum(entry["writes"].values()) >= 5 * 48
    assert entry["sizes"]["damages that checks named"] == 8


def test_dbt_calls_leave_nothing_behind(fleet):
    totals, measures = run_cycles(fleet, 12, 3, 1, "--select", ",".join(TYPES))
    assert totals["with dbt"] >= 12
    # So few cycles give no steady figure for the log.
    bounds = {name: bound for name, bound in SIZE_BOUNDS.items() if not name.startswith("log")}
    assert out_of_bounds(measures, bounds) == {}
