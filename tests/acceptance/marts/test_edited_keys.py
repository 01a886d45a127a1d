"""A row whose key is edited counts once, though its type's deletes are not curated."""

from datetime import timedelta

from support.history import departures, strict_reasons, sweep
from support.plant import RUN, Plant, assert_a_rebuild_agrees, build, just_now, pick, use_only

INPUTS = (
    *("ent", "oee_exec", "util_reas", "shift_history"),
    *("job", "job_history", "util_history", "item_prod"),
)
HOUR = timedelta(hours=1)


def run_shifts(site, *ages, marts=("fct_oee_shift",)):
    """Line n has a shift of that many days ago, in which order An makes half of what it could.

    Returns {line: the start of its shift}.
    """
    use_only(site, *INPUTS, marts=marts)
    plant = Plant(site)
    starts = {line: just_now(days=days) for line, days in enumerate(ages, 1)}
    for line, start in starts.items():
        plant.line(line)
        plant.shift(line, start)
        plant.event(line, start, RUN)
        plant.job(line, f"A{line}", start, start + 8 * HOUR, rate=100, unit=3)
        plant.made(line, 400, start, f"A{line}")
    plant.add("job", wo_id="B", oper_id="10", seq_no=0, est_prod_rate=100, prod_uom=3, batch_size=1)
    site.sql("update mes.job_history set last_edit_at = job_start_utc")
    build(site)
    return starts


def assert_each_shift_counts_once(site, starts):
    rows = site.rows("curated_marts.fct_oee_shift")
    figures = pick(rows, "ent_id shift_start_utc runtime_seconds oee")
    assert figures == [(line, start, 8 * 3600, 0.5) for line, start in starts.items()]


def test_a_run_that_is_moved_to_another_order_or_a_shift_to_another_start_counts_once(site):
    starts = run_shifts(site, 2, 200, marts=["fct_oee_loss"])
    assert_each_shift_counts_once(site, starts)

    site.update("job_history", "1 = 1", wo_id="B")
    site.update("item_prod", "1 = 1", wo_id="B")
    build(site)

    assert_each_shift_counts_once(site, starts)
    assert pick(site.rows("curated_marts.fct_oee_job"), "wo_id oee") == [("B", 0.5)] * 2
    assert len(site.rows("curated.job_history")) == 4
    assert_a_rebuild_agrees(site)

    earlier = {line: start - HOUR / 6 for line, start in starts.items()}
    for line, start in earlier.items():
        site.update("shift_history", f"ent_id = {line}", shift_start_utc=start)
        site.update("item_prod", f"ent_id = {line}", shift_start_utc=start)
    build(site)

    assert_each_shift_counts_once(site, earlier)
    assert pick(site.rows("curated_marts.dim_shift"), "ent_id shift_start_utc") == [
        *earlier.items()
    ]


def test_an_old_run_whose_start_is_corrected_counts_once_in_the_next_cycle(site):
    starts = run_shifts(site, 45, 46, marts=["fct_job_run"])
    corrected = {1: starts[1] - HOUR, 2: starts[2] + HOUR}
    for line, start in corrected.items():
        site.update("job_history", f"ent_id = {line}", job_start_utc=start)

    build(site)

    runs = pick(site.rows("curated_marts.fct_job_run"), "ent_id job_start_utc")
    assert runs == [*corrected.items()]
    replaced = dict.fromkeys(starts.values(), "replaced")
    assert departures(site, "job_history", "job_start_utc") == replaced


def test_the_oldest_run_counts_once_though_a_sweep_misses_it_before_its_new_key_is_read(site):
    """As when MES commits between a sweep's two reads. Only the next build may undo a purge."""
    edited, purged, _ = run_shifts(site, 200, 100, 45, marts=["fct_job_run"]).values()
    unread = {"job_start_utc": edited + HOUR, "last_edit_at": just_now(days=3)}
    site.update("job_history", "ent_id = 1", **unread)
    site.sql("delete from mes.job_history where ent_id = 2")
    sweep(site, "job_history")
    site.update("job_history", "ent_id = 1")
    build(site)
    run = {"wo_id": "A2", "oper_id": "10", "seq_no": 0, "job_start_utc": purged}
    site.insert("job_history", ent_id=4, **run)
    build(site)

    assert departures(site, "job_history", "ent_id") == {1: "replaced", 2: "purged"}
    runs = pick(site.rows("curated_marts.fct_job_run"), "ent_id job_start_utc")
    assert runs[:2] == [(1, edited + HOUR), (2, purged)]


def test_a_run_that_is_only_like_one_that_left_is_a_twin_and_both_count(site):
    start = run_shifts(site, 45, marts=["fct_job_run"])[1]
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


def test_a_twin_is_settled_when_the_edited_run_itself_comes_late(site):
    start = run_shifts(site, 45, marts=["fct_job_run"])[1]
    unread = {"job_start_utc": start + HOUR, "last_edit_at": just_now(days=3)}
    site.update("job_history", "1 = 1", **unread)
    for hours in (9, 10):
        run = {"wo_id": f"B{hours}", "oper_id": "10", "seq_no": 0}
        site.insert("job_history", ent_id=1, job_start_utc=start + hours * HOUR, **run)
        build(site)
        build(site)
    records = site.rows("curated.job_history_departures")
    assert pick(records, "departure shape") == [("held", "twin")]

    site.update("job_history", "wo_id = 'A1'")
    build(site)

    assert departures(site, "job_history", "job_start_utc") == {start: "replaced"}


def test_a_purge_that_spares_an_older_run_changes_nothing(site):
    start = run_shifts(site, 200)[1]
    for ent_id, began in {2: start - 99 * HOUR, 3: start}.items():
        run = {"wo_id": "B", "oper_id": "10", "seq_no": 0, "job_start_utc": began}
        site.insert("job_history", ent_id=ent_id, **run)
    build(site)
    jobs = site.rows("curated_marts.fct_oee_job")
    site.sql("delete from mes.job_history where wo_id = 'A1'")

    sweep(site, "job_history")
    build(site)

    assert_each_shift_counts_once(site, {1: start})
    assert site.rows("curated_marts.fct_oee_job") == jobs
