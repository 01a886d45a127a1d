"""Curated tables and their versions in the lake."""

import json

import pytest
from deltalake import DeltaTable

from mes_curator.apps.lake.location import Lake
from mes_curator.apps.lake.plant import read_plant
from mes_curator.apps.publish import publisher
from mes_curator.apps.publish.lake_table import LakeTable
from mes_curator.apps.publish.tables import describe
from support.lake import PLANT, Published
from support.plant import use_only
from support.site import ago

pytestmark = pytest.mark.every_database


def load(site, *others, count=3):
    use_only(site, "item_prod", *others)
    for key in range(1, count + 1):
        site.insert("item_prod", row_id=key, qty_prod=key, last_edit_at=ago(days=2))
    site.curate("item_prod")


def test_after_the_first_time_only_changes_are_sent(site, lake):
    load(site, count=5)
    assert lake.publish()["item_prod"].rows == 5
    assert lake.differing() == []

    site.update("item_prod", "row_id = 1", qty_prod=10)
    site.delete("item_prod", 2)
    site.delete("item_prod", 3, "MES Client purge")
    site.insert("item_prod", row_id=6)
    site.curate("item_prod")
    assert lake.differing() == ["item_prod", "item_prod_departures", "item_prod_versions"]
    sent = lake.publish()

    assert {name: (each.read, each.rows) for name, each in sent.items()} == {
        "item_prod": ("changes", 3),
        "item_prod_versions": ("changes", 2),
        "item_prod_departures": ("changes", 2),
    }
    assert [row["row_id"] for row in lake.rows("item_prod") if row["is_deleted"]] == [2]
    assert lake.differing() == []

    version = DeltaTable(lake.place("item_prod")).version()
    assert lake.command().exit_code == 0
    assert DeltaTable(lake.place("item_prod")).version() == version == 1


@pytest.mark.on("postgres")
def test_a_build_that_commits_late_is_not_skipped(site, lake):
    load(site)
    lake.publish()

    with site.transaction() as build:
        late = "update curated.item_prod set qty_prod = 7, curated_at_utc = :began where row_id = 1"
        site.sql(late, build, began=ago())
        assert lake.publish() == {}

    assert lake.publish()["item_prod"].rows == 1
    assert lake.differing() == []


@pytest.mark.on("postgres")
@pytest.mark.parametrize("is_first", [True, False])
def test_a_publisher_that_is_overtaken_doubles_nothing(site, lake, monkeypatch, is_first):
    load(site)
    if not is_first:
        lake.publish()
    site.update("item_prod", "row_id = 1", qty_prod=10)
    site.insert("item_prod", row_id=4)
    site.curate("item_prod")
    commit, second = LakeTable.commit, Published(site, lake.uri)

    def commit_after_the_second(table, schema, *arguments):
        if "qty_prod" in schema.names:
            monkeypatch.undo()
            site.update("item_prod", "row_id = 4", qty_prod=40)
            site.curate("item_prod")
            second.publish()
        commit(table, schema, *arguments)

    monkeypatch.setattr(LakeTable, "commit", commit_after_the_second)
    lake.publish()

    assert lake.rows("item_prod", "row_id")[-1]["qty_prod"] == 40
    assert lake.differing() == []


@pytest.mark.on("postgres")
def test_a_restored_copy_takes_no_value_from_the_lake(site, lake, caplog):
    load(site)
    site.sql("create table mes.backup as select * from curated.item_prod")
    site.update("item_prod", "row_id = 1", qty_prod=10)
    site.insert("item_prod", row_id=4, qty_prod=4)
    site.curate("item_prod")
    lake.publish()
    site.sql("delete from mes.item_prod where row_id in (1, 4)")
    site.sql(
        "delete from curated.item_prod; insert into curated.item_prod select * from mes.backup"
    )

    assert "as after a restore" in lake.command().stderr
    site.update("item_prod", "row_id = 2", qty_prod=20)
    site.curate("item_prod")
    lake.publish()

    assert [row["qty_prod"] for row in lake.rows("item_prod", "row_id")] == [10, 20, 3, 4]
    found = {"only_in_copy": 1, "only_in_lake": 2, "sample": ["1", "4"]}
    assert lake.verify() == (1, {"item_prod": found})


@pytest.mark.on("postgres")
def test_trimmed_versions_stay_in_the_lake(site, lake):
    load(site)
    site.update("item_prod", "row_id = 1", qty_prod=10)
    site.curate("item_prod")
    lake.publish()
    site.configure(versions_days=1e-9)
    site.set_marks("item_prod", last_swept_at_utc=ago(hours=2))
    site.curate("item_prod")
    lake.publish()

    assert site.rows("curated.item_prod_versions") == []
    assert [row["qty_prod"] for row in lake.rows("item_prod_versions")] == [1]
    assert lake.verify() == (0, {})


@pytest.mark.on("postgres")
def test_a_table_that_fails_stops_no_other_and_the_lag_grows(site, lake):
    load(site, "uom")
    site.curate("uom")
    lake.publish()
    (before,) = json.loads(site.command("status", "--json").stdout)["lakes"]
    site.insert("item_prod", row_id=4)
    site.curate("item_prod")
    site.sql("drop table curated.uom")

    result = lake.command()

    (after,) = json.loads(site.command("status", "--json").stdout)["lakes"]
    assert result.exit_code == 1 and "uom was not published" in result.stderr
    assert len(lake.rows("item_prod")) == 4
    assert before["error"] is None and 0 <= before["lag_seconds"] <= after["lag_seconds"]
    assert after["current_through_utc"] == before["current_through_utc"]
    assert after["error"].startswith("uom: ")
    assert lake.rows("_curator")[0]["problem"] == after["error"]
    assert f"Lake {lake.uri}: lag " in site.command("status").stdout


@pytest.mark.on("postgres")
def test_a_copy_that_is_not_whole_does_not_pass_for_current(site, lake, monkeypatch):
    load(site, "uom")

    def describe_and_then_load(session):
        tables = describe(session)
        site.curate("uom")
        return tables

    monkeypatch.setattr(publisher, "describe", describe_and_then_load)

    result = lake.attempt()

    assert result.failure is None and result.current_through_utc is None
    assert "Not loaded yet at the plant: uom." in lake.rows("_curator")[0]["problem"]
    assert "not whole yet" in site.command("status").stdout


@pytest.mark.on("postgres")
def test_the_lake_says_which_of_its_tables_are_kept_current(site, lake, monkeypatch, caplog):
    load(site, "uom")
    site.curate("uom")
    lake.publish()
    assert read_plant(Lake.at(lake.uri), PLANT).tables.split(",") == [
        name + end for name in ("item_prod", "uom") for end in ("", "_departures", "_versions")
    ]

    described = [table for table in describe(site.session) if table.name != "uom"]
    monkeypatch.setattr(publisher, "describe", lambda _: described)
    lake.publish()

    assert not read_plant(Lake.at(lake.uri), PLANT).keeps_current("uom")
    assert "No longer published: uom." in caplog.text


@pytest.mark.on("sqlserver")
def test_a_key_that_changes_its_letter_case_is_one_row(site, lake):
    site.insert("item", item_id="cap")
    site.curate("item")
    lake.publish()
    site.update("item", "1 = 1", item_id="CAP")
    site.curate("item")
    lake.publish()

    assert [row["item_id"] for row in lake.rows("item")] == ["CAP"]
    assert lake.differing() == []
