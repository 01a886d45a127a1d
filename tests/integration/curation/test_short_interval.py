"""Cycles that come every few seconds bring changes sooner, and add nothing to the logs."""

import time
from types import SimpleNamespace

import pytest

from mes_curator.core.service import marts, news, run_log
from mes_curator.core.service.results import CycleResult, MartsResult, TypeResult
from support.plant import RUN, Plant, just_now, use_only
from support.site import ago

LOG = "select step, status, upserted, window_kind from curated.staging_run_log order by 1, 3, 4"


@pytest.fixture
def clock(monkeypatch):
    """It stands still, unless the test moves it."""
    clock = SimpleNamespace(now=time.monotonic())
    clock.monotonic = lambda: clock.now
    for module in (marts, news, run_log):
        monkeypatch.setattr(module, "time", clock)
    return clock


@pytest.mark.every_database
def test_the_run_log_has_a_row_a_minute_and_every_total(site, clock):
    service, keys = site.runner(interval=5, select=("uom", "wo", "job")), iter(range(99))
    site.sql("drop table mes.job")

    def cycle(orders):
        site.insert("uom", uom_id=next(keys))
        for _ in range(orders):
            site.insert("wo", wo_id=f"W{next(keys)}")
        assert not service.cycle().error
        clock.now += 5

    for orders in (1, 2, 3):
        cycle(orders)
    assert site.sql(LOG) == [
        ("job", "failed", 0, None),
        ("uom", "curated", 1, "first_load"),
        ("uom", "curated", 2, "lookback"),
        ("wo", "curated", 1, "first_load"),
        ("wo", "curated", 5, "lookback"),
    ]

    site.sql("delete from curated.staging_run_log where step <> 'wo' or upserted = 1")
    cycle(1)
    clock.now += 45
    cycle(0)
    cycle(2)
    totals = [(step, rows) for step, _, rows, _ in site.sql(LOG) if step != "job"]
    assert totals == [("uom", 3), ("wo", 2), ("wo", 6)]


def test_types_that_were_swept_together_come_due_apart_and_none_late(site):
    names, status = ("uom", "wo", "job", "ent", "item"), "curated.staging_write_status"
    service = site.runner(interval=5, select=names)
    service.cycle()

    def swept_after(seconds):
        site.sql(f"update {status} set last_swept_at_utc = :at", at=ago(seconds=seconds))
        return sum(each.details.get("window") == "sweep" for each in service.cycle().types)

    assert swept_after(3540) == 0
    assert 0 < swept_after(3570) < len(names)
    assert swept_after(3600) == len(names)


def test_the_clock_alone_builds_the_marts_once_a_minute(site, clock):
    use_only(site, "ent", "oee_exec", "util_reas", "shift_history", "util_history", "item_prod")
    site.only_marts = ("fct_utilization", "fct_production")
    plant, start = Plant(site), just_now(hours=1)
    plant.shift(1, start)
    plant.event(1, start, RUN)
    service = site.runner(interval=5, marts=True)

    def is_counted(seconds_later):
        clock.now += seconds_later
        return "fct_utilization" in service.cycle().marts.built

    assert [is_counted(seconds) for seconds in (0, 5, 50, 5, 5)] == [1, 0, 0, 1, 0]
    plant.made(1, 1, start)
    assert is_counted(5) and not is_counted(5)


def test_a_cycle_is_logged_once_a_minute_or_when_it_has_news(clock):
    def cycle(*types, **more):
        return CycleResult("active", "here", types=list(types), **more)

    idle, busy = cycle(TypeResult("wo", "unchanged")), cycle(TypeResult("wo", "curated", 1))
    failed = cycle(TypeResult("wo", "failed", error="It broke."))
    restated = cycle(marts=MartsResult("built", restated=({"text": "A cause"},)))

    def logged(interval, cycles):
        log, found = news.News(interval), []
        for number, each in enumerate(cycles):
            found += [number] if log.line_for(each) else []
            clock.now += 5
        return found

    assert logged(5, [idle] * 25) == [0, 12, 24]
    assert logged(5, [idle, busy] * 7) == [0, 1, 12, 13]
    story = [busy, failed, failed, busy, restated, restated, CycleResult(), CycleResult()]
    assert logged(5, story) == [0, 1, 3, 4, 5, 6]
    assert logged(60, [idle] * 3) == [0, 1, 2]

    log = news.News(5)
    assert [log.line_for(busy) for _ in range(3)] == [busy.sentence(), None, None]
    clock.now += 60
    assert log.line_for(idle) == f"{idle.sentence()} Earlier cycles with no line wrote 2 rows."
    clock.now += 60
    assert log.line_for(idle) == idle.sentence()
