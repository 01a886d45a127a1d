"""What a build asks of the server that MES shares: its locks, tempdb, log and plan cache.

These tests read the statements that are sent. They cannot show what a server does with them.
"""

import re
from datetime import datetime

import pytest

from support import scriptdom
from support.site import ago

LOCKING_READS = (r"as has_snapshots", [(0,)])
REPEATED_KEY = [("bad key", 0, 1)]


def count(server, text):
    return sum(sql.count(text) for sql in server.batches)


def test_a_build_claims_its_scratch_and_sweeps_up_what_no_session_claims(plant, server, check):
    plant.curate("job")

    (view,) = set(re.findall(r'create view "curated"\."job__model_(\w{8})"', str(server.batches)))
    check(
        f"sp_getapplock @Resource = N'mes_curator scratch {view}'",
        f"sp_releaseapplock @Resource = N'mes_curator scratch {view}'",
        "applock_test(",
    )


def test_the_runner_drops_what_a_failed_build_leaves(plant, server, check):
    plant.curate("job")
    assert not count(server, "left(@call")
    server.answers.append(("select curator_action, curator_is_late", REPEATED_KEY))

    plant.failure("job")

    check("right(name, 8) = left(@call, 8)")


def test_a_view_is_made_again_when_the_mark_is_set_back_before_the_lock(plant, server, monkeypatch):
    plant.curate("job")
    run, earlier = server.run, datetime(2020, 2, 3, 12)

    def meddling(sql):
        if "create view" in sql:
            server.mark = earlier
        return run(sql)

    monkeypatch.setattr(server, "run", meddling)
    server.batches.clear()

    plant.curate("job")

    assert ["'2020-02-0" in sql for sql in server.batches if "create view" in sql] == [False, True]


@pytest.mark.parametrize(("days", "is_copied"), [(0.5, True), (30, False)])
def test_a_long_window_is_not_copied_into_tempdb(plant, server, days, is_copied):
    plant.curate("item_prod")
    server.mark = ago(days=days)
    server.batches.clear()

    plant.curate("item_prod")

    assert count(server, "into #curator_changes from")
    assert bool(count(server, "into #curator_batch")) == is_copied


def test_a_key_that_comes_twice_in_one_read_is_read_again(plant, server, monkeypatch):
    plant.curate("job")
    rows, once = server._rows, [REPEATED_KEY]

    def flawed(sql, names):
        return once.pop() if once and names[0] == "curator_action" else rows(sql, names)

    monkeypatch.setattr(server, "_rows", flawed)

    assert plant.curate("job")[0] > 0
    assert not once


def test_a_key_that_comes_twice_in_both_reads_names_the_setting(plant, server):
    plant.curate("job")
    server.answers += [LOCKING_READS, ("select curator_action, curator_is_late", REPEATED_KEY)]
    server.batches.clear()

    assert "READ_COMMITTED_SNAPSHOT is off" in plant.failure("job")
    assert count(server, "into #curator_changes from") == 2


def test_a_first_load_under_locks_is_read_again_too(plant, server, check):
    server.answers += [LOCKING_READS, (r"\) as bad\s*$", [(1,)])]

    assert "MES was read twice" in plant.failure("job")
    check("truncate table", "ROLLBACK TRANSACTION")


def test_a_widened_column_finds_its_indexes_by_their_columns(plant, server, monkeypatch):
    plant.curate("job")
    monkeypatch.setitem(server.mes, "job", server.mes["job"] | {"wo_id": "nvarchar(80)"})
    server.batches.clear()

    plant.curate("job")

    (batch,) = (sql for sql in server.batches if 'alter column "wo_id"' in sql)
    before = batch.partition("alter column")[0]
    assert "sys.index_columns" in before
    assert "job__key" not in before


def test_a_lock_timeout_names_only_the_sessions_on_that_types_tables(plant, server, monkeypatch):
    plant.curate("job")
    blockers = [("session 61 (X on job, in MES)", "job"), ("session 75 (X on uom)", "uom")]
    server.answers.append((r"as blocker", blockers))
    run = server.run

    def blocked(sql):
        if "into #curator_changes" in sql:
            raise RuntimeError("Lock request time out period exceeded.")
        return run(sql)

    monkeypatch.setattr(server, "run", blocked)

    message = plant.failure("job")

    assert "session 61" in message
    assert "session 75" not in message
    query = plant.session.plan["sql"]["blockers"]
    assert "db_id(N'MES')" in query
    assert "db_id(N'mes_curated')" in query


def test_the_script_sets_its_options_before_it_changes_anything(plant):
    for options in ((), ("--existing-log",), ("--remove",), ("--remove-indexes",)):
        code = re.sub(r"--.*", "", plant.command("setup-sql", *options).stdout)
        opening = re.split(r"\b(?:create|alter|drop|exec)\b", code)[0]

        assert "set quoted_identifier on;" in opening
        assert "set deadlock_priority low;" in opening


def test_the_log_keeps_row_locks_and_leaves_identity_to_mes(plant):
    made = scriptdom.dynamic_statements(plant.command("setup-sql").stdout)

    (log,) = (each for each in made if each.startswith("create table"))
    assert "identity" not in log
    assert "next value for" in log
    assert any(each.endswith("set (lock_escalation = disable)") for each in made)


def test_the_trigger_for_a_log_that_has_identity(plant):
    script = plant.command("setup-sql").stdout
    edits = re.search(r"replace\(replace\(definition,(.*?);\n", script, re.DOTALL)[1]
    texts = [each[2:-1].replace("''", "'") for each in re.findall(scriptdom.LITERAL, edits)]
    trigger = next(e for e in scriptdom.dynamic_statements(script) if "after delete" in e)

    for old, new in zip(texts[::2], texts[1::2], strict=True):
        assert trigger.count(old) == 1
        trigger = trigger.replace(old, new)

    assert scriptdom.syntax_errors(trigger) == []
    assert not re.search("row_id,|first_id", trigger)
