"""The entities that redo affected, through each official SDK."""

import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import sqlalchemy as sa

from mes_curator.core.service.results import DrainResult
from mes_curator.core.store.clock import DATABASE_NOW, utc_now
from mes_curator.core.store.engines import create_engine
from mes_curator.redo import answers
from support.machine_clock import machine_clock_ahead
from support.senzing.tables import Queue, failure_table

one_sdk = pytest.mark.parametrize("sdk", ["senzing3"])
both_schemas = pytest.mark.parametrize(("sdk", "layout"), [("senzing3", "3"), ("senzing4", "4")])


@pytest.fixture
def state(tmp_path):
    """In SQLite, which a test can read while a drain has it open."""
    database = create_engine(f"sqlite:///{tmp_path / 'state.db'}", poolclass=sa.NullPool)
    failure_table(database)
    return database


def sql(database, text):
    with database.begin() as connection:
        result = connection.exec_driver_sql(text)
        return result.all() if result.returns_rows else None


def affected(state):
    return set(map(tuple, sql(state, "select record_id, entity_id from staging_redo_entity")))


def affected_by(messages):
    """As native.c answers."""
    return {(m, int(m.split()[1]) + more) for m in messages for more in (0, 1_000_000)}


def test_every_kind_of_answer_is_kept_and_none_is_logged(start, queue):
    def answer(*entity_ids, **fields):
        return json.dumps(fields | {"AFFECTED_ENTITIES": [{"ENTITY_ID": n} for n in entity_ids]})

    # Longer than the buffer with which version 3 starts.
    long = "Roe é😀'%:a" * 9000
    partly = answer(8, 2**63, None, RECORD_ID="Roe")
    unread = ['{"RECORD_ID": "Roe', '["Roe"]', '{"RECORD_ID": null}']
    said = [
        *("", "{}", answer(RECORD_ID="Roe")),
        answer(2**63 - 1, "5", 5, DATA_SOURCE="", RECORD_ID=""),
        answer(6, DATA_SOURCE="S", RECORD_ID=long),
        answer(7, RECORD_ID="Roe\0\ud800"),
        *(partly, *unread),
    ]
    queue.add(["good 1", "FAIL:0033E|Unknown record", *(f"ANSWER:{text}" for text in said)])
    queue.add(["NOT UTF-8 9"])
    redo = start(queue.configuration(), with_info=True, threads=1)
    assert redo.drain() == DrainResult(processed=12, failed=1, remaining=1)
    rows = redo.entities()
    names = ("entity_id", "data_source", "record_id", "unread_answer")
    assert [tuple(row[name] for name in names) for row in rows] == [
        *[(number, "SUPPLIERS", "good 1", None) for number in (1, 1_000_001)],
        *[(number, None, None, None) for number in (2**63 - 1, 5)],
        (6, "S", long, None),
        (7, None, "Roe\\x00\\ud800", None),
        (8, None, "Roe", None),
        (None, None, "Roe", partly),
        *[(None, None, None, text) for text in unread],
        *[(number, "SUPPLIERS", "\\udcffOT UTF-8 9", None) for number in (8, 1_000_008)],
    ]
    assert [row["change_id"] for row in rows] == list(range(1, 14))
    log = redo.log.read_text()
    assert "not understood: 4" in log and "Roe" not in log

    queue.add(["good 2"])
    redo = start(queue.configuration())
    assert (redo.drain().processed, redo.entities()) == (1, rows)


@both_schemas
def test_random_kills_lose_no_message_and_no_entity(start, native, state, tmp_path, layout):
    chance, queue = random.Random(31), Queue.in_sqlite(tmp_path / "queue.db", layout)
    messages = [f"{'SLOW' if chance.random() < 0.03 else 'good'} {n}" for n in range(400)]
    queue.add(messages)
    native.set("delay_ms", 2)
    native.set("slow_ms", 40)
    settings = {"state_url": str(state.url), "with_info": True, "block_size": 10}
    for _ in range(3):
        redo = start(queue.configuration(), **settings)
        goal = len(native.received) + chance.randint(30, 100)
        redo.begin("drain")
        native.wait_until(lambda goal=goal: len(native.received) >= goal)
        time.sleep(chance.random() / 100)
        redo.kill()
        kept = {
            *queue.messages(),
            *(m for (m,) in sql(state, "select msg from staging_redo_message")),
        }
        assert kept and affected_by(set(messages) - kept) <= affected(state)
    redo = start(queue.configuration(), **settings)
    assert redo.drain().remaining == 0
    assert set(native.received) == set(messages)
    assert affected(state) == affected_by(messages)
    change_ids = [row["change_id"] for row in redo.entities()]
    assert change_ids == list(range(1, len(change_ids) + 1))


