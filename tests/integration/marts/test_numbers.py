"""From MES rows to the marts' numbers. Each case has an entity of its own in one shared plant."""

from contextlib import closing
from datetime import date, datetime

import pytest
from pytest import approx

from support.plant import (
    BREAK,
    CHANGEOVER,
    DAY,
    FAULT,
    JAM,
    RATIOS,
    RUN,
    Plant,
    at,
    build,
    just_now,
    pick,
    read_marts,
    unexplained_shifts,
)
from support.site import Site

pytestmark = pytest.mark.every_database

# From P. Ntoas, OEE and Downtime Dataset from Heavy Clay Manufacturing Line,
# doi:10.5281/zenodo.17855209, CC BY 4.0, with times in seconds:
# day: (planned, runtime, expected, good, total), (availability, performance, quality, OEE).
BRICK_DAYS = {
    datetime(2026, 1, 30, 6): (
        (27900, 18571, 29309, 28372, 28612),
        (0.66562724, 0.976218909, 0.991611911, 0.644347336),
    ),
    datetime(2026, 2, 3, 6): (
        (29700, 18269, 35351.3334, 35031, 36162),
        (0.615117845, 1.022931712, 0.968724075, 0.609544002),
    ),
    datetime(2026, 3, 31, 6): (
        (33857, 15486, 23249.75, 20010, 20700),
        (0.457394335, 0.890332154, 0.966666667, 0.393658454),
    ),
}
# Six ways to say 12 pieces every 90 seconds.
RATES = {0: 0.025, 1: 1.5, 2: 90, 3: 40, 4: 2 / 3, 5: 1 / 90}
SECONDS = "runtime_seconds downtime_seconds excluded_seconds"
OEE_MARTS = ("fct_oee_shift", "fct_oee_job", "fct_oee_day", "fct_oee_work_order")
ARRANGEMENTS = []
BUILT, COLUMNS = {}, {}


def arranges(function):
    ARRANGEMENTS.append(function)
    return function


@pytest.fixture
def marts(backend):
    if backend.name not in BUILT:
        backend.reset()
        with closing(Site(backend)) as site:
            plant = Plant(site)
            for arrange in ARRANGEMENTS:
                arrange(plant)
            build(site)
            BUILT[backend.name] = read_marts(site)
            COLUMNS[backend.name] = site.sql(
                "select table_name, column_name from information_schema.columns "
                "where table_schema = 'curated_marts' order by ordinal_position"
            )
    return BUILT[backend.name]


@arranges
def vorne(plant):
    plant.line(1, rate=1, unit=2)
    plant.shift(1)
    for minute, reason in {0: RUN, 200: BREAK, 260: RUN, 300: JAM, 347: RUN}.items():
        plant.event(1, at(minutes=minute), reason)
    plant.made(1, 19271 - 423)
    plant.made(1, 423, good_prod=False)
    plant.made(1, 500, byproduct=True)


def test_vornes_worked_example(marts):
    """The example at oee.com."""
    (ratios,) = pick(marts["fct_oee_shift"], RATIOS, ent_id=1)
    assert ratios == approx((0.888095, 0.861081, 0.978050, 0.747937), abs=1e-6)
    assert pick(marts["fct_oee_shift"], SECONDS, ent_id=1) == [(373 * 60, 47 * 60, 3600)]


@arranges
def bricks(plant):
    for start, ((planned, runtime, expected, good, total), _) in BRICK_DAYS.items():
        wo_id, hours = f"B{start:%m%d}", (start - DAY).total_seconds() / 3600
        plant.shift(2, start, hours=10)
        plant.job(2, wo_id, start, at(hours + 10), rate=expected / runtime * 3600, unit=3)
        for second, reason in {0: RUN, runtime: JAM, planned: BREAK}.items():
            plant.event(2, at(hours, seconds=second), reason)
        plant.made(2, good, start, wo_id)
        plant.made(2, total - good, start, wo_id, good_prod=False)


