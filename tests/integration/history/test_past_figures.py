"""A past shift's figures change only when MES corrects them."""

from datetime import timedelta

import pytest
from pytest import approx

from support.history import departures, strict_reasons
from support.plant import JAM, RUN, Plant, build, just_now, pick, read_marts, use_only
from support.true_plant import KEYS

HOUR = timedelta(hours=1)


@pytest.fixture
def plant(site):
    use_only(site, *KEYS)
    plant = Plant(site)
    plant.line(1, rate=100, unit=3)
    return plant


def work(plant, days, wo_id, rate=100, **made):
    """A shift of that many days ago, which makes 400 in 8 hours. Returns its start."""
    start = just_now(days=days)
    plant.shift(1, start)
    plant.event(1, start, RUN)
    plant.job(1, wo_id, start, start + 8 * HOUR, rate=rate, unit=3)
    plant.made(1, 400, start, wo_id, **made)
    return start


def stamp_long_ago(site):
    site.sql("update mes.job set last_edit_at = :at", at=just_now(days=400))
    site.sql("update mes.oee_exec set last_edit_at = :at", at=just_now(days=500))


def build_with_sweeps(site):
    site.sql("update curated.staging_write_status set last_swept_at_utc = :at", at=just_now(days=1))
    build(site)


def oee(site):
    """Of each shift, oldest first."""
    rows = site.sql("select oee from curated_marts.fct_oee_shift order by shift_start_utc")
    return approx([value for (value,) in rows])


def assert_a_rebuild_agrees(site):
    marts = read_marts(site)
    assert site.plain_dbt("run", "--select", "marts", "--full-refresh").success
    assert read_marts(site) == marts


def test_rows_that_leave_types_with_no_deletes_go_on_counting(site, plant):
    site.configure(purge_age_days=365)
    work(plant, 400, "A", rate=200)
    removed = [work(plant, days, f"B{days}") for days in (40, 15)][1]
    build(site)
    site.update("job", "wo_id = 'A'", state_cd=5)
    site.update("util_reas", f"reas_cd = {RUN}", reas_desc="Retired")
    build(site)
    site.sql("delete from mes.job where wo_id = 'A'")
    site.sql("delete from mes.shift_history where shift_start_utc = :at", at=removed)
    site.sql(f"delete from mes.util_reas where reas_cd = {RUN}")

    build_with_sweeps(site)

    assert oee(site) == [0.25, 0.5, 0.5]
    assert departures(site, "job", "wo_id") == {"A": "missing"}
    assert strict_reasons(site, *KEYS) == {}


@pytest.mark.every_database
@pytest.mark.parametrize("is_seen", [True, False], ids=["seen", "between two polls"])
def test_keys_that_are_used_again_leave_the_old_shift_as_it_was(site, plant, is_seen):
    work(plant, 400, "A", row_id=70, lot_no="old")
    stamp_long_ago(site)
    build(site)
    site.sql("delete from mes.job")
    site.delete("item_prod", 70, "Purge")
    if is_seen:
        build_with_sweeps(site)

    work(plant, 1, "A", rate=400, row_id=70, lot_no="new")
    build(site)

    assert oee(site) == [0.5, 0.125]
    assert pick(site.rows("curated_marts.fct_production"), "row_id lot_no") == [
        (70, "new"),
        (70, "old"),
    ]
    site.update("job", "wo_id = 'A'", est_prod_rate=200)
    site.update("job_history", "1 = 1", item_id="edited")
    build(site)
    assert oee(site) == [0.5, 0.25]
    assert_a_rebuild_agrees(site)


def test_a_run_whose_start_is_corrected_stays_with_the_job_that_it_was(site, plant):
    start = work(plant, 400, "A")
    stamp_long_ago(site)
    build(site)
    site.sql("delete from mes.job")
    site.update("job_history", "1 = 1", job_start_utc=start - HOUR)

    work(plant, 1, "A", rate=400)
    build(site)

    assert oee(site) == [0.5, 0.125]


def test_a_correction_of_an_old_jobs_rate_reaches_all_its_runs(site, plant):
    work(plant, 400, "A")
    stamp_long_ago(site)
    build(site)

    site.update("job", "wo_id = 'A'", est_prod_rate=200)
    build(site)

    assert oee(site) == [0.25]


def test_a_reason_whose_code_is_used_again_keeps_its_meaning_in_old_shifts(site, plant):
    start = work(plant, 400, "A")
    plant.event(1, start + 4 * HOUR, JAM)
    build(site)
    before = read_marts(site)
    site.sql(f"delete from mes.util_reas where reas_cd = {JAM}")
    build_with_sweeps(site)

    plant.add("util_reas", reas_cd=JAM, runtime=True, downtime=False, setuptime=True)
    build(site)

    for mart in ("fct_oee_shift", "fct_oee_loss"):
        assert read_marts(site)[mart] == before[mart]


@pytest.mark.every_database
def test_a_default_rate_holds_from_when_it_was_set_even_with_versions_days(site, plant):
    work(plant, 400, "A", rate=None)
    start = work(plant, 0.5, "B", rate=None)
    stamp_long_ago(site)
    build(site)

    site.update("oee_exec", "1 = 1", def_prod_rate=300, last_edit_at=start + 4 * HOUR)
    build_with_sweeps(site)
    assert oee(site) == [0.5, 0.25]

    site.sql("update curated.oee_exec_versions set replaced_at_utc = :at", at=just_now(days=3))
    site.configure(versions_days=1)
    build_with_sweeps(site)
    assert_a_rebuild_agrees(site)
    assert oee(site) == [0.5, 0.25]


def test_an_earlier_life_that_a_var_makes_a_purge_counts_again(site, plant):
    start = work(plant, 400, "A", row_id=70)
    plant.made(1, 200, start, "A")
    build(site)
    site.delete("item_prod", 70, "cleanup")
    build(site)
    work(plant, 1, "B", row_id=70)
    build(site)
    assert oee(site) == [0.25, 0.5]

    site.configure(purge_context="cleanup")
    build(site)

    assert oee(site) == [0.75, 0.5]
