"""Senzing 4 drops a request for an entity that has a row in the queue. None may be lost so."""

import json
import logging
import random
import threading
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import pytest
import sqlalchemy as sa

from mes_curator.core.service.results import DrainResult
from mes_curator.core.store.engines import create_engine
from mes_curator.redo.drain import Redo
from mes_curator.redo.failures import FailureLog
from mes_curator.redo.queue import Row
from mes_curator.redo.settings import RedoSettings
from mes_curator.redo.verdict import Kind, Verdict
from support.senzing.tables import Queue, failure_table
from support.site import ago

BAD = "FAIL:SENZ2207|No such source"


class Engine:
    """Fails a message as native.c does. `during` is what happens while it has a message."""

    def __init__(self):
        self.received, self.is_healed = [], False
        self.during = lambda _message: None

    def process(self, message):
        self.received.append(message)
        self.during(message)
        if message.startswith("FAIL:") and not self.is_healed:
            raise RuntimeError(message.removeprefix("FAIL:"))

    def adopt_default_configuration(self):
        return False

    def close(self):
        pass


class Killed(BaseException):
    """No handler of the drain catches it, so the drain writes nothing more."""


class Curated:
    """The curator's database, and runners on it."""

    def __init__(self, database, engine, stack):
        self.database, self._engine, self._stack = database, engine, stack
        self._table = failure_table(database)
        self.failures = FailureLog(self._table, database)

    def runner(self, queue, **settings):
        settings = RedoSettings(**{"threads": 1} | settings)
        redo = Redo(
            queue.configuration(), self._table, self.database, settings, lambda _: self._engine
        )
        return self._stack.enter_context(closing(redo))

    def execute(self, sql):
        with self.database.begin() as connection:
            result = connection.exec_driver_sql(sql)
            return result.all() if result.returns_rows else None

    def failed(self):
        listed = self.failures.listing(1000)
        return sorted((f["ent_src_key"], f["attempts"], f["is_set_aside"]) for f in listed)

    def retry(self):
        self.failures.release(self.failures.ids())


@pytest.fixture
def engine():
    return Engine()


@pytest.fixture
def open_curated(engine):
    with ExitStack() as stack:

        def open_curated(url, **options):
            database = create_engine(url, **options)
            stack.callback(database.dispose)
            return Curated(database, engine, stack)

        yield open_curated


@pytest.fixture
def curated(open_curated, tmp_path):
    return open_curated(f"duckdb:///{tmp_path / 'curated.duckdb'}")


@pytest.fixture
def curated_in_postgres(open_curated, postgres_server):
    """Each statement commits by itself, as on the runner's own connection."""
    output, schema = postgres_server.output(), f"curated_{uuid.uuid4().hex[:8]}"
    url = sa.URL.create(
        "postgresql+psycopg2",
        *(output[name] for name in ("user", "password", "host", "port", "dbname")),
        query={"options": f"-c search_path={schema} -c synchronous_commit=off"},
    )
    with create_engine(url, poolclass=sa.NullPool).begin() as connection:
        connection.exec_driver_sql(f"create schema {schema}")
    return open_curated(url, isolation_level="AUTOCOMMIT")


@pytest.fixture
def queue(tmp_path):
    return Queue.in_sqlite(tmp_path / "G2C.db", "4")


def drain(redo, max_blocks=None):
    return redo.drain(max_blocks, lambda: True)


@pytest.mark.parametrize("sdk", ["senzing4"])
@pytest.mark.parametrize("newer", ["newer", "PAUSE"])
def test_a_request_made_during_processing_is_processed(start, make_queue, native, newer):
    queue = make_queue("4")
    queue.request("7", "PAUSE")
    redo = start(queue.configuration())
    redo.begin("drain")
    native.wait_until_paused()
    queue.request("7", newer)
    native.set("resume")
    assert redo.finish() == DrainResult(processed=2, remaining=0)
    assert native.received == ["PAUSE", newer]