def test_the_brick_lines_days(marts):
    for start, ((planned, *_), published) in BRICK_DAYS.items():
        by_shift = pick(marts["fct_oee_shift"], RATIOS, ent_id=2, shift_start_utc=start)
        by_day = pick(marts["fct_oee_day"], RATIOS, ent_id=2, shift_day=start.date())
        by_order = pick(marts["fct_oee_work_order"], RATIOS, wo_id=f"B{start:%m%d}")
        lost = marts["fct_oee_loss"]
        ((productive,),) = pick(lost, "seconds", ent_id=2, shift_start_utc=start, loss="productive")
        assert productive / planned == approx(published[-1], abs=1e-6)
        assert by_shift + by_day + by_order == [approx(published, abs=1e-6)] * 3


@arranges
def units(plant):
    for unit, rate in RATES.items():
        plant.line(10 + unit, rate, unit, batch_size=12)
        plant.job(20 + unit, f"U{unit}", at(0), at(8), rate, unit, batch_size=12)
        for ent_id in (10 + unit, 20 + unit):
            plant.shift(ent_id)
            plant.event(ent_id, at(0), RUN)


def test_the_six_units_of_a_jobs_rate_and_of_an_entitys(marts):
    for ent_id in (first + unit for first in (10, 20) for unit in RATES):
        assert pick(marts["fct_oee_shift"], "expected_qty", ent_id=ent_id) == [(3840,)]


def test_a_shift_with_no_production_has_no_quality_and_no_oee(marts):
    assert pick(marts["fct_oee_shift"], RATIOS, ent_id=10) == [(1, 0, None, None)]


@arranges
def two_jobs(plant):
    plant.line(3, rate=10, unit=3)
    plant.shift(3)
    plant.job(3, "A", at(-1), at(3), rate=100, unit=3)
    plant.job(3, "B", at(4), None, rate=200, unit=3)
    for hour, reason in {0: RUN, 5: JAM, 6: RUN}.items():
        plant.event(3, at(hour), reason)
    plant.made(3, 270, wo_id="A")
    plant.made(3, 300, wo_id="B")


def test_each_job_of_a_shift_has_its_rate_and_the_time_between_has_the_default(marts):
    columns = "wo_id runtime_seconds downtime_seconds expected_qty good_qty"
    assert pick(marts["fct_oee_job"], columns, ent_id=3) == [
        (None, 3600, 0, 10, 0),
        ("A", 3 * 3600, 0, 300, 270),
        ("B", 3 * 3600, 3600, 600, 300),
    ]
    assert pick(marts["fct_oee_shift"], "performance", ent_id=3) == [(round(570 / 910, 6),)]
    assert pick(marts["fct_oee_work_order"], "wo_id oee", ent_id=3) == [("A", 0.9), ("B", 0.375)]


@arranges
def overlapping_jobs(plant):
    for ent_id in (4, 5):
        plant.shift(ent_id)
        plant.event(ent_id, at(0), RUN)
    plant.job(4, "Left", at(0), at(8), rate=10, unit=3, position=0)
    plant.job(4, "Right", at(4), at(8), rate=100, unit=3, position=1)
    plant.run(4, "Right", at(5), at(6), position=1)
    plant.job(5, "Left open", at(0), None, rate=10, unit=3)
    plant.job(5, "Next", at(2), at(8), rate=100, unit=3)


def test_jobs_side_by_side_add_what_they_expect_but_not_their_time(marts):
    assert pick(marts["fct_oee_shift"], "runtime_seconds expected_qty", ent_id=4) == [(28800, 480)]


def test_a_run_left_open_ends_when_the_next_one_starts(marts):
    assert pick(marts["fct_oee_shift"], "expected_qty", ent_id=5) == [(620,)]


@arranges
def across_shifts(plant):
    plant.line(6, rate=100, unit=3)
    for hour in (0, 8, 16):
        plant.shift(6, at(hour))
    for hour, reason in {-30: RUN, 7: FAULT, 10: RUN, 11: FAULT, 12: RUN}.items():
        plant.event(6, at(hour), reason)
    plant.made(6, 700, at(0))
    plant.made(6, 100, at(8))


def test_an_event_is_cut_at_the_shifts_that_it_crosses(marts):
    assert pick(marts["fct_utilization"], "start_utc end_utc reas_cd", ent_id=6) == [
        (at(0), at(7), RUN),
        (at(7), at(8), FAULT),
        (at(8), at(10), FAULT),
        (at(10), at(11), RUN),
        (at(11), at(12), FAULT),
        (at(12), at(16), RUN),
        (at(16), at(24), RUN),
    ]


