"""What an operator does about a failing type takes effect at once, whatever its back-off."""

import json

import pytest

from support.site import ago

ONCE = ("run", "--once", "--json", "--no-marts", "--select", "item_prod")


@pytest.fixture
def braked(site):
    """The brake holds two deletes of item_prod, and the type is backing off."""
    site.configure(brake_rows=1)
    for key in (1, 2, 3):
        site.insert("item_prod", row_id=key)
    site.curate("item_prod")
    for key in (1, 2):
        site.delete("item_prod", key)
    assert "Brake" in site.failure("item_prod")
    site.sql("update curated.staging_type_result set failures = 5 where status = 'failed'")
    assert "retry_at_utc" in site.cycle("item_prod", force=False)["types"][0]
    return site


@pytest.mark.parametrize("by", ["option", "var"])
def test_accepted_deletes_are_taken_at_once(braked, by):
    if by == "var":
        braked.configure(accept_deletes="Item_Prod")

    run = braked.command(*ONCE, *(["--accept-deletes", "Item_Prod"] if by == "option" else []))

    assert run.exit_code == 0 and json.loads(run.stdout)["types"][0]["deleted"] == 2
    assert braked.live("item_prod") == [3]


@pytest.mark.on("duckdb", "sqlserver")
def test_nor_do_they_wait_for_the_types_frequency_or_the_next_compare(site):
    site.configure(delete_source="compare", purge_age_days=30, brake_rows=1)
    for key in (1, 2, 3):
        site.insert("item_prod", row_id=key, last_edit_at=ago(hours=1))
    site.curate("item_prod")
    site.sql("delete from mes.item_prod where row_id < 3")
    site.sql("update curated.staging_type_config set curate_frequency = 60")

    assert site.command(*ONCE, "--accept-deletes", "item_prod").exit_code == 0

    assert site.live("item_prod") == [3]


@pytest.mark.on("duckdb", "sqlserver")
def test_beside_a_service_the_advice_takes_the_deletes_and_ends_the_back_off(braked):
    service = braked.runner(host="service", select=("item_prod",))
    service.cycle()

    run = braked.command(*ONCE, "--accept-deletes", "item_prod")

    assert "were not taken: another runner has the lease" in run.stderr
    advice = run.stderr.split("`")[1].split()
    assert braked.command(*advice[1:], "--yes").exit_code == 0
    assert braked.live("item_prod") == [3]
    assert not service.cycle().has_failed