@both_schemas
def test_answers_wait_for_no_block_and_outlast_a_fatal_error(
    start, native, state, tmp_path, layout
):
    queue = Queue.in_sqlite(tmp_path / "queue.db", layout)
    queue.add(["good 1", "PAUSE 2", "FAIL:0999E|License has expired", "good 4"])
    redo = start(queue.configuration(), state_url=str(state.url), with_info=True, threads=1)
    redo.begin("drain")
    native.wait_until(lambda: affected(state) == affected_by(["good 1"]))
    native.set("resume")
    outcome = redo.finish()
    assert (outcome.stopped, outcome.remaining) == (True, 4)
    assert affected(state) == affected_by(["good 1", "PAUSE 2"])


@one_sdk
def test_answers_that_cannot_be_written_stop_the_drain_and_are_held(start, queue, native, state):
    queue.add(["good 1", "good 2"])
    redo = start(queue.configuration(), state_url=str(state.url), with_info=True, block_size=1)
    sql(state, "alter table staging_redo_entity rename to away")
    assert "staging_redo_entity, cannot be used" in redo.drain().error
    assert native.received == []

    sql(state, "alter table away rename to staging_redo_entity")
    refuse = "begin select raise(abort, 'disk full'); end"
    sql(state, f"create trigger refuse before insert on staging_redo_entity {refuse}")
    assert "disk full" in redo.drain().error
    answered = native.received
    assert "disk full" in redo.drain().error
    assert (native.received, len(queue.messages())) == (answered, 2)

    sql(state, "drop trigger refuse")
    queue.execute("delete from SYS_EVAL_QUEUE")
    assert redo.drain() == DrainResult(remaining=0)
    assert answered and affected(state) == affected_by(answered)


def test_two_writers_leave_no_gap_and_old_rows_go_in_batches(site, monkeypatch):
    table, database = site.session.state.tables["staging_redo_entity"], site.session.engine
    first, second = (answers.Answers(table, database, 30) for _ in range(2))

    def write(writer):
        for _ in range(10):
            writer.add('{"AFFECTED_ENTITIES": [{"ENTITY_ID": 1}, {"ENTITY_ID": 2}]}')
            writer.commit()

    def change_ids():
        return sorted(row.change_id for row in first.read(table.select()))

    def age(days, through):
        update = table.update().where(table.c.change_id <= through)
        first.run(update.values(processed_at_utc=utc_now() - timedelta(days=days)))
        answers.Answers(table, database, 30).trim()

    # Only one process can have a DuckDB file.
    with ThreadPoolExecutor(1 if database.name == "duckdb" else 2) as pool:
        list(pool.map(write, (first, second)))
    monkeypatch.setattr(answers, "TRIM_ROWS", 7)
    age(29, through=40)
    assert change_ids() == list(range(1, 41))
    age(31, through=20)
    assert change_ids() == list(range(21, 41))
    age(31, through=40)
    write(first)
    assert change_ids() == list(range(40, 61))


def test_a_clock_that_steps_costs_no_answer(site, monkeypatch):
    table, database = site.session.state.tables["staging_redo_entity"], site.session.engine
    running = answers.Answers(table, database, 30)

    def left_by(trimmer):
        trimmer.trim()
        return sorted(row.change_id for row in running.read(table.select()))

    # The first row is from a clock that was ahead, and the fourth from one that was behind.
    for days in (800, -31, -1, -400, 0):
        with machine_clock_ahead(days):
            running.add('{"AFFECTED_ENTITIES": [{"ENTITY_ID": 1}]}')
        running.commit()
    with machine_clock_ahead(400):
        assert left_by(answers.Answers(table, database, 30)) == [1, 3, 4, 5]
        # A database on the same machine steps with it.
        now = site.backend.translate(f"cast('{utc_now():%Y-%m-%dT%H:%M:%S}' as timestamp)")
        monkeypatch.setitem(DATABASE_NOW, database.name, now)
        assert left_by(running) == [1, 3, 4, 5]
        assert left_by(answers.Answers(table, database, 30)) == [1, 5]
