"""Why a row left MES is recorded once, and later checks read the record."""

import pytest

from support.history import (
    delete,
    departures,
    fill,
    history,
    query,
    strict_reasons,
    sweep,
    versions,
)
from support.site import ago


def exit_codes(site, name="item_prod"):
    """Of `verify`, and 1 if `doctor` has a problem with the type."""
    doctor = site.command("doctor").stdout.splitlines()
    has_problem = any(line.startswith("problem") and "left MES" in line for line in doctor)
    return site.command("verify", "-s", name).exit_code, int(has_problem)


def trim_log(site):
    site.sql("delete from mes.staging_db_deleted_log")


def test_a_purge_that_spares_an_older_row_stays_a_purge_when_the_log_is_trimmed(site):
    fill(site, [0], days=500)
    fill(site, range(1, 100), days=400)
    site.curate("item_prod")
    rows = site.rows("curated.item_prod")
    delete(site, range(1, 100), "Purge")
    assert site.curate("item_prod") == (0, 0)
    trim_log(site)

    assert exit_codes(site) == (0, 0)
    assert site.command("verify", "--repair", "-s", "item_prod").exit_code == 0
    assert departures(site) == dict.fromkeys(range(1, 100), "purged")
    assert site.rows("curated.item_prod") == rows and versions(site) == []


@pytest.mark.parametrize("named", ["cleanup", ["%other%", " CLEANUP "]])
def test_a_var_makes_a_delete_a_purge_in_the_next_cycle_and_never_the_reverse(site, named):
    fill(site, [1, 2, 3], days=400)
    site.curate("item_prod")
    delete(site, [1], "nightly purge")
    delete(site, [2], "cleanup")
    assert site.curate("item_prod") == (0, 1)
    site.configure(purge_context=named)

    assert site.cycle("item_prod", force=False)["types"][0]["upserted"] == 1
    site.configure(purge_context="neither")
    assert site.command("verify", "--repair", "-s", "item_prod").exit_code == 0
    assert site.live("item_prod") == [1, 2, 3] and departures(site) == {1: "purged", 2: "purged"}
    assert exit_codes(site) == (0, 0)


def test_a_purge_context_that_matches_a_young_row_is_reported(site):
    fill(site, [1], days=400)
    fill(site, [2], hours=1)
    site.curate("item_prod")
    delete(site, [2], "Purge valve station")

    assert "purge_context has matched" in site.cycle("item_prod")["types"][0]["warnings"][0]
    assert site.live("item_prod") == [1, 2]
    assert list(strict_reasons(site, "item_prod")) == ["young_purge"]
    assert "matches nothing else" in site.command("doctor").stdout


@pytest.mark.parametrize("source", ["log", "compare"])
def test_a_longer_purge_age_says_nothing_of_an_earlier_purge(site, source):
    site.configure(purge_age_days=90, delete_source=source)
    fill(site, [1], days=100)
    fill(site, [2], days=1)
    site.curate("item_prod")
    delete(site, [1], "nightly")
    sweep(site, "item_prod")
    site.configure(purge_age_days=360)

    sweep(site, "item_prod")
    assert site.command("verify", "--repair", "-s", "item_prod").exit_code == 0
    assert site.live("item_prod") == [1, 2] and exit_codes(site) == (0, 0)


def test_a_truncate_is_never_taken_for_a_purge(site):
    fill(site, range(600), minutes=10)
    site.curate("item_prod")
    site.sql("truncate table mes.item_prod")
    fill(site, range(600, 605), seconds=0)
    site.curate("item_prod")
    assert len(site.live("item_prod")) == 605 and exit_codes(site) == (1, 1)

    assert "600 rows have left MES" in sweep(site, "item_prod")["warnings"][0]
    assert "No delete log tells" in strict_reasons(site, "item_prod")["deletes_held"]
    assert "warnings" not in sweep(site, "item_prod")
    # Nor when they have grown old.
    site.sql("update curated.item_prod set last_edit_at = :at where row_id < 600", at=ago(days=9))
    assert len(site.live("item_prod")) == 605 and exit_codes(site) == (1, 1)

    accept = ("--repair", "--accept-deletes", "item_prod")
    assert site.command("verify", "-s", "item_prod", *accept).exit_code == 0
    assert len(site.live("item_prod")) == 5 and exit_codes(site) == (0, 0)