@pytest.mark.parametrize("sdk", ["senzing4"])
def test_a_kill_loses_neither_the_block_nor_a_request_made_since(start, make_queue, native):
    queue = make_queue("4")
    for entity, message in enumerate(["PAUSE", "one", "two"]):
        queue.request(str(entity), message)
    redo = start(queue.configuration())
    redo.begin("drain")
    native.wait_until_paused()
    redo.kill()
    queue.request("0", "newer")
    native.set("resume")
    redo = start(queue.configuration())
    assert redo.backlog() == 4
    assert redo.drain() == DrainResult(processed=4, remaining=0)
    assert sorted(native.received[-4:]) == ["PAUSE", "newer", "one", "two"]


def due_in(minutes):
    """A time further ahead than any back-off would be taken for a wrong clock's."""
    return f"update staging_redo_failure set next_attempt_at_utc = '{ago(minutes=-minutes)}'"


@pytest.mark.parametrize("failing", [BAD, "FAIL:SENZ1008|Deadlock"])
def test_a_failed_request_hides_no_later_one(make_queue, curated, engine, failing):
    queue = make_queue("4")
    queue.request("7", failing)
    redo = curated.runner(queue)
    assert drain(redo).failed == redo.backlog() == 1
    curated.execute(due_in(minutes=30))
    queue.request("7", "newer")
    assert drain(redo) == DrainResult(processed=1, remaining=1)
    assert curated.failed() == [("7", 1, failing == BAD)]
    engine.is_healed = True
    curated.retry()
    assert drain(curated.runner(queue)) == DrainResult(processed=1, remaining=0)
    assert (engine.received, curated.failed()) == ([failing, "newer", failing], [])
    assert curated.execute("select * from staging_redo_message") == []


def test_the_same_request_again_is_tried_although_the_first_is_set_aside(queue, curated, engine):
    redo = curated.runner(queue)
    for attempts in (1, 2):
        queue.request("7", BAD)
        assert drain(redo) == DrainResult(failed=1, remaining=1)
        assert curated.failed() == [("7", attempts, True)]
    assert len(curated.execute("select * from staging_redo_message")) == 1
    engine.is_healed = True
    assert drain(redo) == DrainResult(remaining=1)
    queue.request("7", BAD)
    assert (drain(redo), curated.failed()) == (DrainResult(processed=1, remaining=0), [])


def test_an_engine_that_asks_again_for_what_it_refuses_does_not_loop(queue, curated, engine):
    engine.during = lambda message: len(engine.received) < 9 and queue.request("7", message)
    queue.request("7", BAD)
    assert drain(curated.runner(queue)) == DrainResult(failed=1, remaining=1)
    assert (engine.received, queue.messages()) == ([BAD], [])


def test_a_retryable_copy_waits_for_the_end_of_its_back_off(queue, curated, engine):
    queue.request("7", "FAIL:SENZ1008|Deadlock")
    redo = curated.runner(queue)
    assert "Every redo row of this drain failed" in drain(redo).error
    engine.is_healed = True
    for minutes, processed in [(30, 0), (-30, 1)]:
        curated.execute(due_in(minutes))
        assert drain(redo) == DrainResult(processed, remaining=1 - processed)


def test_short_drains_reach_every_copy_and_the_queue(queue, curated, engine):
    failing = [f"{BAD} {number}" for number in range(6)]
    queue.add(failing)
    redo = curated.runner(queue, block_size=2)
    drain(redo)
    engine.received.clear()
    queue.add(["good"] * 6)
    for _ in range(6):
        curated.retry()
        drain(redo, max_blocks=1)
    assert sorted(engine.received) == failing + ["good"] * 6


def test_an_engine_that_stops_is_given_one_block_however_often_it_is_tried(queue, curated, engine):
    queue.add(["FAIL:SENZ0999|License has expired"] * 25)
    redo = curated.runner(queue, block_size=10)
    for runner in (redo, redo, curated.runner(queue, block_size=10)):
        outcome = drain(runner)
        assert (outcome.stopped, outcome.remaining, len(queue.messages())) == (True, 25, 15)
    engine.is_healed = True
    assert drain(redo) == DrainResult(processed=25, remaining=0)


