"""The marts as an analytics engineer meets them: under plain dbt, and with models of their own."""

import re
from contextlib import closing
from pathlib import Path

import pytest

from mes_curator.ops.project.copy import copy_project
from support.plant import Plant, build, use_only
from support.site import Site
from support.small_project import write

PAGES = ("docs/how-to/editing.md", "docs/reference/marts.md")
GUIDE = "".join((Path(__file__).parents[3] / page).read_text(encoding="utf-8") for page in PAGES)
MADE_BY_ORDER = """
{{ config(materialized='mart', meta={'replace_by': ['wo_id']}) }}
select wo_id, sum(qty_prod) as qty from {{ live('item_prod') }} as made
where {{ is_stale('made') }} group by wo_id
"""
FINE = ("success", "pass", "no-op")


def block(heading):
    return re.search(r"```sql\n(.*?)```", GUIDE.partition(heading)[2], re.DOTALL)[1]


@pytest.mark.on("duckdb", "postgres")
def test_plain_dbt_builds_everything_on_an_empty_schema_and_every_test_passes(site):
    result = site.plain_dbt("build")

    runs = result.result.results
    assert {r.node.name: r.message for r in runs if r.status not in FINE} == {}
    assert sum(run.node.resource_type == "unit_test" for run in runs) == 6


@pytest.mark.on("duckdb", "postgres")
def test_the_guides_marts_and_its_stale_rule_are_kept_current(site, tmp_path):
    copy_project(tmp_path)
    write(tmp_path, "models/marts/scrap_by_item.sql", block("## Add a mart"))
    write(tmp_path, "models/marts/scrap_rows.sql", block("## Add an incremental mart"))
    write(tmp_path, "macros/site/rules.sql", block("### Rules of your own"))
    write(tmp_path, "models/marts/made_by_order.sql", MADE_BY_ORDER)
    by_item = "select item_id, rejected_qty from curated_marts.scrap_by_item"

    with closing(site.backend.with_project(tmp_path, tmp_path)) as copy, closing(Site(copy)) as own:
        use_only(own, "item_prod")
        plant, rejected = Plant(own), {"item_id": "Cola", "good_prod": False}
        first, second = (plant.made(1, 3, wo_id=name, **rejected) for name in "AB")
        build(own)
        assert own.sql(by_item) == [("Cola", 6)]
        own.sql("update curated_marts.scrap_rows set item_id = 'untouched'")
        own.sql("update curated_marts.made_by_order set qty = -1")
        own.delete("item_prod", second)
        third = plant.made(1, 4, wo_id="B", **rejected)
        build(own)

        scrap = own.sql("select * from curated_marts.scrap_rows order by 1")
        assert scrap == [(first, "untouched", 3), (third, "Cola", 4)]
        by_order = own.sql("select * from curated_marts.made_by_order order by 1")
        assert by_order == [("A", -1), ("B", 4)]
        assert own.sql(by_item) == [("Cola", 7)]
        assert build(own) == set()


@pytest.mark.on("postgres")
def test_a_first_build_is_planned_with_statistics_of_its_inputs(site):
    plant = Plant(site)
    plant.shift(1)
    site.curate("shift_history")
    known = """select count(*) from pg_stats where schemaname = 'curated'
        and tablename = 'shift_history' and attname = 'shift_end_utc'"""
    assert site.value(known) == 0

    assert site.plain_dbt("run", "--select", "dim_shift").success

    assert site.value(known) == 1
