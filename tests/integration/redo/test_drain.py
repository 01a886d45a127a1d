"""The drain, through each official SDK."""

import random
import time
from collections import Counter
from datetime import datetime

import pytest

from mes_curator.core.service.results import DrainResult
from mes_curator.redo.drain import MOST_IDLE_BLOCKS

# For what no SDK has a part in.
one_sdk = pytest.mark.parametrize("sdk", ["senzing3"])


def good(count, label="good"):
    return [f'{{"RECORD_ID": "{label} {number}"}}' for number in range(count)]


def result(processed=0, failed=0, remaining=0):
    return DrainResult(processed, failed, remaining)


def test_every_message_reaches_the_engine_unchanged_and_once(start, queue, native):
    chance = random.Random(3)
    alphabet = "ab \t\r\n'\"\\%_;:{}<>&é漢😀\u2028"
    messages = ["".join(chance.choices(alphabet, k=chance.randint(1, 60))) for _ in range(250)]
    messages += ['<UMF_DOC> <A b="1"/>\r\n</UMF_DOC> ', "x" * 200_000, "0012"]
    queue.add(messages)
    assert start(queue.configuration()).drain() == result(processed=253)
    assert Counter(native.received) == Counter(messages)
    assert queue.messages() == []
    assert native.read("configuration") == [queue.configuration()]


def test_the_engine_starts_once_and_is_destroyed_on_close(start, queue, native):
    redo = start(queue.configuration())
    for _ in range(2):
        queue.add(good(3))
        assert redo.drain() == result(processed=3)
    redo.close()
    assert native.read("calls") == ["init", "destroy"]


def test_four_threads_are_in_the_engine_at_once(start, queue, native):
    queue.add([f"PAUSE {number}" for number in range(9)])
    redo = start(queue.configuration())
    redo.begin("drain")
    native.wait_until_paused(4)
    assert len(native.received) == 4
    native.set("resume")
    assert redo.finish() == result(processed=9)


@one_sdk
def test_a_short_drain_stops_after_its_blocks(start, queue):
    queue.add(good(1250))
    redo = start(queue.configuration())
    assert redo.drain(max_blocks=10) == result(processed=1000, remaining=250)
    assert redo.drain(max_blocks=0) == result(remaining=250)
    assert redo.drain(max_blocks=10) == result(processed=250)


@one_sdk
def test_it_asks_before_each_block_whether_to_go_on(start, queue, native):
    queue.add(good(500))
    redo = start(queue.configuration())
    assert redo.drain(permissions=0) == result(remaining=500)
    assert native.read("calls") == []
    assert redo.drain(permissions=2) == result(processed=200, remaining=300)
    assert len(native.received) == 200


@one_sdk
def test_a_row_that_lands_behind_the_position_is_drained_too(start, queue, native):
    queue.add([*good(150), "PAUSE"])
    redo = start(queue.configuration())
    redo.begin("drain")
    native.wait_until_paused()
    queue.add(["late, with a low id"], MSG_ID=-5)
    native.set("resume")
    assert redo.finish() == result(processed=152)


@one_sdk
def test_a_kill_in_the_middle_of_a_block_loses_nothing(start, queue, native):
    messages = [*good(150), "PAUSE", *good(99, "later")]
    queue.add(messages)
    redo = start(queue.configuration())
    redo.begin("drain")
    native.wait_until(lambda: queue.messages() == messages[100:200])
    redo.kill()
    native.set("resume")
    assert start(queue.configuration()).drain() == result(processed=100)
    assert set(native.received) == set(messages)


@one_sdk
def test_kills_at_random_points_lose_nothing(start, queue, native):
    chance = random.Random(7)
    messages = [f"FAIL:0033E|{n}" if n % 50 == 0 else f"good {n}" for n in range(700)]
    queue.add(messages)
    for _ in range(5):
        redo = start(queue.configuration(), block_size=10)
        goal = len(native.received) + chance.randint(1, 100)
        redo.begin("drain")
        while len(native.received) < goal and queue.messages()[100:]:
            time.sleep(0.001)
        redo.kill()
        accepted = {message for message in native.received if message.startswith("good")}
        assert accepted | set(queue.messages()) == set(messages)
    redo = start(queue.configuration())
    assert redo.drain().remaining == len(redo.failures()) == 14
    assert set(native.received) == set(messages)
    # A kill repeats a block for each thread and two more, and the failures not yet recorded.
    assert len(native.received) <= 700 + 5 * (6 * 10 + 14)


