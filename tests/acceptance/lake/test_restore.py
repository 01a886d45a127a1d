"""`curator restore`, and the publisher's refusal of a copy that needs it."""

import json
from pathlib import Path

import pytest
from deltalake import DeltaTable

from mes_curator.apps.restore import restorer
from support.lake import Published, as_bag, lose_the_copy
from support.plant import JAM, RUN, Plant, at, use_only
from support.s3 import BUCKET
from support.site import ago

pytestmark = pytest.mark.on("duckdb", "postgres")

PURGE = "Purge; login=ann"


def everything(site, without=("delete_context",)):
    found = {}
    for schema in ("curated", "curated_marts"):
        for name in site.tables(schema):
            if not name.startswith("staging_"):
                rows = site.rows(f"{schema}.{name}")
                found[name] = as_bag({k: v for k, v in r.items() if k not in without} for r in rows)
    return found


def column_types(site):
    return site.sql(
        "select table_name, column_name, data_type, is_nullable from information_schema.columns "
        "where table_schema = 'curated' and table_name like 'item_prod%' "
        "order by 1, ordinal_position"
    )


def cycle(site):
    """As `run --once`, which finishes a backfill."""
    runner = site.runner(once=True, force=True, marts=bool(site.only_marts))
    result = runner.cycle()
    runner.lease.release()
    assert [each.error for each in (*result.types, *result.audits) if each.error] == []
    assert not site.only_marts or result.as_json()["marts"]["error"] is None
    assert not site.value("select count(audit_progress) from curated.staging_write_status")


@pytest.fixture
def small(site, lake):
    site.configure(purge_context="Purge%")
    site.only_marts = ["fct_production"]
    use_only(site, "item_prod")
    for key in (1, 2, 3):
        site.insert("item_prod", row_id=key, qty_prod=key)
    cycle(site)
    lake.publish()
    return lake


@pytest.mark.slow
@pytest.mark.every_database
@pytest.mark.parametrize("place", ["folder", "s3"])
def test_a_plant_comes_back_with_its_marts_and_restatements(site, lake, place, request):
    if place == "s3":
        request.getfixturevalue("s3")
        lake = Published(site, f"s3://{BUCKET}/restored-{site.name}")
    site.configure(purge_context="Purge%")
    site.only_marts = ["fct_oee_restatement"]
    use_only(site, "ent", "oee_exec", "util_reas", "shift_history", "util_history", "item_prod")
    plant = Plant(site)
    plant.line(1)
    for start in (at(0), at(8)):
        plant.shift(1, start)
        plant.event(1, start, RUN)
        plant.event(1, start + (at(1) - at(0)), JAM)
        plant.made(1, 100, start)
        plant.made(1, 10, start)
    (first,), (second,), (third,), _ = site.sql("select row_id from mes.item_prod order by 1")
    site.update("item_prod", f"row_id = {third}", last_edit_by="bob")
    cycle(site)
    site.update("item_prod", f"row_id = {first}", qty_prod=90)
    site.delete("item_prod", second)
    cycle(site)
    site.delete("item_prod", first, PURGE)
    cycle(site)
    lake.publish()
    before, types = everything(site), column_types(site)
    assert before["fct_oee_restatement"] and before["item_prod_versions"]

    lose_the_copy(site)
    assert lake.restore().exit_code == 0
    cycle(site)

    assert everything(site) == before and column_types(site) == types
    assert lake.command().exit_code == 0 and lake.verify() == (0, {})


