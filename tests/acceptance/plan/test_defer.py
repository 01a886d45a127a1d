"""dbt's --defer: marts of a dev schema, over production's curated tables."""

from contextlib import closing

import pytest

from support.backend import Backend
from support.planning import ENGINEER, all_rows, as_engineer, fill_plant
from support.plant import build, read_marts
from support.site import Site, ago

pytestmark = pytest.mark.on("postgres")


@pytest.mark.slow
def test_marts_read_productions_history_and_write_nothing_there(site, tmp_path):
    made = fill_plant(site)
    site.delete("item_prod", made[0], "Purge")
    site.update("item_prod", f"row_id = {made[1]}", qty_prod=4000)
    build(site)
    state = tmp_path / "prod"
    state.mkdir()
    site.dbt.manifest.write(str(state / "manifest.json"))
    production = all_rows(site)
    defer = ("--defer", "--state", str(state))

    with (
        as_engineer(site, "create") as output,
        closing(Backend(output | {"schema": "dev"}, tmp_path / "dev")) as backend,
        closing(Site(backend)) as dev,
    ):

        def run(*arguments):
            call = dev.plain_dbt(*arguments, *defer)
            return call.success, " ".join(str(each.message) for each in call.result.results)

        def made_in_dev():
            return dev.value("select sum(qty_prod) from dev_marts.fct_production")

        is_built, said = run("build", "--select", "marts")
        assert is_built, said
        assert all_rows(site) == production
        for name in ("fct_production", "fct_oee_shift", "fct_oee_day"):
            assert len(dev.rows(f"dev_marts.{name}")) == len(read_marts(site)[name]) > 0
        restated = site.rows("curated_marts.fct_oee_restatement")
        assert dev.rows("dev_marts.fct_oee_restatement") == restated != []

        then = f"select count(*) as n from {{{{ as_of('item_prod', '{ago()}') }}}} as made"
        shown = dev.plain_dbt("show", "--inline", then, *defer)
        assert shown.result.results[0].agate_table[0][0] == len(made)

        # Production's marts tell dev's of no change, and dev follows all the same.
        total = made_in_dev()
        site.update("item_prod", f"row_id = {made[1]}", qty_prod=5000)
        build(site)
        assert run("run", "--select", "fct_oee_job", "--favor-state")[0]
        good = "select sum(good_qty + rejected_qty) from {}_marts.fct_oee_job"
        assert dev.value(good.format("dev")) == site.value(good.format("curated")) != total
        views = (
            "select count(*) from pg_views where viewowner = :owner and definition ~ 'curated[.]'"
        )
        assert site.value(views, owner=ENGINEER) == 0

        site.sql("drop schema curated cascade")
        is_built, said = run("run", "--select", "fct_production")
        assert not is_built and "--defer finds no curated table in curated" in said
        assert made_in_dev() == total
