"""Marts in the lake: only the keys that a build has replaced are sent."""

import random
import shutil
from contextlib import closing

import pytest
from deltalake import DeltaTable

from mes_curator.apps.publish import publisher
from mes_curator.apps.trace import records
from mes_curator.ops.project.copy import copy_project
from support.lake import Published
from support.plant import FAULT, JAM, RUN, Plant, at, build, pick, use_only
from support.site import Site, ago

TYPES = "ent oee_exec util_reas shift_history util_history job job_history item_prod item_cons"
VIEWS = {"fct_oee_day", "fct_oee_work_order", "fct_downtime_reason", "fct_lot_genealogy"}
TRACED = ("fct_lot_genealogy", *records.COLUMNS)
SHIFTS = [at(0), at(8), at(24 * 31)]
SITE_MARTS = {
    "by_order": "select wo_id, sum(good_qty) as made "
    "from {{ ref('fct_production') }} group by wo_id",
    "twice": "{{ config(materialized='mart_view', meta={'publish_by': ['ent_id']}) }} "
    "select ent_id from {{ ref('fct_production') }} where good_qty > 0",
    "secret": "{{ config(meta={'publish': false}) }} "
    "select ent_id from {{ ref('fct_production') }}",
}


def open_plant(site):
    use_only(site, *TYPES.split())
    plant = Plant(site)
    for line in (1, 2):
        plant.line(line)
        for number, start in enumerate(SHIFTS):
            order = f"W'{line}{number}"
            plant.shift(line, start)
            plant.job(line, order, start, None)
            plant.event(line, start, RUN)
            plant.event(line, start + (at(1) - at(0)), JAM)
            plant.made(line, 100, start, order, lot_no=f"L{number}")
            plant.used(order, "sugar", "S1", 5, into=None)
    plant.used(None, "sugar", "S2", 1, into=None)
    build(site)
    return plant


def open_line(site, *marts):
    """One work order, and only these marts."""
    site.only_marts = marts
    use_only(site, "item_prod", "item_cons")
    plant = Plant(site)
    plant.made(1, 100, SHIFTS[0], "W'10", lot_no="L0")
    plant.used("W'10", "sugar", "S1", 5, into=None)
    build(site)
    return plant


def changes_logged(site):
    return site.value("select count(*) from curated.staging_mart_change where place > 0")


def edit_at_random(site, plant, chance):
    line, start = chance.choice((1, 2)), chance.choice(SHIFTS)
    order = chance.choice([None, "W'10", "W'21"])
    plant.event(line, start + (at(chance.uniform(2, 7)) - at(0)), chance.choice((RUN, JAM, FAULT)))
    plant.made(line, chance.randrange(50), start, order, lot_no="L9")
    moved = chance.choice(site.live("item_prod"))
    site.update("item_prod", f"row_id = {moved}", wo_id=order, ent_id=line, shift_start_utc=start)
    site.update("item_cons", f"row_id = {chance.choice(site.live('item_cons'))}", wo_id=order)
    for name in ("item_cons", "util_history"):
        site.delete(name, chance.choice(site.live(name)))


def scale_good_qty(lake, table, factor):
    DeltaTable(lake.place(table)).update({"good_qty": f"good_qty * {factor}"}, None, "ent_id = 1")


def test_the_marts_follow_edits_and_deletes_by_their_keys(site, lake):
    plant, chance = open_plant(site), random.Random(16)
    lake.publish()
    assert lake.differing() == []

    for builds in (1, 2):
        for _ in range(builds):
            edit_at_random(site, plant, chance)
            build(site)
        assert lake.verify("--allow-pending")[0] == 0
        sent = lake.publish()

        assert sent.keys() >= VIEWS | {"fct_production", "fct_utilization", "fct_oee_shift"}
        assert {each.read for each in sent.values()} == {"changes"}
        assert lake.differing() == []
    assert sent["fct_production"].rows <= 4
    assert lake.publish() == {}

    site.update("util_reas", f"reas_cd = {JAM}", reas_desc="Stuck")
    build(site)
    assert lake.publish()["fct_downtime_reason"].read == "whole"
    assert lake.differing() == []

    # `--verify` passes every other table. It allows for the order of a sum, but only in a view.
    scale_good_qty(lake, "fct_oee_day", 1 + 1e-14)
    scale_good_qty(lake, "fct_oee_shift", 1 + 1e-14)
    scale_good_qty(lake, "fct_oee_work_order", 1 + 1e-8)
    assert lake.verify()[1].keys() == {"fct_oee_shift", "fct_oee_work_order"}


