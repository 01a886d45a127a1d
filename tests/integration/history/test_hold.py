"""Deletes that look like a purge, and the age that a purge goes by."""

import json

import pytest

from support.doctor import doctor, only_enable, said
from support.history import delete, departures, fill, strict_reasons, sweep, versions
from support.site import ago


@pytest.fixture
def plant(site):
    """3,000 rows: 900 of 200 days, 1,000 of 100 days, and 1,100 of an hour ago."""
    fill(site, range(900), days=200)
    fill(site, range(900, 1900), days=100)
    fill(site, range(1900, 2500), hours=1)
    fill(site, range(2500, 3000), hours=1)
    site.curate("item_prod")
    return site


def marked(site):
    return sorted(set(range(3000)) - set(site.live("item_prod")))


@pytest.fixture
def held(plant):
    delete(plant, range(900), "nightly job")
    delete(plant, [2999], "MES Client")
    plant.insert("item_prod", row_id=3000)
    (result,) = plant.cycle("item_prod")["types"]
    assert (result["upserted"], result["deleted"]) == (1, 1) and marked(plant) == [2999]
    assert "900 rows have left MES with the context 'nightly job'" in result["warnings"][0]
    return plant


def test_they_stay_held_and_shown_while_other_changes_go_on(held):
    assert held.cycle("item_prod")["types"] == [{"type": "item_prod", "status": "unchanged"}]
    delete(held, [2998], "nightly job")
    assert sweep(held, "item_prod")["deleted"] == 1
    held.sql("delete from mes.staging_db_deleted_log")

    message = strict_reasons(held, "item_prod")["deletes_held"]
    assert "nightly job" in message and "`curator deletes item_prod --as purge`" in message
    assert message in held.command("doctor").stdout
    for options in ((), ("--repair",)):
        run = held.command("verify", "--json", *options)
        assert run.exit_code == 1 and json.loads(run.stdout)["types"][0]["held"]["rows"] == 900
    assert marked(held) == [2998, 2999] and len(versions(held)) == 2


@pytest.mark.parametrize("setting", [{"purge_context": "%Nightly%"}, {"purge_age_days": 180}])
def test_a_setting_makes_them_a_purge_in_the_next_cycle(held, setting):
    held.sql("delete from mes.staging_db_deleted_log")
    held.configure(**setting)

    assert held.curate("item_prod") == (0, 0)
    assert list(departures(held).values()).count("purged") == 900 and marked(held) == [2999]
    assert strict_reasons(held, "item_prod") == {} and held.command("verify").exit_code == 0


@pytest.mark.parametrize("command", [("run", "--once"), ("verify", "--repair")])
def test_accepting_them_marks_them_for_good(held, command):
    held.sql("delete from mes.staging_db_deleted_log")

    assert held.command(*command, "-s", "item_prod", "--accept-deletes", "item_prod").exit_code == 0
    delete(held, [900], "nightly job")

    assert held.curate("item_prod") == (0, 1) and marked(held) == [*range(901), 2999]
    assert strict_reasons(held, "item_prod") == {} and held.command("verify").exit_code == 0


@pytest.mark.parametrize(
    "keys",
    [range(1), range(900, 1100), range(0, 1900, 25)[36:], range(1900, 2100)],
    ids=["one among those of its day", "not from the old end", "scattered", "young"],
)
def test_other_deletes_are_marked(plant, keys):
    delete(plant, keys, "nightly job")

    assert plant.curate("item_prod") == (0, len(keys))


def test_a_purge_may_spare_a_few_older_rows_and_share_its_context(plant):
    plant.insert("item_prod", row_id=-1, last_edit_at=ago(days=900))
    assert plant.command("verify", "--repair", "-s", "item_prod").exit_code == 0
    delete(plant, [*range(899), 1000, 2000], "MES Client")
    delete(plant, [899], "an operator")
    plant.curate("item_prod")

    assert marked(plant) == [899, 2000]


def test_a_purge_in_batches_is_held_from_its_first_row(plant):
    for batch in range(3):
        delete(plant, range(60 * batch, 60 * batch + 60), f"nightly job, batch {batch}")
        assert plant.curate("item_prod") == (0, 0)

    assert departures(plant) == dict.fromkeys(range(180), "held")


def test_a_first_batch_that_was_taken_for_deletes_counts_again_with_the_rest(plant):
    delete(plant, range(900, 960), "nightly job, batch 1")
    assert plant.curate("item_prod") == (0, 60)

    delete(plant, [*range(900), *range(960, 1900)], "nightly job, batch 2")

    assert plant.curate("item_prod") == (60, 0) and marked(plant) == []


def test_stock_is_never_held(site):
    fill(site, range(200), "item_inv", days=200)
    site.curate("item_inv")
    delete(site, range(150), "nightly job", "item_inv")

    assert site.curate("item_inv") == (0, 150)


def test_compare_holds_a_purge_that_is_younger_than_purge_age_days(plant):
    plant.configure(delete_source="compare", purge_age_days=360)
    plant.sql("delete from mes.item_prod where row_id < 900 or row_id = 2999")
    assert [plant.curate("item_prod") for _ in range(2)] == [(0, 1), (0, 0)]
    assert "deletes_held" in strict_reasons(plant, "item_prod")

    plant.configure(purge_age_days=180)
    plant.curate("item_prod")
    assert strict_reasons(plant, "item_prod") == {} and marked(plant) == [2999]


@pytest.mark.parametrize("source", ["log", "compare"])
def test_a_purge_goes_by_when_the_event_happened(site, source):
    site.configure(purge_age_days=360, delete_source=source)
    events = {1: (ago(days=365), 354), 2: (ago(days=354), 354), 3: (None, 365), 4: (None, 354)}
    events[5] = (ago().replace(1900, 1, 1, 0), 354)
    for key, (event, edited) in events.items():
        site.insert("util_history", log_id=key, event_time_utc=event, last_edit_at=ago(days=edited))
    site.curate("util_history")
    for key in events:
        site.delete("util_history", key)
    site.curate("util_history")

    assert site.live("util_history") == [1, 3]


def test_doctor_does_not_ask_again_about_deletes_that_were_accepted(held):
    only_enable(held, "item_prod")
    held.command("run", "--once", "-s", "item_prod", "--accept-deletes", "item_prod")

    assert said(doctor(held), "ok item_prod", "'nightly job': 900 rows")
