"""A row whose key is edited counts once, though its type's deletes are not curated."""

from datetime import timedelta

import pytest

from support.history import departures, strict_reasons, sweep
from support.plant import RUN, Plant, build, just_now, pick, read_marts, use_only

INPUTS = (
    *("ent", "oee_exec", "util_reas", "shift_history"),
    *("job", "job_history", "util_history", "item_prod"),
)
HOUR = timedelta(hours=1)


def run_a_shift(site, days):
    """Order A makes half of what it could, in a shift of that many days ago. Returns its start."""
    use_only(site, *INPUTS)
    plant, start = Plant(site), just_now(days=days)
    plant.line(1)
    plant.shift(1, start)
    plant.event(1, start, RUN)
    plant.job(1, "A", start, start + 8 * HOUR, rate=100, unit=3)
    plant.add("job", wo_id="B", oper_id="10", seq_no=0, est_prod_rate=100, prod_uom=3, batch_size=1)
    plant.made(1, 400, start, "A")
    site.sql("update mes.job_history set last_edit_at = :at", at=start)
    build(site)
    return start


def figures(site):
    rows = site.rows("curated_marts.fct_oee_shift")
    return pick(rows, "shift_start_utc runtime_seconds oee")


@pytest.mark.parametrize("days", [2, 200])
def test_a_run_that_is_moved_to_another_order_counts_once(site, days):
    start = run_a_shift(site, days)
    assert figures(site) == [(start, 8 * 3600, 0.5)]
    site.update("job_history", "wo_id = 'A'", wo_id="B")
    site.update("item_prod", "wo_id = 'A'", wo_id="B")

    build(site)

    assert figures(site) == [(start, 8 * 3600, 0.5)]
    assert pick(site.rows("curated_marts.fct_oee_job"), "wo_id oee") == [("B", 0.5)]
    assert len(site.rows("curated.job_history")) == 2
    marts = read_marts(site)
    assert site.plain_dbt("run", "--select", "marts", "--full-refresh").success
    assert read_marts(site) == marts


@pytest.mark.parametrize("days", [2, 200])
def test_a_shift_whose_start_is_corrected_counts_once(site, days):
    start = run_a_shift(site, days)
    earlier = start - HOUR / 6
    site.update("shift_history", "1 = 1", shift_start_utc=earlier)
    site.update("item_prod", "1 = 1", shift_start_utc=earlier)

    build(site)

    assert figures(site) == [(earlier, 8 * 3600, 0.5)]
    assert pick(site.rows("curated_marts.dim_shift"), "shift_start_utc") == [(earlier,)]


@pytest.mark.parametrize("hours", [-1, 1])
def test_an_old_run_whose_start_is_corrected_counts_once_in_the_next_cycle(site, hours):
    start = run_a_shift(site, 45)
    site.update("job_history", "1 = 1", job_start_utc=start + hours * HOUR)

    build(site)

    runs = pick(site.rows("curated_marts.fct_job_run"), "job_start_utc")
    assert runs == [(start + hours * HOUR,)]
    assert departures(site, "job_history", "job_start_utc") == {start: "replaced"}


def test_a_run_that_is_only_like_one_that_left_is_a_twin_and_both_count(site):
    start = run_a_shift(site, 45)
    site.update("job_history", "1 = 1", job_end_utc=start + HOUR)
    build(site)
    site.update(
        "job_history", "1 = 1", job_start_utc=start + 2 * HOUR, job_end_utc=start + 3 * HOUR
    )

    build(site)

    assert len(site.rows("curated_marts.fct_job_run")) == 2
    assert "much like each" in strict_reasons(site, *INPUTS)["deletes_held"]
    site.command("verify", "--repair", "--accept-deletes", "job_history", "-s", "job_history")
    build(site)
    assert pick(site.rows("curated_marts.fct_job_run"), "job_start_utc") == [(start + 2 * HOUR,)]


def test_a_purge_that_spares_an_older_run_changes_nothing(site):
    start = run_a_shift(site, 200)
    for ent_id, began in {2: start - 99 * HOUR, 3: start}.items():
        run = {"wo_id": "B", "oper_id": "10", "seq_no": 0, "job_start_utc": began}
        site.insert("job_history", ent_id=ent_id, **run)
    build(site)
    marts = read_marts(site)
    site.sql("delete from mes.job_history where wo_id = 'A'")

    sweep(site, "job_history")
    build(site)

    assert figures(site) == [(start, 8 * 3600, 0.5)]
    assert read_marts(site)["fct_oee_job"] == marts["fct_oee_job"]