def test_a_row_that_the_first_release_set_aside_moves_with_its_record(queue, curated, engine):
    queue.add([BAD], ENT_SRC_KEY="7")
    row = Row({"msg_id": 1, "ent_src_key": "7", "dsrc_code": "SUPPLIERS", "msg": BAD})
    curated.failures.record([(row, Verdict(Kind.BAD_INPUT, 2207, "No such source"))])
    redo = curated.runner(queue)
    assert drain(redo) == DrainResult(remaining=1)
    assert (queue.messages(), engine.received, curated.failed()) == ([], [], [("7", 1, True)])
    engine.is_healed = True
    curated.retry()
    assert drain(redo) == DrainResult(processed=1, remaining=0)


def test_a_record_goes_when_an_operator_deletes_its_copy(queue, curated):
    queue.request("7", BAD)
    queue.request("8", BAD)
    redo = curated.runner(queue)
    drain(redo)
    curated.execute("delete from staging_redo_message where ent_src_key = '7'")
    assert (drain(redo), curated.failed()) == (DrainResult(remaining=1), [("8", 1, True)])


@pytest.mark.parametrize("place", ["curated", "curated_in_postgres"])
def test_a_copy_gives_back_the_message_unchanged(queue, engine, request, place):
    curated = request.getfixturevalue(place)
    texts = ["é漢😀\u2028", "\\n \\x41 \\", " a\r\n\t", "'%s' :a ?", "x" * 200_000]
    messages = [f"{BAD} {text}" for text in texts]
    queue.add([*messages, f"{BAD} blob é".encode(), None, "cut\0short", b"\xff blob", "not UTF-8"])
    queue.add(["odd key"])
    queue.execute("update SYS_EVAL_QUEUE set MSG = cast(x'41ff' as text) where MSG = 'not UTF-8'")
    queue.execute("update SYS_EVAL_QUEUE set DSRC_CODE = cast(x'ff' as text) where MSG = 'odd key'")
    assert drain(curated.runner(queue)) == DrainResult(failed=11, remaining=11)
    assert queue.messages() == []
    engine.received, engine.is_healed = [], True
    curated.retry()
    assert drain(curated.runner(queue)) == DrainResult(processed=6, failed=5, remaining=5)
    assert sorted(engine.received) == sorted([*messages, f"{BAD} blob é"])


def test_a_null_message_is_set_aside(make_queue, curated):
    queue = make_queue("4")
    queue.request("7", None)
    assert drain(curated.runner(queue)) == DrainResult(failed=1, remaining=1)
    assert (queue.messages(), curated.failed()) == ([], [("7", 1, True)])


def test_a_row_stays_queued_if_it_cannot_be_copied(make_queue, curated_in_postgres, engine):
    queue, curated = make_queue("4"), curated_in_postgres
    redo = curated.runner(queue)
    drain(redo)
    curated.execute("alter table staging_redo_message add check (msg is null)")
    queue.request("7", "Jane Roe")
    outcome = drain(redo)
    assert "staging_redo_message, cannot be used" in outcome.error and "Roe" not in outcome.error
    assert (queue.messages(), engine.received, outcome.remaining) == (["Jane Roe"], [], 1)


def test_a_copy_is_flushed_although_the_server_commits_lazily(queue, curated_in_postgres):
    curated = curated_in_postgres
    redo = curated.runner(queue)
    drain(redo)
    curated.execute(
        """
        create table commits (setting text);
        create function note() returns trigger language plpgsql as $$ begin
            insert into commits values (current_setting('synchronous_commit')); return null;
        end $$;
        create constraint trigger noted after insert on staging_redo_message
            initially deferred for each row execute function note()
        """
    )
    queue.request("7", "good")
    assert drain(redo).processed == 1
    assert curated.execute("select * from commits") == [("local",)]
    assert curated.execute("show synchronous_commit") == [("off",)]


def test_checking_tries_the_table_of_copies(queue, curated_in_postgres):
    redo = curated_in_postgres.runner(queue)
    assert redo.check() == []
    drain(redo)
    assert redo.check() == []
    curated_in_postgres.execute("set default_transaction_read_only = on")
    (problem,) = redo.check()
    assert "staging_redo_message, cannot be used (cannot execute INSERT" in problem


def test_a_delete_that_never_takes_is_reported_by_a_short_drain(queue, curated, engine):
    queue.request("7", "good")
    queue.execute(
        "create trigger keep before delete on SYS_EVAL_QUEUE begin select raise(ignore); end"
    )
    outcome = drain(curated.runner(queue), max_blocks=1)
    assert "trigger or a row policy" in outcome.error
    assert (outcome.remaining, engine.received) == (1, [])