def test_a_log_entry_that_comes_just_after_the_sweep_still_counts(site):
    fill(site, [1, 2], minutes=10)
    site.curate("item_prod")
    site.sql("delete from mes.item_prod where row_id = 1")
    sweep(site, "item_prod")
    site.log_delete("item_prod", 1, at=ago(minutes=1))

    assert site.curate("item_prod") == (0, 1) and departures(site) == {1: "deleted"}


@pytest.fixture(params=["seen", "between two polls"])
def reused(site, request):
    site.insert("item_prod", row_id=1, qty_prod=1, last_edit_at=ago(days=400))
    site.insert("item_prod", row_id=2)
    site.curate("item_prod")
    site.delete("item_prod", 1, "purge")
    if request.param == "seen":
        site.curate("item_prod")
    site.insert("item_prod", row_id=1, qty_prod=2)
    return site


def test_a_reused_key_keeps_the_purged_values_and_is_shown_for_a_day(reused):
    (result,) = reused.cycle("item_prod")["types"]

    assert "reused 1 key" in result["warnings"][0] and "lost: 1." in result["warnings"][0]
    assert versions(reused, columns="qty_prod, curator_departure") == [(1, "purged")]
    assert list(strict_reasons(reused, "item_prod")) == ["key_reused"]
    assert reused.command("status").exit_code == 0
    reused.set_marks("item_prod", last_reused_at_utc=ago(hours=24, minutes=1))
    reused.update("item_prod", "row_id = 1", qty_prod=3)
    assert "warnings" not in reused.cycle("item_prod")["types"][0]
    assert strict_reasons(reused, "item_prod") == {}

    reused.delete("item_prod", 1)
    assert reused.curate("item_prod") == (0, 1)
    made = "select qty_prod from {{ live('item_prod') }} as made where row_id = 1"
    assert query(reused, made) == [(1,)]
    lives = history(reused, "item_prod", "1")["lives"]
    assert [(each["verdict"], each["versions"]) for each in lives] == [
        ("purged", [0]),
        ("deleted", [1, 2, 3]),
    ]
    said = reused.command("history", "item_prod", "1").stdout
    assert "Life 1: purged, since its context matched purge_context. It counts" in said
    assert "Life 2: deleted, since MES deleted it" in said


def test_as_of_gives_both_lives_only_from_when_there_were_two(reused):
    before = reused.marks("item_prod")["curated_through_utc"]
    reused.curate("item_prod")

    made = "select qty_prod from {{{{ as_of('item_prod', '{}') }}}} as made where row_id = 1".format
    assert query(reused, made(before)) == [(1,)]
    assert sorted(query(reused, made("2200-01-01"))) == [(1,), (2,)]


def test_the_purged_row_stays_live_when_the_new_one_is_deleted_before_a_poll(reused):
    reused.delete("item_prod", 1)

    assert reused.curate("item_prod") == (0, 0)
    assert reused.command("verify", "--repair", "-s", "item_prod").exit_code == 0
    assert reused.live("item_prod") == [1, 2] and departures(reused) == {1: "purged"}


def test_a_purged_row_that_comes_back_as_it_was_can_then_be_deleted(site):
    row = {"row_id": 1, "last_edit_at": ago(days=400).replace(microsecond=0)}
    site.insert("item_prod", **row)
    site.insert("item_prod", **row | {"row_id": 2})
    site.curate("item_prod")
    site.delete("item_prod", 1, "purge")
    site.curate("item_prod")
    site.insert("item_prod", **row)
    assert "warnings" not in site.cycle("item_prod")["types"][0]
    assert departures(site) == {} and versions(site) == []

    site.delete("item_prod", 1)
    assert site.curate("item_prod") == (0, 1)


