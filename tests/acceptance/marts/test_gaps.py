"""A mart keeps its last numbers, and fails, while its input lacks rows or values."""

import json

import pytest

from support.plant import Plant, build, use_only

REPAIR = ("verify", "--repair", "--select", "item_prod")


@pytest.fixture
def plant(site):
    use_only(site, "item_prod", marts=["fct_production"])
    plant = Plant(site)
    plant.made(1, 500)
    plant.made(1, 1)
    build(site)
    return plant


def total(site):
    return site.value("select sum(good_qty) from curated_marts.fct_production")


def marts_error(site):
    return site.cycle(marts=True)["marts"]["error"] or ""


def rename(site, table, old, new):
    if site.name == "duckdb" and table.startswith("curated."):
        # DuckDB alters no table that has an index.
        site.sql(f"drop index {table}__key")
    site.sql(f"alter table {table} rename column {old} to {new}")


def test_a_column_that_is_given_again_has_to_be_filled_in_purged_rows_too(site, plant):
    rename(site, "mes.item_prod", "qty_prod", "qty_made")
    site.insert("item_prod", row_id=21, qty_made=88, good_prod=True)
    site.curate("item_prod")
    site.delete("item_prod", 21, "purge")
    rename(site, "mes.item_prod", "qty_made", "qty_prod")

    assert "item_prod.qty_prod, which some rows have no value in yet" in marts_error(site)
    site.command(*REPAIR)
    assert "`curator fill item_prod qty_prod --from" in marts_error(site)
    assert total(site) == 501

    assert site.command("fill", "item_prod", "qty_prod", "--from", "qty_made").exit_code == 0
    build(site)
    assert total(site) == 589


def test_a_curated_column_that_is_set_aside_does_not_zero_purged_rows(site, plant):
    site.delete("item_prod", 1, "purge")
    site.curate("item_prod")
    rename(site, "curated.item_prod", "qty_prod", "qty_old")

    site.command(*REPAIR)
    error = marts_error(site)

    assert "item_prod.qty_prod, which some rows have no value in yet" in error
    assert total(site) == 501
    site.command("fill", "item_prod", "qty_prod", "--leave-null")
    build(site)


def test_a_column_that_is_simply_new_stops_no_mart_and_reaches_it_when_it_is_filled(site):
    use_only(site, "item_prod", marts=["fct_production"])
    site.sql("alter table mes.item_prod drop column hour_start_utc")
    plant = Plant(site)
    for key in range(2):
        plant.made(1, 5, row_id=key)
    site.sql("update mes.item_prod set last_edit_at = '2020-01-01'")
    build(site)
    site.delete("item_prod", 0, "purge")
    build(site)

    site.sql("alter table mes.item_prod add column hour_start_utc timestamp")
    site.sql("update mes.item_prod set hour_start_utc = '2020-01-01'")

    assert "fct_production" in build(site)
    assert site.value("select count(hour_start_utc) from curated_marts.fct_production") == 1


@pytest.mark.parametrize(
    ("fault", "words", "check"),
    [
        ("drop table curated.item_prod", "whose curated table is gone", "table_missing"),
        ("delete from curated.item_prod", "has been emptied or restored", "table_restored"),
    ],
)
def test_a_table_that_is_gone_or_emptied_empties_no_mart(site, plant, fault, words, check):
    site.sql(fault)

    status = json.loads(site.command("status", "--strict", "--json").stdout)
    use_only(site, "nothing")

    assert check in [each["check"] for each in status["reasons"]]
    assert words in marts_error(site)
    assert total(site) == 501
