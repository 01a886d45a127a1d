"""Random histories of a plant, against a model that knows what was purged, deleted or reused.

CURATOR_TEST_SEEDS sets how many there are.
"""

import os

import pytest

from support.plant import build, use_only
from support.site import ago
from support.true_plant import DAY, KEYS, LOGGED, TruePlant

SEEDS = range(int(os.environ.get("CURATOR_TEST_SEEDS", "3")))
STEPS, ACTIONS_A_STEP = 4, 5
WEIGHTS = {
    TruePlant.purge: 5,
    TruePlant.work_a_shift: 4,
    TruePlant.delete_production: 2,
    TruePlant.merge_events: 2,
    TruePlant.reclassify: 1,
    TruePlant.correct_a_quantity: 1,
    TruePlant.correct_a_runs_start: 2,
    TruePlant.remove_a_shift: 1,
    TruePlant.close_a_job: 1,
    TruePlant.retire_a_reason: 1,
    TruePlant.set_a_default_rate: 1,
}
FIGURES = """
    select ent_id, shift_start_utc, runtime_seconds, downtime_seconds,
        expected_qty, good_qty, rejected_qty
    from curated_marts.fct_oee_shift
"""


def deleted_rows_in_doubt(site, plant):
    """Those that the product holds. It has to name them, and may not doubt a recent one."""
    found = []
    for table in LOGGED:
        records = f"curated.{table}_departures where departure = 'held' and ended_at_utc is null"
        held = set(site.sql(f"select {KEYS[table][0]} from {records}"))
        found += [row for row in plant.rows[table] if not row.is_true and row.key in held]
    assert [row for row in found if row.time > plant.now - 2 * DAY] == []
    return found


# The first two seeds are one for each source of deletes.
@pytest.mark.parametrize(
    "seed", [pytest.param(n, marks=[pytest.mark.slow] if n > 1 else []) for n in SEEDS]
)
def test_each_shift_has_its_true_figures_or_the_rows_in_doubt_are_named(site, seed):
    age = (None, None, None, None, 9)[seed % 5]
    site.configure(delete_source=("log", "compare")[seed % 3 == 1], purge_age_days=age)
    plant, named = TruePlant(site, seed, age), set()
    use_only(site, *KEYS, marts=["fct_oee_shift"])
    build(site)

    for step in range(STEPS):
        plant.was_polled()
        actions = plant.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=ACTIONS_A_STEP)
        for action in actions:
            action(plant)
            plant.send()
        if plant.random.random() < 0.3:
            site.sql(
                "update curated.staging_write_status set last_swept_at_utc = :at", at=ago(days=1)
            )
        if plant.random.random() < 0.1:
            site.configure(purge_context=plant.random.choice(["DB maint%", ["%purge%", "clean%"]]))
        build(site)

        doubted = deleted_rows_in_doubt(site, plant)
        found = {row[:2]: pytest.approx(row[2:]) for row in site.sql(FIGURES)}
        assert plant.figures(also=doubted) == found, (step, [each.__name__ for each in actions])
        if set(doubted) - named:
            run = site.command("status", "--strict")
            assert run.exit_code == 1
            assert all(f"{row.table}: " in run.stdout for row in doubted)
            named |= set(doubted)
