"""The queue in each database and each of Senzing's schemas."""

from collections import Counter

import pytest

from mes_curator.core.service.results import DrainResult
from support.senzing.tables import KEYS

pytestmark = pytest.mark.parametrize("sdk", ["senzing4"])


@pytest.mark.parametrize("layout", KEYS)
def test_a_queue_is_drained_past_its_failing_rows(start, make_queue, native, layout):
    queue = make_queue(layout)
    bad = [f"FAIL:0033E|{number}" for number in range(7)]
    good = [f"good é {number}\r\n " for number in range(7)] + ["long " * 4000]
    for number, message in enumerate(bad + good):
        # Several rows share each ENT_SRC_KEY, so a block can end in the middle of one.
        queue.add([message], ENT_SRC_KEY=f"key {number // 5}", DSRC_CODE=f"source {number % 5}")
    redo = start(queue.configuration(), block_size=3)
    assert (redo.check(), redo.backlog()) == ([], 15)
    assert redo.drain() == DrainResult(processed=8, failed=7, remaining=7)
    assert Counter(native.received) == Counter(bad + good)
    assert sorted(queue.messages()) == ([] if layout == "4" else bad)


def test_quotes_in_a_key_and_a_null_message_harm_nothing(start, make_queue, native):
    queue = make_queue("no id")
    keys = ["O'Brien", "x' or '1'='1", '"; delete from SYS_EVAL_QUEUE; --', "100%s_\\ :a ?"]
    for key in keys:
        queue.add(["good"], ENT_SRC_KEY=key, DSRC_CODE=key)
        queue.add([None], ENT_SRC_KEY=key, DSRC_CODE=key, LENS_CODE="OTHER")
    redo = start(queue.configuration(), block_size=1)
    assert redo.drain() == DrainResult(processed=4, failed=4, remaining=4)
    assert (native.received, queue.messages()) == (["good"] * 4, [None] * 4)
    recorded = {(f["ent_src_key"], f["error_code"], f["is_set_aside"]) for f in redo.failures()}
    assert recorded == {(key, 7, True) for key in keys}


@pytest.mark.parametrize(
    "change",
    [
        "MSG = 'a newer redo'",
        "MSG = 'PAUSE A'",  # SQL Server's = would miss these two.
        "MSG = 'PAUSE a '",
        "MSG_ID = 99",  # The same text, queued again.
    ],
)
def test_a_redo_queued_again_during_processing_survives(start, make_queue, native, change):
    queue = make_queue("3")
    queue.add(["PAUSE a", "other"])
    redo = start(queue.configuration())
    redo.begin("drain", max_blocks=1)
    native.wait_until_paused()
    queue.execute(f"update {queue.name} set {change} where MSG_ID = 1")
    (newer,) = set(queue.messages()) - {"other"}
    native.set("resume")
    assert redo.finish() == DrainResult(processed=2, failed=0, remaining=1)
    assert queue.messages() == [newer]
    assert redo.drain().remaining == 0
    assert native.received[-1] == newer


def test_no_transaction_is_open_while_the_engine_works(start, make_queue, native):
    queue = make_queue("3")
    queue.add(["first block", "PAUSE"])
    redo = start(queue.configuration(), block_size=1)
    redo.begin("drain")
    native.wait_until_paused()
    # Each of these fails at once if another session holds any lock on the table.
    queue.execute(
        {
            "sqlite": "begin exclusive",
            "postgresql": f"lock table {queue.name} nowait",
            "mssql": f"select count(*) from {queue.name} with (tablockx, nowait)",
        }[queue.database.name]
    )
    assert queue.messages() == ["PAUSE"]
    native.set("resume")
    assert redo.finish().processed == 2
