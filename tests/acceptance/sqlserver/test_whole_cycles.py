"""What SQL Server is sent for every type and every mart, from the first start on."""

import re
from contextlib import closing
from dataclasses import dataclass

import pytest

from support.site import Site
from support.spelling import assert_sound, faults


@dataclass
class Step:
    batches: list[str]
    # {model: its script in target/run}
    scripts: dict[str, str]

    @property
    def text(self):
        return " ".join(self.batches)


@pytest.fixture(scope="module")
def story(server, recorded_backend):
    """A first load, a second cycle, a repair, and the data tests under plain dbt."""
    target, steps = recorded_backend.dbt.scratch_dir / "target", {}

    def note(name):
        scripts = {path.stem: path.read_text() for path in target.glob("run/*/models/*/*.sql")}
        steps[name], server.batches = Step(server.batches, scripts), []

    with closing(Site(recorded_backend)) as site, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DBT_TARGET_PATH", str(target))
        assert site.session
        note("start")
        for name in ("first", "second"):
            cycle = site.cycle(marts=True)
            assert {each["status"] for each in cycle["types"]} == {"curated"}
            assert cycle["marts"]["error"] is None, cycle["marts"]["error"]
            note(name)
        patch.undo()
        assert "repaired" in site.command("verify", "--json", "--repair", "-s", "item_prod").stdout
        note("repair")
        assert site.plain_dbt("test", "--select", "item_prod").success
        note("test")
    return steps


def test_the_start_and_the_first_load(story):
    assert_sound(
        story["start"].batches + story["first"].batches,
        "sp_getapplock",
        'create table "mes_curated"."curated"."staging_write_status"',
        'create index "staging_run_log__finished_at_utc"',
        'create table "mes_curated"."curated"."job__load_',
        "sp_rename",
        "create unique clustered index",
        "OUTPUT inserted.holder_id",
        "INSERT INTO [curated].staging_run_log",
    )


def test_an_incremental_run(story):
    assert_sound(
        story["second"].batches,
        "as t24",
        "into #curator_changes",
        'update "mes_curated"."curated"."job"',
        "is_deleted = case",
        "insert into #curator_changes exec(",
        'insert into "mes_curated"."curated"."staging_mart_backlog"',
        "as curator_idle_from",
        'insert into "mes_curated"."curated"."staging_mart_cause"',
        'insert into "mes_curated"."curated"."staging_oee_restatement"',
        "noted.decided_by = 'context'",
        "group by cause",
        "as curator_began_at",
        "COMMIT TRANSACTION",
    )


@pytest.mark.parametrize(
    ("view", "marts"),
    [
        ("fct_changeover", {"dim_shift", "fct_job_run", "fct_run", "fct_utilization"}),
        ("fct_order_attainment", {"fct_job_run", "fct_production", "fct_run", "fct_work_order"}),
    ],
)
def test_each_mart_under_a_view_logs_its_keys_for_the_lake(story, view, marts):
    entry = rf"select N'(\w+)', [^;]{{1,80}}, N'{view}', row_number\(\)"
    batches = [sql for sql in story["second"].batches if re.search(entry, sql)]

    assert set(re.findall(entry, " ".join(batches))) == marts
    assert faults(batches) == []


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("item_prod", "is null exec(N'", "is_deleted = case"),
        ("job_history", "is null exec(N'", "into #curator_followed"),
        ("fct_utilization", "every row", "rows that are stale"),
    ],
)
def test_the_scripts_in_target_run(story, name, first, second):
    for step, words in (("first", first), ("second", second)):
        script = story[step].scripts[name]

        assert words in script and faults([script]) == []


def in_transactions(batches):
    depth = 0
    for sql in batches:
        depth += "BEGIN TRANSACTION" in sql
        if depth:
            yield sql
        if re.search("(COMMIT|ROLLBACK) TRANSACTION", sql):
            depth = 0


def test_no_scratch_view_or_new_table_is_made_in_a_transaction(story):
    batches = [sql for name, step in story.items() if name != "start" for sql in step.batches]

    making = r'(?i)create (?:view|table) "(?!mes_curated"\."curated"\."staging_)\S+'
    assert len(re.findall(making, " ".join(batches))) > 50
    assert re.findall(making, " ".join(in_transactions(batches))) == []


def test_a_first_load_can_be_minimally_logged(story):
    assert re.search(r'insert into \S+"job(__\w+)?" with \(tablock\)', story["first"].text)


def test_the_marts_indexes_cover_what_they_read(story):
    made = re.findall(r'create index "util_history__(?!curated_at)[^;]+', story["first"].text)

    assert made
    assert [each for each in made if '"reas_cd"' not in each.partition(" include ")[2]] == []


def test_a_repair_does_not_copy_the_table_into_tempdb(story):
    assert "into #curator_changes from" in story["repair"].text
    assert "into #curator_batch" not in story["repair"].text