def test_a_killed_restore_goes_on_and_the_next_cycle_misses_nothing(site, lake, capsys):
    site.configure(purge_context="Purge%")
    use_only(site, "item_prod")
    site.sql("alter table mes.item_prod add column odd timestamp")
    site.sql("alter table mes.item_prod add column raw bytea")
    for key, name in enumerate(["ann", "bob", "eve", "bob", "bob"], 1):
        site.insert("item_prod", row_id=key, lot_no=["", 'a,"b\n'][key % 2], last_edit_by=name)
    site.insert("item_prod", row_id=6, last_edit_by="bob", last_edit_at=ago(days=90))
    site.sql("update mes.item_prod set odd = '20260-01-01', raw = 'ab' where row_id = 1")
    cycle(site)
    site.update("item_prod", "row_id = 2", qty_prod=5)
    site.delete("item_prod", 1, PURGE)
    cycle(site)
    assert site.command("erase", "--column", "last_edit_by", "--value", "eve", "-y").exit_code == 0
    lake.publish()
    texts = "select cast(odd as text), raw, lot_no, curated_at_utc from curated.item_prod"
    before = as_bag({"row": str(row[::2]), "raw": row[1], "at": row[3]} for row in site.sql(texts))
    lose_the_copy(site)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(restorer.Restorer, "_end", lambda *_: 1 / 0)
        lake.restore()
    site.sql("delete from curated.item_prod where row_id = 3")
    site.sql("update curated.staging_curator_status set service_last_ran_utc = :t", t=ago(days=1))
    assert "restore of this copy has not ended" in site.command("run", "--once").stderr
    assert "restore of this copy has not ended" in lake.command().stderr
    assert lake.restore().exit_code == 0
    assert before == as_bag({"row": str(r[::2]), "raw": r[1], "at": r[3]} for r in site.sql(texts))

    site.delete("item_prod", 4, PURGE)
    site.delete("item_prod", 5)
    cycle(site)
    logged = capsys.readouterr().err
    assert "Filled in empty columns of item_prod" in logged and "has written rows" not in logged
    assert site.value("select max(last_audit_found) from curated.staging_write_status") == 0
    assert site.live("item_prod") == [1, 2, 3, 4, 6]
    names = site.sql("select last_edit_by from curated.item_prod order by row_id")
    assert [name for (name,) in names] == [None, "bob", None, None, None, "bob"]
    assert site.sql("select row_id from curated.item_prod_versions order by 1") == [(2,), (5,)]
    assert site.value("select count(*) from curated.staging_type_config where is_enabled") == 1
    assert lake.command().exit_code == 0 and lake.verify() == (0, {})


def test_an_old_backup_is_refused_and_filled_in(site, small):
    tables = ["item_prod", "item_prod_versions", "item_prod_departures"]
    tables += ["staging_write_status", "staging_lake_status", "staging_lake_copy"]
    for name in tables:
        site.sql(f"create table mes.old_{name} as select * from curated.{name}")
    site.insert("item_prod", row_id=4, qty_prod=4)
    site.update("item_prod", "row_id in (1, 2, 3)", qty_prod=10)
    cycle(site)
    site.delete("item_prod", 1, PURGE)
    site.delete("item_prod", 4, PURGE)
    cycle(site)
    small.publish()
    for name in tables:
        site.sql(f"delete from curated.{name}")
        site.sql(f"insert into curated.{name} select * from mes.old_{name}")
    site.update("item_prod", "row_id = 3", qty_prod=20)
    cycle(site)

    files, refused = small.files(), small.command()
    assert (refused.exit_code, small.files()) == (2, files)
    assert "rows of item_prod (2)" in refused.stderr and "curator restore" in refused.stderr
    assert small.restore().exit_code == 0
    cycle(site)

    assert [row["qty_prod"] for row in site.rows("curated.item_prod")] == [10, 10, 20, 4]
    versions = "select row_id, qty_prod from curated.item_prod_versions order by 1, replaced_at_utc"
    assert site.sql(versions) == [(1, 1), (2, 2), (3, 3), (3, 10)]
    standing = "select row_id from curated.item_prod_departures where ended_at_utc is null"
    assert sorted(site.sql(standing)) == [(1,), (4,)]
    assert small.command().exit_code == 0 and small.verify() == (0, {})
    assert len(small.rows("fct_production")) == 4

    # The old server.
    site.sql(
        "update curated.staging_lake_copy set copy_id = "
        "(select copy_id from mes.old_staging_lake_copy)"
    )
    assert "Another copy has published" in small.command().stderr