def test_a_day_divides_sums_and_does_not_average_ratios(marts):
    assert pick(marts["fct_oee_day"], "shift_count performance", ent_id=6) == [(3, 0.4)]


def test_a_stop_across_shifts_counts_once_in_mtbf_and_mttr(marts):
    columns = "month_start reas_desc is_failure stop_count mtbf_seconds mttr_seconds"
    assert pick(marts["fct_downtime_reason"], columns, ent_id=6) == [
        (date(2025, 3, 1), "Fault", 1, 2, 10 * 3600, 2 * 3600)
    ]


@arranges
def open_events(plant):
    start = just_now(hours=1)
    for ent_id, hours in {7: 8, 8: None}.items():
        plant.shift(ent_id, start, hours)
        plant.event(ent_id, start, RUN)
        plant.event(ent_id, just_now(hours=-2), JAM)
    plant.shift(7, just_now(hours=-9))


def test_an_open_event_runs_to_now_and_the_future_has_no_time(marts):
    so_far = (approx(3660, abs=60), 0, 0)
    assert pick(marts["fct_oee_shift"], SECONDS, ent_id=7) == [(0, 0, 0), so_far]
    assert pick(marts["fct_oee_shift"], SECONDS, ent_id=8) == [so_far]


@arranges
def daylight_saving(plant):
    """Nights from 22:00 to 06:00 in Berlin."""
    plant.event(9, at(0), RUN)
    for start, hours in {datetime(2025, 3, 29, 21): 7, datetime(2025, 10, 25, 20): 9}.items():
        plant.shift(9, start, hours, shift_start_local=start.replace(hour=22))
    # A morning in Auckland, which is the day before in UTC.
    plant.shift(9, datetime(2025, 11, 3, 17), shift_start_local=datetime(2025, 11, 4, 6))


def test_daylight_saving_nights_have_their_true_length_and_the_plants_date(marts):
    assert pick(marts["fct_oee_day"], "shift_day runtime_seconds", ent_id=9) == [
        (date(2025, 3, 29), 7 * 3600),
        (date(2025, 10, 25), 9 * 3600),
        (date(2025, 11, 4), 8 * 3600),
    ]


@arranges
def bad_rows(plant):
    plant.line(30, rate=0, unit=2)
    plant.shift(30, at(0), hours=12)
    plant.shift(30, at(8), hours=-1)
    plant.job(30, "No unit", at(0), at(1), rate=5, unit=9)
    plant.run(30, "No job", at(1), at(0))
    for hour, reason in [(0, JAM), (0, RUN), (2, 99), (3, None)]:
        plant.event(30, at(hour), reason)
    plant.event(30, None, JAM)
    plant.event(None, at(1), JAM)
    plant.made(30, None)
    plant.made(30, 5, good_prod=None)
    plant.made(30, 7, byproduct=None)
    plant.made(30, 11, shift=None)
    plant.made(None, 13)


def test_nulls_missing_references_and_overlapping_shifts(marts):
    columns = f"{SECONDS} unrated_seconds good_qty rejected_qty performance"
    assert pick(marts["fct_oee_shift"], columns, ent_id=30) == [
        (0, 0, 0, 0, 0, 0, None),
        (7200, 0, 6 * 3600, 7200, 7, 0, None),
    ]
    assert pick(marts["fct_production"], "qty_prod", ent_id=30) == [(None,), (5,), (7,), (11,)]


@arranges
def down_throughout(plant):
    plant.line(31)
    plant.shift(31)
    plant.job(31, "Stuck", at(0), at(8), rate=1, unit=2)
    plant.event(31, at(0), JAM)


@pytest.mark.parametrize("mart", OEE_MARTS)
def test_planned_time_with_no_runtime_has_an_oee_of_0(marts, mart):
    assert pick(marts[mart], RATIOS, ent_id=31) == [(0, None, None, 0)]


@arranges
def no_shift(plant):
    plant.line(32)
    plant.shift(32, at(0), hours=None, shift_id=1)
    plant.shift(32, at(8), shift_id=0)
    plant.job(32, "Overtime", at(0), at(16), rate=1, unit=2)
    for hour, reason in {0: RUN, 10: JAM}.items():
        plant.event(32, at(hour), reason)
    plant.made(32, 14400, wo_id="Overtime")
    plant.made(32, 7200, at(8), wo_id="Overtime")


