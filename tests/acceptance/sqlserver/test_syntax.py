"""Every batch that the real adapter and the real runner send, through Microsoft's parser."""

import pytest

from mes_curator.apps.pages.marts import Marts
from mes_curator.apps.pages.stops import read_events, read_stops
from mes_curator.apps.pages.totals import Period
from mes_curator.apps.report import queries
from support import scriptdom
from support.doctor import problems
from support.site import ago
from support.spelling import faults


@pytest.mark.parametrize(
    "sql",
    [
        "select * from t limit 1",
        "select a from t where true",
        "select a = b as same from t",
        "select a || b from t",
        "select * from t where a is distinct from b",
        "select * from (with c as (select 1 as a) select * from c) as d",
        "select * from (select a from t order by a) as d",
        "select * from (select a from t)",
        "create table if not exists t (a int)",
        "alter table t add column a int",
        "select 1; create view v as select 1 as a",
        "select 1\ngo\nselect 2",
        "update t set a = ? where b = ? returning a",
        "exec(N'create view v as select ''it'' as a from t limit 1')",
        "/* it's */ EXEC('exec (''select * from'')')",
        "select concat(N'drop view if exists ', name, N' now') from t",
        "set @sql = N'grant select on ' + quotename(@t) + N' too ' + @who",
    ],
)
def test_the_check_rejects_bad_t_sql(sql):
    assert scriptdom.syntax_errors(sql)


@pytest.mark.parametrize(
    ("sql", "name"),
    [
        ("select 1 from information_schema.SCHEMATA", "information_schema.SCHEMATA"),
        ("select 1 from INFORMATION_SCHEMA.schemata", "INFORMATION_SCHEMA.schemata"),
        ("select 1 from INFORMATION_SCHEMA.SCHEMATA where schema_name = 'a'", "schema_name"),
        ("select t.table_type from INFORMATION_SCHEMA.TABLES t", "table_type"),
        ('select 1 from "MES".SYS.columns', "SYS.columns"),
        ("select c.Max_Length from sys.columns as c", "Max_Length"),
        ("select 1 from sys.columns where OBJECT_ID = OBJECT_ID('t')", "OBJECT_ID"),
        ("exec sp_getapplock @resource = 'a', @LockMode = 'Shared'", "@resource"),
        ("exec('exec SP_RENAME a, b')", "SP_RENAME"),
        ("select 1 from TempDB.sys.objects", "TempDB"),
        ("declare @a int; select @A", "@A"),
    ],
)
def test_the_check_rejects_what_a_case_sensitive_server_would(sql, name):
    assert faults([sql]) == [f"A case-sensitive server has no {name}."]


def test_a_type_is_written_and_marked_in_one_transaction(plant, server):
    plant.curate("item_prod")
    server.batches.clear()

    plant.curate("item_prod")

    steps = ("BEGIN TRANSACTION", "__model_", "curated_through_utc = cast", "COMMIT TRANSACTION")
    first = next(n for n, sql in enumerate(server.batches) if " = last_mes_polled_at_utc" in sql)
    seen = [step for sql in server.batches[first - 1 :] for step in steps if step in sql]
    in_order = [step for n, step in enumerate(seen) if step != seen[n - 1] or n == 0]
    assert tuple(in_order[:4]) == steps


def test_an_idle_cycle(plant, server, check):
    plant.curate("job")
    server.answers.append((r"as t0\b", [(0,)]))

    assert plant.curate("job") == (0, 0)
    check("SET last_mes_polled_at_utc")


def test_a_scan_that_has_to_compare_rows_and_judge_the_log(plant, server, check):
    plant.curate("item_prod")
    server.answers += [
        (r"as curator_status\b", [(4,)]),
        (r"then 3 else 0 end as t0\b", [(3,)]),
        (r"as t0\b", [(0,)]),
    ]

    plant.cycle("item_prod")

    # Only the first is the same in each cycle, and so worth a place among the server's plans.
    scans = [sql for sql in server.batches if " as t0" in sql]
    assert [sql.endswith("option (recompile)") for sql in scans] == [False, True, True]
    check("as curator_stamp", "entries = last_id - first_id + 1", "or curator_is_news = 0")


def test_a_schema_change(plant, server, check, monkeypatch):
    plant.cycle("job", "item_prod")
    changes = {"wo_id": "nvarchar(80)", "seq_no": "bigint", "photo": "varbinary(max)"}
    monkeypatch.setitem(server.mes, "job", server.mes["job"] | changes)
    del server.curated["item_prod"]["is_deleted"]

    plant.curate("job")
    plant.curate("item_prod")

    check('add "photo"', 'alter column "wo_id"', "drop index if exists", "with values")