@pytest.mark.slow
@pytest.mark.on("postgres")
def test_a_fresh_load_is_refused_and_filled_in_but_another_plant_is_not(site, small):
    site.delete("item_prod", 1, PURGE)
    cycle(site)
    small.publish()
    before = everything(site)
    site.configure(plant_id="york")
    assert "They are: leeds." in small.restore().stderr
    site.configure(plant_id="leeds")
    lose_the_copy(site)
    use_only(site, "item_prod")
    cycle(site)

    files, refused = small.files(), small.command("--take-over")
    assert (refused.exit_code, small.files()) == (2, files) and "curator restore" in refused.stderr
    site.sql("update curated.item_prod set qty_prod = qty_prod + 1")
    assert "is another copy's" in small.restore().stderr
    site.sql("update curated.item_prod set qty_prod = qty_prod - 1")
    assert small.restore().exit_code == 0
    cycle(site)
    assert everything(site) == before
    assert small.command().exit_code == 0 and small.verify() == (0, {})

    # One table is lost, and loaded again.
    site.sql("delete from curated.item_prod where row_id = 1")
    site.set_marks("item_prod", last_mes_polled_at_utc=None)
    site.set_marks("item_prod", versions_from_utc=ago())
    mart = DeltaTable(small.place("fct_production")).version()
    assert "It would lose history" in small.command().stderr
    assert DeltaTable(small.place("fct_production")).version() == mart


@pytest.mark.on("postgres")
def test_a_missing_file_loses_only_its_rows(site, small):
    (file,) = Path(small.place("item_prod")).glob("*.parquet")
    file.unlink()
    lose_the_copy(site)

    refused = small.restore()
    assert refused.exit_code == 1 and "--repair" not in refused.stderr
    assert file.name in refused.stderr and "--accept-loss" in refused.stderr
    assert "Files left out: 1. Their rows: 3." in small.restore("--accept-loss").stdout
    assert site.value("select count(last_mes_polled_at_utc) from curated.staging_write_status") == 0
    cycle(site)
    assert site.live("item_prod") == [1, 2, 3]
    repaired = small.command("--repair", "--accept-loss")
    assert repaired.exit_code == 0, repaired.stderr
    assert small.verify() == (0, {})


@pytest.mark.on("postgres")
def test_a_precedent_holds_without_its_login_in_the_lake(site, lake):
    use_only(site, "item_prod")
    for key, days in enumerate((900, 900, 600, 600, 590, 580, 570, 850, 700, 700), 1):
        old = ago(days=days)
        site.insert("item_prod", row_id=key, created_at_utc=old, last_edit_at=old)
    cycle(site)

    def decide(context, *keys):
        for key in keys:
            site.delete("item_prod", key, context)
        cycle(site)
        assert site.command("deletes", "item_prod", "--as", "purge", "-y").exit_code == 0

    decide("Job 7; login=Ann", 1, 2)
    decide("Job 9; login=Ann", 9, 10)
    lake.publish()
    assert "login" not in lake.rows("_curator")[0]["state"]
    lose_the_copy(site)
    assert lake.restore().exit_code == 0

    def precedents():
        stored = site.value("select max(purge_precedents) from curated.staging_write_status")
        return [(each["context"], each["days"]) for each in json.loads(stored or "[]")]

    decide("Another job", 3, 4)
    # The second undo leaves the older of the two decisions that have one context.
    for days in (630, 810):
        assert site.command("deletes", "item_prod", "--undo", "-y").exit_code == 0
        assert precedents() == [("(not in the lake)", days)]
    site.delete("item_prod", 8, "Job 8; login=ann")
    cycle(site)
    rule = "select decided_by from curated.item_prod_departures where row_id = 8"
    assert site.sql(rule) == [("precedent",)]
    assert site.command("deletes", "item_prod", "--undo", "-y").exit_code == 0
    assert precedents() == []


@pytest.mark.on("postgres")
def test_a_lake_of_format_2_fills_in_the_tables_that_a_load_has_made(site):
    lake = Published(site, Path(__file__).parents[1] / "guards" / "format_2_lake")
    refused = lake.restore()
    assert refused.exit_code == 2 and "curator run --once" in refused.stderr

    use_only(site, "item_prod")
    cycle(site)
    assert lake.restore().exit_code == 0
    assert len(site.rows("curated.item_prod")) == len(lake.rows("item_prod")) > 0
