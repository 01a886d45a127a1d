"""Purges that no var names, and the real deletes that look a little like them."""

from datetime import timedelta

import pytest

from support.history import delete, departures, strict_reasons
from support.site import ago

A_DAY = 20


@pytest.fixture(params=["log", "compare"])
def either_source(site, request):
    site.configure(delete_source=request.param)


def load(site, oldest_days, rows=600):
    """Rows in order of age, twenty a day, all with a new stamp."""
    midnight = ago(days=oldest_days).replace(hour=0, minute=0, second=0, microsecond=0)
    times = {f"t{n}": midnight + timedelta(days=n / A_DAY) for n in range(rows)}
    values = ", ".join(f"({n}, :t{n}, :now)" for n in range(rows))
    insert = "insert into mes.item_prod (row_id, shift_start_utc, last_edit_at) values"
    site.sql(f"{insert} {values}", now=ago(), **times)
    site.curate("item_prod")


PURGES = {
    "40 rows a night": [range(40), range(40, 80), range(80, 120)],
    "cut in mid-day": [range(7), range(7, 30), range(30, 32)],
    "passes over every other row": [range(n, n + 40, 2) for n in range(0, 280, 40)],
    "takes one line of four": [range(0, 200, 4)],
    "behind many older rows": [range(300, 330), range(330, 333)],
}


@pytest.mark.parametrize("nights", PURGES.values(), ids=PURGES)
def test_a_purge_is_held_and_a_real_delete_beside_it_is_marked(site, either_source, nights):
    load(site, oldest_days=33)
    for night, keys in enumerate(nights):
        delete(site, [*keys, 590 + night], "MES Client")
        assert site.curate("item_prod") == (0, 1)

    held = [key for key, why in departures(site).items() if why == "held"]
    assert sorted(held) == [key for keys in nights for key in keys]
    assert f"{len(held)} rows have left MES" in strict_reasons(site, "item_prod")["deletes_held"]


def test_a_held_purge_goes_on_a_row_at_a_time(site):
    load(site, oldest_days=400)
    for keys, context in ((range(5), "job"), ([5], "job"), ([6], "a person")):
        delete(site, keys, context)
        site.curate("item_prod")

    assert departures(site) == dict.fromkeys(range(6), "held") | {6: "deleted"}


def test_a_purge_that_keeps_three_days_is_held(site, either_source):
    load(site, oldest_days=5, rows=100)
    delete(site, range(30), "nightly job")

    assert site.curate("item_prod") == (0, 0)


def test_corrections_of_old_rows_are_marked(site, either_source):
    load(site, oldest_days=400)
    for keys in ([0], [300], [50, 51], range(100, 600, 49)):
        delete(site, keys, "MES Client")
        assert site.curate("item_prod") == (0, len(keys))

    assert strict_reasons(site, "item_prod") == {}


def test_a_reclassification_of_the_oldest_rows_is_no_purge(site, either_source):
    load(site, oldest_days=400, rows=60)
    site.sql(
        "insert into mes.item_prod (row_id, shift_start_utc, qty_prod, last_edit_at) "
        "select row_id + 100, shift_start_utc, 1, :now from mes.item_prod where row_id < 9",
        now=ago(),
    )
    delete(site, range(9), "MES Client")

    assert site.curate("item_prod") == (9, 9)


def test_a_reclassification_does_not_excuse_the_purge_of_its_shift(site, either_source):
    start = ago(days=400)
    for row_id in range(9):
        site.insert("item_prod", row_id=row_id, shift_start_utc=start if row_id < 4 else ago())
    site.curate("item_prod")
    site.insert("item_prod", row_id=100, shift_start_utc=start)
    delete(site, range(4), "MES Client")

    assert site.curate("item_prod") == (1, 0)


@pytest.mark.parametrize("earlier", ["nightly purge", "another job"])
@pytest.mark.every_database
def test_rows_that_an_earlier_purge_passed_over_do_not_hide_the_next(site, earlier):
    load(site, oldest_days=400, rows=100)
    delete(site, range(1, 60, 2), earlier)
    site.curate("item_prod")
    delete(site, range(60, 63), "new job")
    delete(site, [10], "MES Client")

    assert site.curate("item_prod") == (0, 1)
    assert [departures(site)[key] for key in (10, 60, 61, 62)] == ["deleted", *["held"] * 3]


def test_a_row_whose_key_is_used_again_at_once_is_part_of_its_purge(site, either_source):
    load(site, oldest_days=400, rows=60)
    for schema in ("mes", "curated"):
        site.sql(f"update {schema}.item_prod set last_edit_at = shift_start_utc")
    delete(site, range(1, 20), "nightly job")
    for row_id in range(2, 20):
        site.insert("item_prod", row_id=row_id, shift_start_utc=ago())

    assert site.curate("item_prod") == (18, 0)


def test_a_later_event_is_another_row_if_its_other_values_differ_too(site):
    site.configure(delete_source="compare")
    load(site, oldest_days=400, rows=9)
    site.update("item_prod", "row_id = 3", shift_start_utc=ago())
    site.update("item_prod", "row_id = 4", shift_start_utc=ago(), qty_prod=5)
    site.curate("item_prod")

    displaced = "select row_id from curated.item_prod_departures where displaced_at_utc is not null"
    assert site.sql(displaced) == [(4,)]


def test_a_held_row_whose_key_is_used_again_counts_until_an_operator_decides(site):
    load(site, oldest_days=400, rows=60)
    site.sql("update curated.item_prod set last_edit_at = shift_start_utc")
    delete(site, range(20), "nightly job")
    site.insert("item_prod", row_id=3, shift_start_utc=ago())
    site.curate("item_prod")
    lives = (
        "select departure from curated.item_prod_departures where row_id = 3 order by ended_at_utc"
    )
    assert site.sql(lives) == [("held",)]

    accept = ("--repair", "--accept-deletes", "item_prod")
    assert site.command("verify", "-s", "item_prod", *accept).exit_code == 0

    assert site.sql(lives)[1:] == [("deleted",)] and site.live("item_prod")[:2] == [3, 20]
