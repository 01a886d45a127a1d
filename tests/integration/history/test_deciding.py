"""`curator deletes`: an operator lists what is held, and decides it."""

import json
from collections import Counter

import pytest

from mes_curator.commands import steering
from support.history import delete, departures, fill, query, strict_reasons
from support.site import ago


def deletes(site, *arguments):
    run = site.command("deletes", *arguments, "--json")
    assert run.exit_code == 0, run.output
    return json.loads(run.stdout)


def decide(site, *arguments, name="item_prod"):
    """(rows decided, rows that start counting, rows that stop)"""
    done = deletes(site, name, *arguments, "--yes")
    return done["rows"], done["start_counting"], done["stop_counting"]


def verdicts(site):
    return Counter(departures(site).values())


@pytest.fixture
def plant(site):
    """40 rows each of 400, 200 and 30 days, and of an hour ago."""
    for first, days in ((0, 400), (40, 200), (80, 30), (120, 1 / 24)):
        fill(site, range(first, first + 40), days=days)
    site.curate("item_prod")
    return site


@pytest.mark.every_database
def test_a_purge_is_remembered_but_not_for_real_deletes_of_its_context_and_can_be_undone(plant):
    delete(plant, [38], "MES Client's 7")
    assert plant.curate("item_prod") == (0, 1)
    delete(plant, [*range(30), 159], "MES Client's 1")
    assert plant.curate("item_prod") == (0, 1)
    ((group,),) = (each["groups"] for each in deletes(plant)["types"])
    assert (group["rows"], group["context"], group["oldest_days"]) == (30, "MES Client's 1", 400)
    assert group["sample"] == ["0", "1", "2", "3", "4"]

    assert decide(plant, "--as", "Purge", name=" Item_Prod") == (31, 1, 0)
    assert strict_reasons(plant, "item_prod") == {} and 38 in plant.live("item_prod")
    logged = plant.sql("select command, subject from curated.staging_operator_log")
    assert logged == [("deletes", "item_prod")]

    # One row as old as the purge's, a young one, and a whole day from the middle of the table.
    delete(plant, [30, 158, *range(80, 120)], "mes client's 22")
    assert plant.plain_dbt("run", "--select", "item_prod").success
    assert verdicts(plant) == {"purged": 32, "deleted": 2, "held": 40}
    assert decide(plant, "--as", "delete") == (40, 0, 40)
    assert decide(plant, "--undo") == (40, 40, 0)

    # The purge goes on to younger rows.
    delete(plant, [*range(31, 38), *range(39, 80)], "MES Client's 3")
    assert plant.curate("item_prod") == (0, 0)
    assert verdicts(plant) == {"purged": 80, "deleted": 2, "held": 40}
    said = plant.command("deletes", "item_prod").stdout
    assert "over 360 days old" in said and "settled 49 rows" in said and "--undo" in said

    assert decide(plant, "--undo") == (80, 0, 1)
    assert verdicts(plant) == {"held": 119, "deleted": 3}
    assert deletes(plant, "item_prod")["types"][0]["precedents"] == []


def test_only_the_rows_that_were_shown_and_agreed_to_are_decided(plant, monkeypatch):
    delete(plant, range(20), "nightly job")
    delete(plant, range(20, 40), None)
    plant.curate("item_prod")
    asking = ("deletes", "item_prod", "--as", "delete")

    run = plant.command(*asking, typed="")
    assert run.exit_code == 1 and "40 rows will stop counting" in run.stdout
    assert plant.command(*asking, "--context", "other", "--yes").exit_code == 2
    assert plant.command("deletes", "--as", "delete", "--yes").exit_code == 2
    assert plant.command(*asking, "--context", "", typed="Y\n").exit_code == 0
    assert verdicts(plant) == {"held": 20, "deleted": 20}

    def while_asking(change):
        monkeypatch.setattr(steering, "is_confirmed", lambda: (change(), plant.curate("item_prod")))
        return plant.command(*asking)

    run = while_asking(lambda: plant.insert("item_prod", row_id=0))
    assert run.exit_code == 1 and verdicts(plant) == {"held": 19, "deleted": 20}
    run = while_asking(lambda: delete(plant, range(40, 80), "nightly job"))
    assert "has 40 rows held" in run.stdout and verdicts(plant) == {"held": 40, "deleted": 39}


def test_braked_and_missing_rows_are_decided_beside_a_service_whose_marts_follow(site):
    site.configure(brake_rows=2)
    site.only_marts = ["fct_production"]
    fill(site, range(8), hours=1)
    service = site.runner(host="service", marts=True)
    service.cycle()
    delete(site, range(6), "MES Client")
    site.sql("delete from mes.item_prod where row_id = 6")
    assert site.command("verify", "--repair", "-s", "item_prod").exit_code == 1
    service.cycle()
    groups = deletes(site)["types"][0]["groups"]
    assert [(x["verdict"], x["is_braked"], x["rows"]) for x in groups] == [
        ("held", True, 6),
        ("missing", False, 1),
    ]

    assert decide(site, "--as", "delete", "--context", "mes %") == (6, 0, 6)
    assert decide(site, "--as", "purge") == (1, 0, 0)

    service.cycle()
    assert site.value("select count(*) from curated_marts.fct_production") == 2
    assert deletes(site) == {"types": []} and decide(site, "--as", "delete") == (0, 0, 0)
    assert site.command("verify", "-s", "item_prod").exit_code == 0


def test_a_type_whose_deletes_are_not_curated_is_decided_but_not_while_it_is_restored(site):
    site.configure(brake_empty_rows=2)
    fill(site, range(5), "job_event", hours=1)
    site.curate("job_event")
    site.sql("delete from mes.job_event where row_id < 4")
    site.command("verify", "--repair", "-s", "job_event")

    assert decide(site, "--as", "delete", name="job_event") == (4, 0, 4)
    assert query(site, "select row_id from {{ live('job_event') }} as rows") == [(4,)]

    site.sql("update curated.job_event set curated_at_utc = '2020-01-01'")
    run = site.command("deletes", "job_event", "--undo", "--yes")
    assert run.exit_code == 1 and "upgraded or restored" in run.output


def test_a_purge_that_a_compare_found_is_remembered_and_a_delete_beside_it_still_counts(plant):
    plant.configure(delete_source="compare")
    plant.update(
        "item_prod", "row_id = 100", hour_start_utc=ago(days=29), created_at_utc=ago(days=29)
    )

    def remove(condition):
        plant.sql(f"delete from mes.item_prod where {condition}")
        return plant.curate("item_prod")[1]

    assert remove("row_id < 30") == 0 and verdicts(plant) == {"held": 30}
    assert decide(plant, "--as", "purge") == (30, 0, 0)

    assert remove("row_id < 80 or row_id in (100, 159)") == 2
    assert verdicts(plant) == {"purged": 80, "deleted": 2}
    assert decide(plant, "--undo") == (80, 0, 0) and verdicts(plant)["held"] == 80