@pytest.mark.parametrize("error", ["0033E|Unknown record", "1008E|Deadlock"])
def test_twelve_blocks_of_failing_rows_do_not_hold_up_good_ones(start, queue, native, error):
    queue.add([f"FAIL:{error} {number}" for number in range(60)] + good(15))
    assert start(queue.configuration(), block_size=5).drain() == result(15, 60, 60)
    assert len(native.received) == 75
    assert all(message.startswith("FAIL") for message in queue.messages())


@one_sdk
def test_rows_set_aside_do_not_use_up_a_short_drain_after_a_restart(start, queue):
    queue.add([f"FAIL:0033E|Unknown record {number}" for number in range(30)])
    assert start(queue.configuration()).drain() == result(failed=30, remaining=30)
    queue.add(good(10))
    redo = start(queue.configuration(), block_size=10)
    assert redo.drain(max_blocks=1) == result(10, remaining=30)


@one_sdk
def test_a_drain_that_holds_up_curation_steps_over_only_so_many_rows(start, queue):
    set_aside = MOST_IDLE_BLOCKS + 5
    queue.add([f"FAIL:0033E|Unknown record {number}" for number in range(set_aside)])
    start(queue.configuration()).drain()
    queue.add(good(1))
    for hurry in ({"max_blocks": 1}, {"is_late": True}):
        queue.add(good(1))
        redo = start(queue.configuration(), block_size=1)
        assert redo.drain(**hurry) == result(remaining=set_aside + 2)
        assert redo.drain(**hurry) == result(processed=1, remaining=set_aside + 1)


def test_each_error_has_its_result(start, queue):
    set_aside = {7, 33, 37, 2207, 30121, 23}  # 23 is bad input only by the SDKs' own tables.
    retried = {10, 1006, 1007, 1008, 53, 7777}
    queue.add([f"FAIL:{code:04}E|Text with 999 in it" for code in set_aside | retried])
    queue.add(["FAIL:no number", "FAIL:2026-03-01 10:00:48 0037E|Digits came first"])
    redo = start(queue.configuration())
    assert redo.drain() == result(failed=14, remaining=14)
    recorded = {f["error_text"]: (f["error_code"], f["is_set_aside"]) for f in redo.failures()}
    assert recorded == {
        **{f"{c:04}E|Text with 999 in it": (c, c in set_aside) for c in set_aside | retried},
        "no number": (None, False),
        "2026-03-01 10:00:48 0037E|Digits came first": (37, True),
    }


def test_a_fatal_error_stops_the_drain_and_nothing_more_is_deleted(start, queue, native):
    redo = start(queue.configuration(), block_size=5, threads=1)
    for code in (48, 54, 87, 999, *range(1000, 1006), *range(1009, 1019), 1021, 9000):
        rest = ["before", f"FAIL:{code:04}E|It broke", *good(8, "after")]
        queue.execute("delete from SYS_EVAL_QUEUE")
        queue.add(good(5) + rest)
        outcome = redo.drain()
        # The first block is deleted only if that was done before the error.
        assert (outcome.processed, outcome.remaining) in [(5, 10), (0, 15)]
        assert f"({code:04}E|It broke)" in outcome.error
        assert queue.messages() == good(5)[outcome.processed :] + rest
    assert not [message for message in native.received if "after" in message]
    assert redo.failures() == []


def test_an_expired_licence_deletes_nothing_and_a_renewed_one_is_picked_up(start, queue, native):
    queue.add(good(250))
    native.set("process_error", "0999E|License has expired")
    redo = start(queue.configuration())
    outcome = redo.drain()
    assert "License has expired" in outcome.error and "Renew" in outcome.error
    assert len(queue.messages()) == outcome.remaining == 250
    assert len(native.received) <= 4
    native.unset("process_error")
    assert redo.drain() == result(processed=250)
    assert native.read("calls") == ["init", "destroy", "init"]


def test_an_engine_that_is_not_initialised_is_fatal(start, queue, native):
    queue.add(good(3))
    native.set("uninitialised")
    redo = start(queue.configuration())
    assert "stopped the drain" in redo.drain().error
    assert (len(queue.messages()), redo.failures()) == (3, [])


