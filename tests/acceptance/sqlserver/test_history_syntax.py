"""The statements of versions, departures and held deletes, through Microsoft's parser."""

import pytest

from support import scriptdom
from support.history import compiled
from support.site import ago
from support.spelling import faults

TABLE = '"mes_curated"."curated"."{}"'.format
MANY = [(900,)]
COUNTS = ("deleted", "restored", "noted", "reused", "in_doubt", "braked", "missing", "young")
FACTS = ("evidence", "happened_at_utc", "shape", "successor_key", "displaced_at_utc")


def counts(**found):
    """The answer to departure_counts()."""
    return "end as young", [tuple(found.get(name, 0) for name in COUNTS)]


def in_doubt(*groups, key_parts=1):
    """The answers to doubt_advice(), for each (departure, shape, context)."""
    return [
        ("group by departure, shape", [(*group, 900) for group in groups]),
        ("where curator_place <= 5", [(900, *[1] * key_parts)]),
    ]


def warnings(site, name):
    (result,) = site.cycle(name)["types"]
    assert result["status"] != "failed", result["error"]
    return " ".join(result.get("warnings", []))


@pytest.fixture
def name():
    """The type that is `loaded`, unless a test has a parameter of this name."""
    return "item_prod"


@pytest.fixture
def loaded(plant, server, name):
    """test_whole_cycles.py parses the statements of this load."""
    plant.curate(name)
    server.batches.clear()
    return plant


def test_a_version_is_kept_before_its_row_changes_in_the_same_batch(plant, server, check):
    plant.curate("item_prod")
    check(f"create table {TABLE('item_prod_versions')}", '"mod_id" binary(8) null')

    plant.curate("item_prod")

    update = f"update {TABLE('item_prod')}"
    values, flags = (sql for sql in server.batches if update in sql)
    for batch in (values, flags):
        assert 0 <= batch.find(f"insert into {TABLE('item_prod_versions')}") < batch.find(update)
    check(
        "into #curator_left",
        "cast('log' as varchar(10))",
        "set shape = 'several'",
        f"insert into {TABLE('item_prod_departures')}",
        "set ended_at_utc",
        "set curator_departure = noted.departure",
        "is_deleted = case",
    )


def test_the_whole_log_is_read_for_a_row_whose_event_has_moved_on(loaded, server, check):
    server.answers += [("select 'moved on'", [("update", 0, 1), ("moved on", 0, 1)])]

    loaded.curate("item_prod")

    check("select 'moved on'", "set curator_departure = 'logged'")


@pytest.mark.parametrize("source", ["log", "compare"])
def test_keys_are_used_again(plant, server, check, source):
    plant.configure(delete_source=source)
    plant.curate("item_prod")
    server.answers += [counts(reused=1, noted=1, young=1), *in_doubt()]

    assert "MES has reused 1 key" in warnings(plant, "item_prod")
    check(
        "set curator_action = 'reuse'",
        "as decimal(38, 0))",
        "last_reused_at_utc",
        "last_young_purge_at_utc",
    )


@pytest.mark.parametrize("context", [[], ["%purge%", "it's [nightly]"]])
def test_deletes_that_look_like_a_purge_are_held(loaded, server, check, context):
    loaded.configure(purge_context=context)
    server.answers += [
        ("as old_rows", [(900, 900)]),
        ("as may_be_purge", [(1,)]),
        counts(in_doubt=900),
        *in_doubt(("held", "purge", "it's nightly")),
    ]

    assert "look like a purge" in warnings(loaded, "item_prod")
    check("select top (3600) 1", "as curator_edge", "held_deletes = N'900 rows have left MES")


@pytest.mark.parametrize("source", ["log", "compare"])
def test_the_brake(plant, server, check, source):
    plant.configure(delete_source=source)
    plant.curate("item_prod")
    server.answers += [
        ("as old_rows", [(900, 0)]),
        counts(in_doubt=900, braked=900),
        *in_doubt(("held", "accident", None)),
    ]

    assert "Brake" in plant.failure("item_prod")
    check("set shape = 'accident'")


@pytest.mark.parametrize("name", ["item_prod", "job_history"])
def test_an_operator_accepts_deletes(loaded, check, name):
    run = loaded.command("verify", "--json", "--repair", "--accept-deletes", name, "-s", name)

    assert '"error": null' in run.stdout
    check("then 'operator'", "judged_under = '")


def test_an_operator_lists_decides_and_undoes_and_a_build_follows(loaded, server, check):
    group = (1, "held", "purge", "it's", 900, 900, 200, 300, ago(), ago(), 1, 7)
    restored = '{"context": "", "days": 90, "hashes": [{"salt": "a", "hash": "b"}]}'
    server.status = {"purge_precedents": f'[{{"context": "it\'s", "days": 180}}, {restored}]'}
    server.answers += [
        ("as curator_group", [group]),
        ("as cohorts", [("it's", 200)]),
        ("as starting", [(0, 0)]),
        (r"count\(\*\) as row_count from \S+ as noted", [(900,)]),
        ("as old_rows", [(900, 900)]),
        ("as may_be_purge", [(1,)]),
    ]

    for options in ((), ("--as", "purge", "--context", "it's%", "-y"), ("--undo", "-y")):
        run = loaded.command("deletes", "item_prod", *options)
        assert run.exit_code == 0, run.output
    loaded.curate("item_prod")

    check(
        *("fetch next 10", "purge_precedents = N'[", "'precedent' and noted.", "shape = 'known'"),
        "group by noted.recorded_at_utc",
    )


