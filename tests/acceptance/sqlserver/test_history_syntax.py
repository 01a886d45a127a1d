"""The statements of versions, departures and held deletes, through Microsoft's parser."""

import pytest

from support import scriptdom
from support.history import compiled
from support.site import ago
from support.spelling import faults

TABLE = '"mes_curated"."curated"."{}"'.format
MANY = [(900,)]


@pytest.fixture
def loaded(plant, server, check):
    plant.cycle("item_prod", "job_history")
    check(f"create table {TABLE('item_prod_versions')}", '"mod_id" binary(8) null')
    return plant


def test_a_version_is_kept_before_its_row_changes_in_the_same_batch(loaded, server, check):
    loaded.curate("item_prod")

    (batch,) = (sql for sql in server.batches if f"update {TABLE('item_prod')}" in sql)
    assert 0 <= batch.find(f"insert into {TABLE('item_prod_versions')}") < batch.find("update")
    check(
        f"insert into {TABLE('item_prod_departures')}",
        "set ended_at_utc",
        "as was_emptied",
    )


def test_the_updates_of_a_table_that_was_emptied_become_reuses(loaded, server, check):
    server.answers.append(("as was_emptied", [(1, ago())]))

    loaded.curate("item_prod")

    check("set curator_action = 'reuse'", "last_reused_at_utc")


def test_deletes_are_held(loaded, server, check):
    server.answers += [
        (r"\) as old$", MANY),
        ("as unmarked", [(900, 60)]),
        ("as total, row_number", [("it's nightly", 900, 900)]),
    ]

    (result,) = loaded.cycle("item_prod")["types"]

    assert "look like a purge" in result["warnings"][-1]
    check("into #curator_held", "rows unbounded preceding", "held_deletes = N'900 deletes")


@pytest.mark.parametrize("name", ["item_prod", "job_history"])
@pytest.mark.parametrize("days", [None, 90])
def test_a_sweep_notes_missing_rows_and_trims_versions(loaded, server, check, name, days):
    loaded.configure(versions_days=30, purge_age_days=days)
    server.mark = ago(hours=2)
    server.answers += [
        ("group by curator_verdict", [("missing", 900)]),
        (r"as row_count from #curator_missing|\) as (newer|stamps)$", MANY),
    ]

    (result,) = loaded.cycle(name)["types"]

    assert "900 young rows have left MES" in result["warnings"][-1]
    without_log = ["into #curator_given", "set curator_verdict = 'held'", "into #curator_moved"]
    check(
        "into #curator_missing",
        f"delete from {TABLE(name + '_versions')}",
        *(without_log if name == "job_history" else []),
        *(["< 3600"] if name == "job_history" and not days else []),
    )


def test_a_copy_from_format_1_gets_its_history(loaded, server, check):
    del server.curated["item_prod_versions"], server.curated["item_prod_departures"]
    server.unset = {"versions_from_utc"}

    assert "drift" in loaded.command("verify", "--json", "-s", "item_prod").stdout
    check("where 1 = 0) as noted")
    loaded.curate("item_prod")
    check("'deleted' as departure", "'purged' as departure", "set versions_from_utc")


def test_the_history_follows_a_renamed_and_a_widened_column(loaded, server, check):
    columns = server.curated["item_prod"]
    renamed = {"old_lot" if name == "lot_no" else name: kind for name, kind in columns.items()}
    server.curated["item_prod"] = renamed | {"row_id": "bigint"}

    loaded.curate("item_prod")

    check(
        """sp_rename N'"curated"."item_prod_versions"."lot_no"', N'old_lot', 'COLUMN'""",
        f'alter table {TABLE("item_prod_departures")} alter column "row_id" bigint null',
    )


def test_as_of_and_the_history_command(loaded, server, check):
    for name in ("item_prod", "job_history"):
        sql = compiled(loaded, f"select * from {{{{ as_of('{name}', '2200-01-01') }}}} as found")
        assert f"{name}_versions" in sql and faults([sql]) == []

    key = ("1", "A", "10", "0", "2026-03-01 06:00")
    assert "No curated row" in loaded.command("history", "job_history", *key).stdout
    check("as curator_replaced_at", "order by recorded_at_utc")


def test_updates_fire_no_trigger_where_the_key_is_an_identity(plant):
    script = plant.command("setup-sql").stdout
    (trigger, *_) = (
        each for each in scriptdom.dynamic_statements(script) if "after delete" in each
    )
    both, only = " after delete, update as", " after delete as"

    assert f"replace(definition, N'{both}', N'{only}')" in script and both in trigger
    assert scriptdom.syntax_errors(trigger.replace(both, only)) == []