@one_sdk
def test_a_retryable_row_backs_off_and_its_record_goes_when_it_succeeds(start, queue, native):
    def wait(failure):
        times = [failure[name] for name in ("next_attempt_at_utc", "last_failed_at_utc")]
        return (datetime.fromisoformat(times[0]) - datetime.fromisoformat(times[1])).seconds

    time_passes = "update staging_redo_failure set next_attempt_at_utc = '2000-01-01'"
    queue.add(["FAIL:1007E|Connection lost", "good"])
    redo = start(queue.configuration())
    assert redo.drain() == result(1, 1, 1)
    assert [(f["attempts"], wait(f)) for f in redo.failures()] == [(1, 5)]
    for attempts, seconds in [(2, 20), (3, 80)]:
        redo.execute(sql=time_passes)
        outcome = redo.drain()
        assert "Every redo row of this drain failed" in outcome.error and not outcome.stopped
        assert [(f["attempts"], wait(f)) for f in redo.failures()] == [(attempts, seconds)]
    native.set("healed")
    assert redo.drain() == result(remaining=1)
    redo.execute(sql=time_passes)
    assert redo.drain() == result(processed=1)
    assert redo.failures() == []


@one_sdk
def test_a_row_that_failed_while_the_clock_was_ahead_does_not_wait_for_it(start, queue, native):
    queue.add(["FAIL:1007E|Connection lost"])
    redo = start(queue.configuration())
    redo.drain()
    native.set("healed")
    redo.execute(sql="update staging_redo_failure set next_attempt_at_utc = '2200-01-01'")

    assert redo.drain() == result(processed=1)


@one_sdk
def test_bad_input_waits_for_an_operator_across_a_restart(start, queue, native):
    queue.add(["FAIL:0033E|Unknown record"], ENT_SRC_KEY="K1")
    assert start(queue.configuration()).drain() == result(failed=1, remaining=1)
    redo = start(queue.configuration())
    assert redo.drain() == result(remaining=1)
    redo.retry()
    assert redo.drain() == result(failed=1, remaining=1)
    (failure,) = redo.failures()
    key = [failure[name] for name in ("lens_code", "etype_code", "dsrc_code", "ent_src_key")]
    assert (key, failure["attempts"]) == (["DEFAULT", "GENERIC", "SUPPLIERS", "K1"], 2)
    native.set("healed")
    redo.retry()
    assert (redo.drain(), redo.failures()) == (result(processed=1), [])


@one_sdk
def test_a_record_goes_when_its_row_is_replaced_or_deleted(start, queue):
    queue.add([f"FAIL:0033E|{name}" for name in ("replaced", "deleted", "kept")])
    redo = start(queue.configuration())
    redo.drain()
    queue.execute("update SYS_EVAL_QUEUE set MSG = 'newer' where MSG like '%replaced'")
    queue.execute("delete from SYS_EVAL_QUEUE where MSG like '%deleted'")
    assert redo.drain() == result(processed=1, remaining=1)
    assert [failure["error_text"] for failure in redo.failures()] == ["0033E|kept"]


def test_a_changed_configuration_is_adopted_before_a_row_is_blamed(start, queue, native):
    redo = start(queue.configuration())
    queue.add(["NEEDS:4000000000", "NEEDS:9", "PAUSE", *good(49)])
    redo.begin("drain")
    native.wait_until_paused()
    native.set("default_config", 4_000_000_000)
    native.set("resume")
    assert redo.finish() == result(51, 1, 1)
    assert native.read("calls") == ["init", "reinit"]
    assert Counter(native.received).most_common(3)[2][1] == 1
    assert native.received.count("NEEDS:9") == 2
    assert [(f["error_code"], f["attempts"]) for f in redo.failures()] == [(2207, 1)]


def test_no_row_is_set_aside_while_the_configuration_cannot_be_read(start, queue, native):
    queue.add(["NEEDS:2", "good"])
    native.set("config_error", "1007E|Connection lost")
    redo = start(queue.configuration())
    assert redo.drain() == result(1, 1, 1)
    assert [failure["is_set_aside"] for failure in redo.failures()] == [False]


@one_sdk
def test_messages_that_cannot_reach_the_engine_whole_are_set_aside(start, queue, native):
    queue.add([None, "", "cut\0short", b"\xff blob", "not UTF-8", "blob é".encode(), "good"])
    queue.execute("update SYS_EVAL_QUEUE set MSG = cast(x'41ff' as text) where MSG = 'not UTF-8'")
    redo = start(queue.configuration())
    assert redo.drain() == result(2, 5, 5)
    assert sorted(native.received) == ["", "blob é", "good"]
    assert [failure["is_set_aside"] for failure in redo.failures()] == [True] * 5


@one_sdk
def test_a_delete_that_never_takes_is_reported_and_does_not_loop(start, queue, native):
    queue.add(good(3))
    queue.execute(
        "create trigger keep before delete on SYS_EVAL_QUEUE begin select raise(ignore); end"
    )
    assert "trigger or a row policy" in start(queue.configuration()).drain().error
    assert len(native.received) == 3
