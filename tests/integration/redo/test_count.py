"""The count that ends a drain, for which curation waits."""

import pytest
import sqlalchemy as sa

from mes_curator.core.service.results import DrainResult
from mes_curator.redo.drain import Redo
from mes_curator.redo.settings import RedoSettings
from support.senzing.tables import failure_table

# While `load` holds 20, each takes far longer to count than the limit.
SLOW_ROWS = {
    "sqlite": "(with recursive n (i) as (select 1 union all select i + 1 from n"
    " limit (select 1 + 5000000 * amount from {load})) select i from n)",
    "postgresql": "{load}, pg_sleep(amount)",
}


@pytest.mark.parametrize("make_queue", SLOW_ROWS, indirect=True)
@pytest.mark.on("postgres")
def test_a_count_that_takes_too_long_is_given_up(make_queue, monkeypatch):
    queue, curated = make_queue("3"), sa.create_engine("duckdb:///:memory:")
    redo = Redo(queue.configuration(), failure_table(curated), curated, RedoSettings())
    load = f"{queue.name}_load"
    queue.execute(f"create table {load} as select 20 as amount")
    queue.execute(f"drop table {queue.name}")
    queue.execute(
        f"create view {queue.name} as"
        " select 1 as LENS_CODE, 1 as DSRC_CODE, 1 as ENT_SRC_KEY, 1 as MSG"
        f" from {SLOW_ROWS[queue.database.name].format(load=load)}"
    )
    with monkeypatch.context() as patch:
        patch.setattr("mes_curator.redo.drain.COUNT_SECONDS", 0.25)
        assert redo.drain(0, lambda: True) == DrainResult(remaining=None)
    queue.execute(f"update {load} set amount = 0")
    assert redo.drain(0, lambda: True) == DrainResult(remaining=1)
    redo.close()
