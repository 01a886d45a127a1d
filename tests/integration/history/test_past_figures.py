"""A past shift's figures change only when MES corrects them."""

from datetime import timedelta

import pytest
from pytest import approx

from support.history import departures, strict_reasons
from support.plant import (
    JAM,
    RUN,
    Plant,
    assert_a_rebuild_agrees,
    build,
    just_now,
    pick,
    read_marts,
    use_only,
)
from support.true_plant import KEYS

HOUR = timedelta(hours=1)


@pytest.fixture
def plant(site):
    use_only(site, *KEYS, marts=["fct_oee_loss"])
    plant = Plant(site)
    for line in (1, 2):
        plant.line(line, rate=100, unit=3)
    return plant


def work(plant, days, wo_id, rate=100, line=1, **made):
    """A shift of that many days ago, which makes 400 in 8 hours. Returns its start."""
    start = just_now(days=days)
    plant.shift(line, start)
    plant.event(line, start, RUN)
    plant.job(line, wo_id, start, start + 8 * HOUR, rate=rate, unit=3)
    plant.made(line, 400, start, wo_id, **made)
    return start


def stamp_long_ago(site):
    site.sql("update mes.job set last_edit_at = :at", at=just_now(days=400))
    site.sql("update mes.oee_exec set last_edit_at = :at", at=just_now(days=500))


def build_with_sweeps(site, *types):
    for name in types:
        site.set_marks(name, last_swept_at_utc=just_now(days=1))
    build(site)


def oee(site, line=1):
    """Of each shift, oldest first."""
    rows = pick(site.rows("curated_marts.fct_oee_shift"), "shift_start_utc oee", ent_id=line)
    return approx([value for _, value in rows])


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

    build_with_sweeps(site, *KEYS)

    assert oee(site) == [0.25, 0.5, 0.5]
    assert departures(site, "job", "wo_id") == {"A": "missing"}
    assert strict_reasons(site, *KEYS) == {}


@pytest.mark.every_database
def test_keys_that_are_used_again_leave_the_old_shift_as_it_was(site, plant):
    """A poll sees that the rows of line 1 have left. Those of line 2 are replaced between two."""
    for line in (1, 2):
        work(plant, 400, f"A{line}", line=line, row_id=70 + line, lot_no="old")
    stamp_long_ago(site)
    build(site)
    site.sql("delete from mes.job where wo_id = 'A1'")
    site.delete("item_prod", 71, "Purge")
    build_with_sweeps(site, "job", "item_prod")
    site.sql("delete from mes.job")
    site.delete("item_prod", 72, "Purge")

    for line in (1, 2):
        work(plant, 1, f"A{line}", rate=400, line=line, row_id=70 + line, lot_no="new")
    build(site)

    assert [oee(site, 1), oee(site, 2)] == [[0.5, 0.125]] * 2
    made = pick(site.rows("curated_marts.fct_production"), "row_id lot_no")
    assert made == [(71, "new"), (71, "old"), (72, "new"), (72, "old")]
    site.update("job", "1 = 1", est_prod_rate=200)
    site.update("job_history", "1 = 1", item_id="edited")
    build(site)
    assert [oee(site, 1), oee(site, 2)] == [[0.5, 0.25]] * 2
    assert_a_rebuild_agrees(site)


@pytest.mark.every_database
def test_a_run_keeps_its_own_jobs_rate_though_the_clock_steps_back(site, plant):
    """It steps back after A was found missing, and after the old run of B was curated."""
    for line, wo_id in ((1, "A"), (2, "B")):
        work(plant, 400, wo_id, line=line)
    stamp_long_ago(site)
    site.update("job_history", "1 = 1", last_edit_at=just_now(days=400))
    build(site)
    site.sql("delete from mes.job")
    build_with_sweeps(site, "job")
    for wo_id, time in (("A", just_now(hours=-3)), ("B", just_now(hours=3))):
        records = "update curated.job_departures set departed_at_utc = :at where wo_id = :wo_id"
        site.sql(records, at=time, wo_id=wo_id)

    for line, wo_id in ((1, "A"), (2, "B")):
        work(plant, 1, wo_id, rate=400, line=line)
    build(site)

    assert [oee(site, 1), oee(site, 2)] == [[0.5, 0.125]] * 2


def test_a_shift_is_whole_again_after_another_runner_built_it_on_a_slow_clock(site, plant):
    start = work(plant, 1, "A")
    build(site)
    site.sql("update curated_marts.fct_utilization set duration_seconds = 3600")
    site.sql("update curated.staging_mart_status set built_at_utc = :at", at=start + HOUR)
    lease = "update curated.staging_curator_status set mes_curator_service_host = :host"
    site.sql(lease, host="other")
    assert site.cycle(marts=True)["state"] == "holding"
    site.sql(lease, host=None)

    build(site)

    assert site.value("select duration_seconds from curated_marts.fct_utilization") == 8 * 3600


def test_a_corrected_run_stays_with_its_old_job_and_a_corrected_job_reaches_its_old_runs(
    site, plant
):
    start = work(plant, 400, "A")
    work(plant, 400, "B", line=2)
    stamp_long_ago(site)
    build(site)

    site.sql("delete from mes.job where wo_id = 'A'")
    site.update("job_history", "wo_id = 'A'", job_start_utc=start - HOUR)
    work(plant, 1, "A", rate=400)
    site.update("job", "wo_id = 'B'", est_prod_rate=200)
    build(site)

    assert oee(site, 1) == [0.5, 0.125]
    assert oee(site, 2) == [0.25]


def test_a_reason_whose_code_is_used_again_keeps_its_meaning_in_old_shifts(site, plant):
    start = work(plant, 400, "A")
    plant.event(1, start + 4 * HOUR, JAM)
    build(site)
    before = read_marts(site)
    site.sql(f"delete from mes.util_reas where reas_cd = {JAM}")
    build_with_sweeps(site, "util_reas")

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
    build_with_sweeps(site, "oee_exec")
    assert oee(site) == [0.5, 0.25]

    site.sql("update curated.oee_exec_versions set replaced_at_utc = :at", at=just_now(days=3))
    site.configure(versions_days=1)
    build_with_sweeps(site, "oee_exec")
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
