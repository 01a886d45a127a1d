"""The marts follow every write to a curated table, and recompute only what it changes."""

import pytest

from support.plant import JAM, RUN, Plant, at, build, use_only
from support.site import ago

pytestmark = pytest.mark.on("duckdb", "postgres")

PRODUCTION = "select qty_prod from curated_marts.fct_production order by row_id"


def make_one(site, marts=("fct_production",)):
    use_only(site, "item_prod", marts=marts)
    plant = Plant(site)
    plant.made(1, 1)
    build(site)
    return plant


def quantities(site):
    return [qty for (qty,) in site.sql(PRODUCTION)]


def test_after_a_full_refresh_of_a_type_which_leaves_its_mark(site):
    plant = make_one(site)
    plant.made(1, 2)
    assert site.plain_dbt("run", "--full-refresh", "--select", "item_prod").success

    site.cycle(force=False, marts=True)

    assert quantities(site) == [1, 2]


def test_after_the_clock_steps_back_and_the_marts_miss_a_cycle(site):
    plant = make_one(site)
    # What a build and the marts leave while the clock is ahead.
    ahead = ago(minutes=-1)
    plant.made(1, 2)
    site.curate("item_prod")
    site.sql("update curated.item_prod set curated_at_utc = :ahead where row_id = 2", ahead=ahead)
    site.set_marks("item_prod", curated_through_utc=ahead)
    assert site.plain_dbt("run", "--select", "fct_production").success

    plant.made(1, 3)
    site.curate("item_prod")
    # The clock has caught up.
    site.set_marks("item_prod", curated_through_utc=ahead)
    assert site.plain_dbt("run", "--select", "fct_production").success

    assert quantities(site) == [1, 2, 3]


def test_a_mart_or_an_input_that_is_restored_from_a_backup_is_rebuilt(site):
    # A view and a mart that read it have to bear that too.
    plant = make_one(site, ["fct_lot_genealogy", "fct_oee_job"])
    site.sql("create table curated.backup as select * from curated_marts.fct_production")
    site.sql("create table curated.older as select * from curated.item_prod")
    site.update("item_prod", "row_id = 1", qty_prod=5)
    build(site)

    site.sql("drop table curated_marts.fct_production cascade")
    site.sql("create table curated_marts.fct_production as select * from curated.backup")
    build(site)
    assert quantities(site) == [5]

    purged = plant.made(1, 2)
    build(site)
    site.sql("delete from curated_marts.fct_production")
    site.sql("insert into curated_marts.fct_production select * from curated.backup")
    build(site)
    assert quantities(site) == [5, 2]

    site.delete("item_prod", purged, "purge")
    site.sql("delete from curated.item_prod")
    site.sql("insert into curated.item_prod select * from curated.older")
    build(site)
    assert quantities(site) == [5]


def test_a_type_that_is_loaded_anew_leaves_no_row_behind(site):
    plant = make_one(site)
    site.delete("item_prod", 1, "purge")
    plant.made(1, 2)
    site.sql("drop table curated.item_prod")
    site.set_marks("item_prod", last_mes_polled_at_utc=None)

    build(site)

    assert quantities(site) == [2]


def test_only_an_edit_that_changes_a_number_recomputes_history(site):
    types = ("oee_exec", "util_reas", "shift", "shift_history", "util_history")
    use_only(site, *types, marts=["fct_oee_shift"])
    plant = Plant(site)
    plant.add("shift", shift_id=1, shift_desc="Early")
    for line, reason in {1: RUN, 2: JAM}.items():
        plant.line(line)
        plant.shift(line, shift_id=1)
        plant.event(line, at(0), reason)
    build(site)
    site.sql("update curated_marts.fct_utilization set state_cd = 9")
    site.sql("update curated_marts.fct_oee_job set quality = 9")

    def untouched_lines():
        return [
            [
                ent_id
                for (ent_id,) in site.sql(f"select ent_id from curated_marts.{rows} order by 1")
            ]
            for rows in ("fct_utilization where state_cd = 9", "fct_oee_job where quality = 9")
        ]

    site.update("util_reas", "1 = 1", reas_desc="Renamed")
    site.update("shift", "1 = 1", shift_desc="Morning")
    site.update("oee_exec", "1 = 1", target_oee=85)
    site.update("oee_exec", "ent_id = 2", def_prod_rate=2, batch_size=2)
    build(site)
    assert untouched_lines() == [[1, 2], [1, 2]]
    assert site.sql("select distinct shift_desc from curated_marts.fct_oee_shift") == [("Morning",)]

    # A default rate holds only from now.
    site.update("oee_exec", "ent_id = 1", def_prod_rate=2)
    site.update("util_reas", f"reas_cd = {JAM}", downtime=False)
    build(site)
    assert untouched_lines() == [[1], [1]]
    totals = (
        "select expected_qty, downtime_seconds from curated_marts.fct_oee_shift order by ent_id"
    )
    assert site.sql(totals) == [(28800, 0), (0, 0)]