def test_shift_0_is_not_planned_time_and_still_ends_the_shift_before(marts):
    columns = "shift_id runtime_seconds downtime_seconds oee"
    assert pick(marts["fct_oee_shift"], columns, ent_id=32) == [(0, 0, 0, None), (1, 28800, 0, 0.5)]
    for mart in ("fct_oee_day", "fct_oee_work_order"):
        assert pick(marts[mart], RATIOS, ent_id=32) == [(1, 0.5, 1, 0.5)]
    assert pick(marts["fct_oee_day"], "shift_count", ent_id=32) == [(1,)]
    assert pick(marts["fct_downtime_reason"], "reas_cd", ent_id=32) == []
    assert pick(marts["fct_production"], "good_qty", ent_id=32) == [(7200,), (14400,)]


# entity: (good bookings, rejected bookings), (performance, quality, OEE) when 100 are expected.
TAKEN_BACK = {
    33: (((10, -30), (50,)), (0.3, None, None)),
    34: (((60,), (-10,)), (0.5, None, None)),
    35: (((-10,), (-10,)), (None, None, None)),
    36: (((50,), (0.3, -0.1, -0.2)), (0.5, 1, 0.5)),
}


@arranges
def taken_back(plant):
    for ent_id, ((good, rejected), _) in TAKEN_BACK.items():
        plant.shift(ent_id)
        plant.job(ent_id, f"T{ent_id}", at(0), at(8), rate=12.5, unit=3)
        plant.event(ent_id, at(0), RUN)
        for is_good, quantities in {True: good, False: rejected}.items():
            for qty in quantities:
                plant.made(ent_id, qty, wo_id=f"T{ent_id}", good_prod=is_good)


@pytest.mark.parametrize("mart", OEE_MARTS)
def test_a_negative_quantity_gives_no_quality(marts, mart):
    for ent_id, (_, ratios) in TAKEN_BACK.items():
        assert pick(marts[mart], "performance quality oee", ent_id=ent_id) == [ratios]


@arranges
def losses(plant):
    plant.changeovers()
    plant.add("item_reas", reas_cd=JAM, reas_desc=" START-UP waste")
    plant.line(60, rate=2)
    plant.shift(60)
    plant.shift(60, at(8))
    stops = {10: (JAM, 4), 30: (JAM, 5), 60: (FAULT, 1), 100: (CHANGEOVER, 2), 200: (BREAK, 30)}
    plant.event(60, at(0), RUN)
    for minute, (reason, length) in (stops | {477: (JAM, 6)}).items():
        plant.event(60, at(minutes=minute), reason)
        plant.event(60, at(minutes=minute + length), RUN)
    plant.made(60, 10000)
    plant.made(60, 15000, at(8))
    for reas_cd, qty in [(JAM, 30), (JAM, 20), (1, 200), (None, 7), (9, 5), (9, -5)]:
        plant.made(60, qty, good_prod=False, reas_cd=reas_cd)


def losses_of(marts, ent_id, start=DAY):
    columns = "loss reas_type reas_cd seconds"
    return pick(marts["fct_oee_loss"], columns, ent_id=ent_id, shift_start_utc=start)


def test_each_loss_is_told_by_its_flag_its_length_or_its_reason(marts):
    assert losses_of(marts, 60) == [
        ("breakdown", "utilization", JAM, (5 + 3) * 60),
        ("breakdown", "utilization", FAULT, 60),
        ("other_reject", None, None, 14),
        ("other_reject", "item", 1, 400),
        ("productive", None, None, 20000),
        ("setup", "utilization", CHANGEOVER, 120),
        ("slow_running", None, None, (450 - 15) * 60 - 20514),
        ("small_stop", "utilization", JAM, 240),
        ("startup_reject", "item", JAM, 100),
    ]


def test_a_stop_is_judged_whole_and_fast_running_is_a_negative_loss(marts):
    assert losses_of(marts, 60, at(8)) == [
        ("breakdown", "utilization", JAM, 180),
        ("productive", None, None, 30000),
        ("slow_running", None, None, 477 * 60 - 30000),
    ]