@pytest.mark.parametrize("code", [2207, 1008, 1000])
def test_an_error_that_quotes_the_message_does_not_spread_it(queue, curated, engine, caplog, code):
    def quote(message):
        raise RuntimeError(f"SENZ{code}|Can't use {spell(message)}")

    caplog.set_level(logging.DEBUG)
    engine.during, redo = quote, curated.runner(queue)
    record = {"NAME_FULL": "Jane Roe", "ADDR_FULL": "1 Mill Lane, Leeds"}
    queue.request("7", json.dumps(record, separators=(",", ":")))
    for spell in (  # noqa: B007
        lambda message: f"'{message}', near {message[:40]}...",
        lambda _: json.dumps(record, indent=1),
        json.dumps,
        lambda _: "the name JANE Roe",
    ):
        curated.retry()
        said = f"{drain(redo).error} {curated.failures.listing(1)} {caplog.text}"
        assert "|Can't use " in said and "Roe" not in said


def test_a_kill_at_any_statement_loses_nothing(queue, curated_in_postgres, engine):
    """Kills a drain one statement later each time, until one ends by itself."""
    curated, left = curated_in_postgres, None

    def count_down(*_):
        nonlocal left
        if left == 0:
            raise Killed
        left = left and left - 1

    def ask_again(message):
        nonlocal left
        if message.startswith("first"):
            asked.append(f"second {point}")
            paused, left = left, None  # Senzing's own statements are no points of the drain.
            queue.request("7", asked[-1])
            left = paused

    drain(curated.runner(queue))
    with ExitStack() as stack:
        for moment in ("before_cursor_execute", "commit"):
            sa.event.listen(sa.Engine, moment, count_down)
            stack.callback(sa.event.remove, sa.Engine, moment, count_down)
        for point in range(1000):
            asked, outcome = [f"first {point}"], None
            queue.request("7", asked[0])
            queue.request("bad", BAD)
            engine.during, left = ask_again, point
            with suppress(Killed):
                outcome = drain(curated.runner(queue))
            engine.during, left = lambda _: None, None
            assert drain(curated.runner(queue)).remaining == 1
            assert set(asked) <= set(engine.received)
            assert [is_set_aside for *_, is_set_aside in curated.failed()] == [True]
            if outcome:
                break
    assert outcome and point > 30


def test_a_runner_that_wakes_after_a_takeover_drops_only_its_own_copy(queue, curated, engine):
    def take_over(_message):
        engine.during = lambda _: None
        successor = curated.runner(queue)
        assert drain(successor).processed == 1
        engine.is_healed = False
        queue.request("7", BAD)
        assert drain(successor).failed == 1
        engine.is_healed = True

    engine.is_healed, engine.during = True, take_over
    queue.request("7", BAD)
    assert drain(curated.runner(queue), max_blocks=1) == DrainResult(processed=1, remaining=1)


def test_two_runners_and_a_loader_leave_no_entity_stale(make_queue, curated_in_postgres, engine):
    """A change makes an entity stale until the engine next begins on it."""
    queue, chance, loaded = make_queue("4"), random.Random(5), threading.Event()
    changes, resolved, lock = Counter(), Counter(), threading.Lock()

    def change(entity):
        with lock:
            changes[entity] += 1
        queue.request(entity, entity)

    def resolve(entity):
        with lock:
            resolved[entity] = changes[entity]
        if chance.random() < 0.4:
            change(entity)

    def keep_draining(redo):
        while not loaded.is_set():
            drain(redo)

    engine.during = resolve
    runners = [curated_in_postgres.runner(queue, block_size=4, threads=2) for _ in range(2)]
    drain(runners[0])
    with ThreadPoolExecutor() as pool:
        draining = [pool.submit(keep_draining, redo) for redo in runners]
        try:
            for _ in range(60):
                change(str(chance.randrange(20)))
        finally:
            loaded.set()
    assert [each.result() for each in draining] == [None, None]
    assert drain(runners[0]).remaining == 0
    assert resolved == changes