def test_compare_mode_in_a_local_time_zone_with_unstamped_rows(plant, server, check):
    plant.configure(delete_source="compare", purge_age_days=300, mes_time_zone="America/Chicago")
    server.answers.append((r"is null\) then 1 else 0 end as found", [(1,)]))
    plant.cycle("item_prod", "item_inv")

    plant.curate("item_prod")
    plant.curate("item_inv")

    check("cast('compare' as varchar(10))", "then 'age'", "__changed_at", "9999-01-01")


def test_verify_and_repair(plant, check):
    types = ("--select", "item_prod,item_inv,job")
    plant.cycle("item_prod", "item_inv", "job")
    check()

    assert "drift" in plant.command("verify", "--json", *types).stdout
    check("as drifted", "as curator_place")
    assert "repaired" in plant.command("verify", "--json", "--repair", *types).stdout
    check("as is_braked", "into #curator_left", "is_deleted = case", "curator_read_back")


def test_the_gate_of_a_purge_and_the_backup(plant, server, check):
    def backup(began):
        server.answers[:] = [("as began_at_utc", [(began,)]), ("as drifted", [])]
        server.answers += [(r"\.sys\.(objects|indexes) as \w\b", [])]
        run = plant.command("verify", "--before", "2020-01-01", "-s", "item_prod,job")
        assert run.exit_code == 0, run.output
        return run.stdout

    plant.cycle("item_prod", "job")
    check()

    assert "UTC, has the old rows" in backup(ago(minutes=-1))
    check("as every_change", "not exists (select 1 from curator_model", "msdb.dbo.backupset")
    assert "UTC, lacks some of the old rows" in backup(ago(days=1))
    assert "records no backup" in backup(None)


def test_a_row_that_returns_and_a_restored_table(plant, server, check):
    plant.curate("item_prod")
    server.status = {"newest_write_utc": ago(days=1)}
    plant.curate("item_prod")
    check("set signature = null where input_id = N'item_prod'", "BIN2 like")

    server.status = {}
    plant.curate("item_prod")
    check("into #curator_returned from", "insert into #curator_returned exec(")


def test_a_second_source_is_refused_and_accepted(plant, server, check):
    plant.curate("item_prod")
    plant.close()
    record = ("", "curated", "item_prod", "item_prod", "TEST.dbo", "TEST.dbo.item_prod", "row_id")
    server.answers.append((r"select table_database", [record]))
    run = ("run", "--once", "-s", "item_prod")

    assert "'TEST.dbo'" in plant.command(*run).output
    assert plant.command(*run, "--accept-source").exit_code == 0
    check("set curated_through_utc = null", "source_table = N'MES.dbo.item_prod'")


@pytest.mark.parametrize(
    ("flags", "cause"), [((1, 0), "Row security on"), ((0, 1), "is masked for this login")]
)
def test_a_security_policy_or_a_mask_fails_the_type(plant, server, monkeypatch, flags, cause):
    monkeypatch.setattr(server, "hiding", flags)

    assert cause in plant.failure("uom")


@pytest.mark.parametrize(
    "model",
    [
        "select 1 as a union all select 2;",
        "-- with a select (\nselect a from t with (nolock) -- the end",
        "WITH [x ) select] (a) AS (select ')') /* select */, y as (select 1 as a)\nSELECT * from y",
    ],
)
def test_verify_reads_a_model_without_a_view(plant, model):
    sql = plant.dbt.render("with_model", model_sql=model, query="select * from curator_model")

    assert scriptdom.syntax_errors(sql) == []
    assert sql.count("curator_model") == 2


def test_doctor_and_status(plant, check):
    plant.cycle("item_prod", "job")
    check()

    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(plant.dbt.vars, "small_stop_reasons", [13, "Jam%"])
        assert "27 of 27" in plant.command("doctor").stdout
    check(
        "as matches_2",
        "has_perms_by_name",
        "as unlogged",
        "as youngest",
        "as far_ahead",
        "as early",
    )
    assert plant.command("status").exit_code == 0
    check("datediff_big", "SELECT TOP")
    assert "never loaded" in plant.command("status", "--strict").stdout
    check("as is_recent", "as newest_utc", "AS set_aside", "staging_step_result")


@pytest.mark.parametrize(
    ("trigger", "words"),
    [
        ({}, None),
        ({"is_enabled": 0}, "mes_curator_log_item_prod is disabled"),
        ({"fires_on_replica": 0}, "does not fire for deletes that replication applies"),
        ({"definition": None}, "cannot read the delete trigger"),
    ],
)
@pytest.mark.usefixtures("only_item_prod")
def test_doctor_judges_the_scripts_own_trigger_beside_an_audit_trigger(
    plant, server, check, monkeypatch, trigger, words
):
    plant.configure(delete_log_schema="curator_log")
    monkeypatch.setitem(server.curated, "staging_db_deleted_log", {"row_id": "bigint"})
    made = scriptdom.dynamic_statements(plant.command("setup-sql").stdout)
    (text,) = [each for each in made if "trigger [dbo].[mes_curator_log_item_prod]" in each]
    ours = {"definition": text, "is_enabled": 1, "fires_on_replica": 1} | trigger
    audit = ("audit", "create trigger audit on t after delete as insert audit select 1", 1, 1, 0)
    rows = [audit, ("mes_curator_log_item_prod", *ours.values(), 1)]
    server.answers.append((r"as fires_on_replica", rows))

    said = [each for each in problems(plant) if each.startswith("item_prod")]

    assert [words in each for each in said] == ([True] if words else [])
    check("sql_modules", "create view", "sp_getapplock", "rollback transaction", "right_name")