@pytest.mark.parametrize(
    ("name", "ways"),
    [
        ("job_history", ["else 1 end = 1", "between dateadd(day, -1,"]),
        ("item_prod", ["and not exists (select newer."]),
    ],
)
def test_a_new_row_follows_one_whose_key_was_edited(plant, server, check, name, ways):
    plant.configure(delete_source="compare")
    plant.curate(name)
    server.answers += [(r"'recorded', 0", [("insert", 0, 1)]), (r"\) as followed$", MANY)]

    plant.curate(name)

    check("__happened_at", "select count(*) as row_count from (", "into #curator_followed", *ways)


def test_a_model_has_a_rule_of_its_own(loaded, check, monkeypatch):
    node = loaded.dbt.manifest.nodes["model.mes_curator.item_prod"]
    own = node.raw_code.replace("is_real_delete as", "1 - is_in_mes as")
    monkeypatch.setattr(node, "raw_code", own)

    loaded.curate("item_prod")

    check("set curator_model_says")


@pytest.mark.parametrize("name", ["item_prod", "job_history"])
@pytest.mark.parametrize("days", [None, 90])
def test_a_sweep_notes_missing_rows_and_trims_versions(loaded, server, check, name, days):
    loaded.configure(versions_days=30, purge_age_days=days)
    server.mark = ago(hours=2)
    server.answers += [
        (r"as row_count from #curator_missing|\) as stamps$", MANY),
        ("as old_rows", [(900, 900)]),
        ("as may_be_purge", [(1,)]),
        counts(missing=900, in_doubt=900),
        *in_doubt(("missing", None, None), key_parts=5 if name == "job_history" else 1),
    ]

    assert "900 rows have left MES" in warnings(loaded, name)
    check(
        "as needs_all",
        "into #curator_missing",
        "having max(curator_is_given) = 0",
        "into #curator_moved",
        f"delete from {TABLE(name + '_versions')}",
        *(["insert into #curator_missing exec("] if name == "job_history" else []),
    )


def test_a_copy_from_format_1_gets_its_history(loaded, server, check):
    del server.curated["item_prod_versions"], server.curated["item_prod_departures"]
    server.unset = {"versions_from_utc", "judged_under"}

    assert "drift" in loaded.command("verify", "--json", "-s", "item_prod").stdout
    check("where 1 = 0) as noted")
    loaded.curate("item_prod")
    check("curated_at_utc), 'deleted'", "logged.happened_at_utc, 'purge'", "set versions_from_utc")


@pytest.mark.parametrize(
    ("name", "statement"),
    [("item_prod", "set displaced_at_utc = ended_at_utc"), ("job_history", "as curator_came_at")],
)
def test_a_copy_from_format_2_gets_its_facts(loaded, server, check, name, statement):
    for column in (*FACTS, "corrected_at_utc"):
        del server.curated[f"{name}_departures"][column]
    server.unset = {"judged_under"}

    assert "drift" in loaded.command("verify", "--json", "-s", name).stdout
    check("as corrected_at_utc from")
    loaded.curate(name)

    # The server compiles a batch against the columns that exist when it arrives.
    (added,) = (sql for sql in server.batches if "add evidence" in sql)
    assert "evidence is null" not in added
    restored = "curator_departure = 'restored'"
    check(statement, "where evidence is null", "as curator_edge", "judged_under = '", restored)


def test_the_history_follows_a_renamed_and_a_widened_column(loaded, server, check):
    columns = server.curated["item_prod"]
    renamed = {"old_lot" if name == "lot_no" else name: kind for name, kind in columns.items()}
    server.curated["item_prod"] = renamed | {"row_id": "bigint"}

    loaded.curate("item_prod")

    check(
        """sp_rename N'"curated"."item_prod_versions"."lot_no"', N'old_lot', 'COLUMN'""",
        f'alter table {TABLE("item_prod_departures")} alter column "row_id" bigint null',
    )


def test_the_rows_that_a_model_reads(plant):
    plant.cycle("item_prod", "job_history")
    for rows, part in [
        ("live('item_prod')", "noted.corrected_at_utc is null"),
        ("live('job_history')", "job_history_departures"),
        ("lives('item_prod')", "max(ended.departed_at_utc)"),
        ("lives('job_history')", "as valid_until_utc"),
        ("over_time('item_prod')", "lag(valid_until_utc)"),
        ("as_of('item_prod', '2200-01-01')", "noted.displaced_at_utc <= "),
        ("as_of('job_history', '2200-01-01')", "job_history_versions"),
    ]:
        sql = compiled(plant, f"select * from {{{{ {rows} }}}} as found")

        assert part in sql and faults([sql]) == [], rows


@pytest.mark.parametrize("name", ["job_history"])
def test_the_history_command(loaded, check, name):
    key = ("1", "A", "10", "0", "2026-03-01 06:00")
    assert "No curated row" in loaded.command("history", name, *key).stdout
    check("as curator_replaced_at", "order by recorded_at_utc")


def test_updates_fire_no_trigger_where_the_key_is_an_identity(plant):
    script = plant.command("setup-sql").stdout
    (trigger, *_) = (
        each for each in scriptdom.dynamic_statements(script) if "after delete" in each
    )
    both, only = " after delete, update as", " after delete as"

    assert f"replace(definition, N'{both}', N'{only}')" in script and both in trigger
    assert scriptdom.syntax_errors(trigger.replace(both, only)) == []