def test_a_logged_edit_of_a_key_is_no_purge_and_needs_no_stamp(site):
    site.configure(purge_age_days=90)
    fill(site, [1, 2], days=400)
    site.curate("item_prod")
    site.sql("update mes.item_prod set row_id = 12 where row_id = 2")
    site.log_delete("item_prod", 2, "key edited; application=purge tool")

    assert site.curate("item_prod") == (1, 1)
    assert site.live("item_prod") == [1, 12] and exit_codes(site) == (0, 0)


def live_keys(site, time=None, name="job_event"):
    rows = f"as_of('{name}', '{time}')" if time else f"live('{name}')"
    return sorted(key for (key,) in query(site, f"select row_id from {{{{ {rows} }}}} as found"))


def test_a_row_leaves_a_type_with_no_deletes_only_for_a_successor(site):
    for key, days in {1: 500, 2: 400, 3: 40, 4: 20, 5: 3, 6: 0}.items():
        time = ago(days=days)
        site.insert("job_event", row_id=key, event_time_utc=time, last_edit_at=time)
    site.curate("job_event")
    rows, before = site.rows("curated.job_event"), site.marks("job_event")["curated_through_utc"]
    site.sql("delete from mes.job_event where row_id in (3, 6)")
    site.update("job_event", "row_id = 2", row_id=12)
    site.sql("update mes.job_event set row_id = 15 where row_id = 5")

    site.curate("job_event")
    assert live_keys(site) == [1, 3, 4, 5, 6, 12]
    assert sweep(site, "job_event")["upserted"] == 1
    assert live_keys(site) == [1, 3, 4, 6, 12, 15]
    assert site.rows("curated.job_event")[:6] == rows and versions(site, "job_event", "1") == []
    assert live_keys(site, before) == [1, 2, 3, 4, 5, 6]
    assert site.command("verify", "-s", "job_event").exit_code == 0
    assert "Its new key is 12." in site.command("history", "job_event", "2").stdout

    moved = site.marks("job_event")["curated_through_utc"]
    site.sql("update mes.job_event set row_id = 5 where row_id = 15")
    sweep(site, "job_event")
    assert live_keys(site) == [1, 3, 4, 5, 6, 12]
    assert live_keys(site, moved) == [1, 3, 4, 6, 12, 15]
    assert strict_reasons(site, "job_event") == {}


def test_a_sweep_records_the_purge_of_a_type_with_no_log_and_so_sees_a_name_used_again(site):
    site.insert("wo", wo_id="A", req_qty=1, last_edit_at=ago(days=400))
    site.insert("wo", wo_id="B")
    site.curate("wo")
    site.sql("delete from mes.wo where wo_id = 'A'")
    assert "warnings" not in sweep(site, "wo")
    assert departures(site, "wo", "wo_id") == {"A": "purged"}

    site.insert("wo", wo_id="A", req_qty=2)

    assert "reused" in site.cycle("wo")["types"][0]["warnings"][0]
    assert versions(site, "wo", "req_qty") == [(1,)]


def test_an_emptied_table_with_no_deletes_is_held_and_still_counts(site):
    fill(site, range(101), "job_event", hours=1)
    site.curate("job_event")
    site.sql("delete from mes.job_event")

    assert "101 rows have left MES" in sweep(site, "job_event")["warnings"][0]
    assert len(live_keys(site)) == 101
    assert list(strict_reasons(site, "job_event")) == ["deletes_held"]

    accept = ("run", "--once", "-s", "job_event", "--accept-deletes", "job_event")
    assert site.command(*accept).exit_code == 0
    assert live_keys(site) == [] and strict_reasons(site, "job_event") == {}