@pytest.mark.on("postgres")
def test_a_lake_that_has_missed_a_build_gets_the_mart_by_a_compare(site, lake):
    plant = open_line(site, "fct_lot_genealogy")
    plant.made(1, 4)
    build(site)
    # No keys are logged while there is no lake.
    assert changes_logged(site) == 0
    lake.publish()
    first = site.live("item_prod")[0]
    site.delete("item_prod", first)
    build(site)
    plant.made(1, 5)
    build(site)
    assert changes_logged(site)

    # The entries that the lake has are trimmed, and those that it lacks stay.
    site.sql(
        "update curated.staging_lake_status set current_through_utc = :then", then=ago(days=-1)
    )
    plant.made(1, 6)
    build(site)
    sent = lake.publish()

    assert sent["fct_production"].read == sent["fct_lot_genealogy"].read == "whole"
    assert first not in [row["row_id"] for row in lake.rows("fct_production")]
    assert lake.differing() == []

    site.sql("update curated.staging_lake_status set tried_at_utc = :then", then=ago(days=4))
    plant.made(1, 7)
    build(site)
    of_production = "from curated.staging_mart_change where mart_id = 'fct_production'"
    assert site.value(f"select count(*) {of_production}") == 1
    assert lake.publish()["fct_production"].read == "whole"
    assert lake.differing() == []


@pytest.mark.on("postgres")
def test_marts_that_are_behind_hold_the_lakes_time_back(site, lake, monkeypatch):
    plant = open_line(site, "fct_production")
    before_the_edit = ago()
    plant.made(1, 5)
    site.cycle()

    assert lake.attempt().current_through_utc <= before_the_edit
    build(site)
    assert lake.attempt().current_through_utc > before_the_edit

    # A time that was published while the clock was ahead does not stand.
    with monkeypatch.context() as patch:
        patch.setattr(publisher, "marts_through", lambda *_: ago(days=-400))
        lake.attempt()
    assert before_the_edit < lake.attempt().current_through_utc <= ago()


@pytest.mark.on("postgres")
def test_a_sites_own_marts(site, tmp_path):
    copy_project(project := tmp_path / "project")
    marts = project / "models" / "marts"
    shutil.rmtree(marts)
    marts.mkdir()
    (project / "models" / "exposures.yml").unlink()
    production = (
        "{{ config(materialized='mart', meta={'replace_by': ['row_id']}) }} select row_id, ent_id, "
        "wo_id, qty_prod as good_qty "
        "from {{ live('item_prod') }} as made where {{ is_stale('made') }}"
    )
    for name, sql in (SITE_MARTS | {"fct_production": production}).items():
        (marts / f"{name}.sql").write_text(sql)
    with closing(site.backend.with_project(project, tmp_path)) as own, closing(Site(own)) as site:
        lake = Published(site, tmp_path / "lake")
        use_only(site, "item_prod")
        for key in (1, 2, 3):
            site.insert("item_prod", row_id=key, ent_id=min(key, 2), wo_id=f"W{key}", qty_prod=1)
        build(site)
        assert "secret" not in lake.publish()
        assert {name: each.status for name, each in lake.publish().items()} == {
            "by_order": "unchanged"
        }

        site.delete("item_prod", 3)
        build(site)
        assert lake.publish()["twice"].read == "changes"
        assert [row["ent_id"] for row in lake.rows("twice", "ent_id")] == [1, 2]
        assert [row["wo_id"] for row in lake.rows("by_order", "wo_id")] == ["W1", "W2"]

        site.sql(
            "create or replace view curated_marts.twice as "
            "select ent_id from curated_marts.fct_production where ent_id = 2"
        )
        site.sql("alter table curated_marts.by_order drop made, add seen timestamp")
        lake.publish()
        assert [row["ent_id"] for row in lake.rows("twice")] == [2]
        assert list(lake.types("by_order")) == ["plant_id", "wo_id", "seen"]
        assert len(lake.rows("by_order")) == 2


def test_both_rows_of_a_key_that_is_used_again_count_in_the_lake_and_in_a_trace(site, lake):
    plant = open_line(site, *TRACED)
    plant.used("W'12", "sugar", "S1", 5, into=None)
    plant.made(1, 7, SHIFTS[0], "W'10", row_id=700, lot_no="Old")
    build(site)
    lake.publish()
    site.delete("item_prod", 700, "Purge")
    plant.made(1, 9, SHIFTS[2], "W'12", row_id=700, lot_no="New")

    build(site)
    lake.publish()

    made = pick(lake.rows("fct_production"), "lot_no good_qty", row_id=700)
    assert made == [("New", 9), ("Old", 7)] and lake.differing() == []
    assert pick(lake.rows("item_prod_versions"), "lot_no curator_departure") == [("Old", "purged")]
    assert lake.verify() == (0, {})
    traced = site.command("trace", "S1").stdout
    assert "Old" in traced and "New" in traced