def test_doctor_does_not_pass_a_login_that_cannot_see_security_policies(plant, server):
    # As before the first start.
    server.curated.clear()
    server.answers.append((r"as can_see_policies", [(0,)]))

    assert any("lacks VIEW DEFINITION in MES" in each for each in problems(plant))
    assert "grant view definition to mes_curator_reader" in plant.command("setup-sql").stdout


def test_strict_status_needs_no_right_in_the_mes_database(plant, server, check):
    plant.cycle("item_prod")
    assert any('"MES".' in sql for sql in server.batches)
    check()

    assert "never loaded" in plant.command("status", "--strict").stdout

    assert [sql for sql in server.batches if '"MES".' in sql] == []
    check("as is_recent")


def test_doctor_names_a_masked_column(plant, server, only_item_prod, monkeypatch):
    columns = server._columns
    monkeypatch.setattr(
        server, "_columns", lambda sql: [(*row[:7], row[1] == "qty_prod") for row in columns(sql)]
    )

    masked = [each for each in problems(plant) if "UNMASK" in each]

    assert any(each.startswith("item_prod: The column qty_prod") for each in masked)


def test_plain_dbt_with_every_data_test(plant, check):
    result = plant.plain_dbt("build", "--select", "item_prod", "ent", "item", "item_reas")

    assert result.success
    check("as dbt_internal_test", "having count(*) > 1")


def test_plain_dbt_records_a_mart_that_fails(plant, check, monkeypatch):
    model = plant.dbt.manifest.nodes["model.mes_curator.fct_oee_day"]
    monkeypatch.setattr(model, "raw_code", "{{ refuse('Broken.') }}")

    assert not plant.plain_dbt("run", "--select", "fct_oee_day").success
    check("step like 'marts/%'", "values (N'marts/fct_oee_day', 'failed'")


def test_the_report(plant, check, tmp_path):
    plant.cycle("job")
    check()

    assert plant.command("report", "--output", str(tmp_path / "report.html")).exit_code == 0
    measures = ("AS stop_count", "AS slow_running_seconds", "AS mean_changeover_seconds")
    check("AS first_day", "AS first_utc", "rejected_qty", "AS from_desc", *measures)

    # These are sent only when a line has worked.
    marts, now = Marts(plant.session, queries.COLUMNS, "The report"), ago(minutes=1)
    shifts = queries.chosen_shifts(marts, Period(now.date(), now.date()), [1])
    for windows in (queries.windows(shifts, now), queries.instant(shifts, now)):
        read_events(marts, windows.subquery("windows"), now, 5)
        read_stops(marts, windows.subquery("windows"), now, 5)
    check("SELECT TOP", "fct_stop", "fct_utilization_event")


def test_the_statements_that_only_a_failure_sends(plant, check):
    from mes_curator.core.store.database import fetch
    from mes_curator.redo.failures import FailureLog

    fetch(plant.session.engine, plant.session.plan["sql"]["blockers"])
    failures = FailureLog(plant.session.state.tables["staging_redo_failure"], plant.session.engine)
    failures.ids()
    failures.listing(5)
    failures.release(["a", "b"])
    failures.forget(["a", "b"])

    check("sys.dm_tran_locks", "DELETE FROM [curated].staging_redo_failure")


@pytest.mark.parametrize(
    ("options", "built_as_text"),
    [
        (("--login", "PLANT\\O'Brien]$"), 22),
        (("--existing-log",), 4),
        (("--remove",), 5),
        (("--remove-indexes",), 1),
    ],
)
def test_setup_sql(plant, server, options, built_as_text):
    server.batches.clear()

    script = plant.command("setup-sql", *options).stdout

    assert faults([script]) == []
    assert len(scriptdom.dynamic_statements(script)) == built_as_text
    assert server.batches == []


def test_setup_sql_says_why_it_refuses(plant, server):
    plant.configure(delete_log_table="$(HOME)")

    assert "cannot go in a script" in plant.command("setup-sql").stderr
    assert server.batches == []


def test_setup_sql_warns_when_mes_is_taken_to_be_in_the_profiles_database(plant):
    assert "CHECK FIRST" not in plant.command("setup-sql").stdout

    plant.configure(mes_database="mes_curated")

    assert "CHECK FIRST" in plant.command("setup-sql").stdout