@pytest.mark.parametrize(
    ("ent_id", "rows"),
    [
        (10, [("slow_running", 28800)]),
        (30, [("unknown", 7200)]),
        (31, [("breakdown", 28800), ("productive", 0)]),
        (34, [("unknown", 28800)]),
    ],
    ids=["nothing made", "no rate", "never ran", "a negative quantity"],
)
def test_a_shift_that_lacks_a_factor_claims_no_productive_time(marts, ent_id, rows):
    assert pick(marts["fct_oee_loss"], "loss seconds", ent_id=ent_id) == rows


def test_every_shifts_losses_sum_to_its_planned_time_and_give_its_oee(marts):
    assert unexplained_shifts(marts["fct_oee_shift"], marts["fct_oee_loss"]) == []


@arranges
def hierarchy(plant):
    parents = {40: None, 41: 40, 42: 41, 43: 43, 44: 45, 45: 44, 46: 999}
    for ent_id, parent in parents.items():
        plant.add("ent", ent_id=ent_id, ent_name=f"É'{ent_id}", parent_ent_id=parent)


@pytest.mark.parametrize(
    ("ent_id", "place"),
    [
        (42, (2, 40, "É'40 / É'41 / É'42")),
        (43, (0, 43, "É'43")),
        (44, (1, 45, "É'45 / É'44")),
        (46, (0, 46, "É'46")),
    ],
    ids=["nested", "its own parent", "a loop", "a missing parent"],
)
def test_an_entitys_place(marts, ent_id, place):
    assert pick(marts["dim_entity"], "depth root_ent_id ent_path", ent_id=ent_id) == [place]


@arranges
def lots(plant):
    plant.add("uom", uom_id=1, abbreviation="kg")
    plant.add("item", item_id="Dough", uom_id=1, item_class_id="missing")
    for lot_no in ("D1", "D1", "D2"):
        plant.made(50, 10, wo_id="Mix", item_id="Dough", lot_no=lot_no)
    plant.used("Mix", "Flour", "F1", 4, into="D1")
    plant.used("Mix", "Flour", "F1", 3, into="D1")
    plant.used("Mix", "Salt", "S1", 1, into=None)
    plant.used("Mix", "Dough", "D2", 2, into="D2")
    plant.add("item_transfer", trans_id=1, item_id="Dough", from_ent_id=50, qty_txd=1)
    for row_id, qty in enumerate((20, 0, -1)):
        plant.add("item_inv", row_id=row_id, ent_id=50, item_id="Dough", qty_left=qty)


def test_genealogy_follows_the_named_lot_or_else_the_job(marts):
    columns = "consumed_lot_no produced_item_id produced_lot_no is_inferred qty_cons"
    assert pick(marts["fct_lot_genealogy"], columns) == [
        ("D2", "Dough", "D2", 0, 2),
        ("F1", "Dough", "D1", 0, 7),
        ("S1", "Dough", "D1", 1, 1),
        ("S1", "Dough", "D2", 1, 1),
    ]


def test_stock_and_items(marts):
    assert pick(marts["fct_inventory_on_hand"], "qty_left") == [(-1,), (20,)]
    assert pick(marts["dim_item"], "item_id uom_abbreviation item_class_desc") == [
        ("Dough", "kg", None)
    ]


def test_the_yaml_describes_exactly_the_columns_that_are_built(marts, backend):
    described = {
        node.name: [name for name, column in node.columns.items() if column.description]
        for node in backend.dbt.manifest.nodes.values()
        if node.resource_type == "model" and node.fqn[1] == "marts"
    }
    columns = COLUMNS[backend.name]
    assert {name: [c for table, c in columns if table == name] for name in marts} == described


@arranges
def item_reasons(plant):
    plant.add("item_reas_grp", reas_grp_id=1, reas_grp_desc="Scrap")
    plant.add("item_reas", reas_cd=1, reas_desc="Burnt", reas_grp_id=1)


def test_reasons_have_their_groups_and_flags(marts):
    assert pick(marts["dim_item_reason"], "reas_desc reas_grp_desc", reas_cd=1) == [
        ("Burnt", "Scrap")
    ]
    columns = "is_runtime is_downtime is_setup is_failure"
    assert pick(marts["dim_utilization_reason"], columns, reas_cd=FAULT) == [(0, 1, 0, 1)]
