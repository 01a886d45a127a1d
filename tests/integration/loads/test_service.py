"""In the service, a load gets what is left of each cycle."""

import io
import sys

from support.loads import begin, fill
from support.plant import use_only


def by_name(cycle):
    return {each["type"]: each for each in cycle.as_json()["types"]}


def test_loaded_types_keep_their_frequency_and_the_marts_wait(site):
    site.configure(load_batch_rows=4)
    use_only(site, "item_prod", "item_inv")
    site.curate("item_inv")
    fill(site, "item_prod", range(14))
    service, seen = site.runner(interval=0, marts=True), []

    for key in range(3):
        site.insert("item_inv", row_id=key)
        cycle = service.cycle()
        assert by_name(cycle)["item_inv"]["upserted"] == 1
        assert "fct_inventory_on_hand" in site.tables("curated_marts")
        loading = by_name(cycle)["item_prod"].get("loading", {})
        has_mart = "fct_production" in site.tables("curated_marts")
        seen.append((loading.get("rows"), cycle.marts.status, has_mart))

    assert seen == [(8, "waiting", False), (12, "waiting", False), (None, "built", True)]


def test_many_new_types_begin_a_few_a_cycle(site):
    new = ("item", "item_class", "item_grade", "item_reas", "item_state", "uom")
    site.curate("wo")
    service = site.runner(interval=0, select=("wo", *new), force=True)

    assert list(by_name(service.cycle())) == [*new[:4], "wo"]
    assert list(by_name(service.cycle())) == [*new, "wo"]


def test_the_bar_shows_the_rows(site, monkeypatch):
    site.configure(load_batch_rows=4)
    fill(site, "item_prod", range(10))
    begin(site, "item_prod")
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")

    site.curate("item_prod")

    assert "Loading item_prod" in terminal.getvalue() and "4/10 rows" in terminal.getvalue()
