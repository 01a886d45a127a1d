"""What is due, in what order, and when a type that fails is tried again."""

import random
from datetime import datetime, timedelta

import pytest

from mes_curator.core import schedule
from mes_curator.core.store.type_state import TypeState

NOW = datetime(2026, 3, 2, 12)
SETTINGS = {"compare_minutes": 15}


def ago(**delta):
    return NOW - timedelta(**delta)


def polled(name="wo", at=NOW, **fields):
    return TypeState(name, **{"polled_at": at, "curated_through": at} | fields)


def names(types):
    return [each.name for each in types]


@pytest.mark.parametrize("seed", range(20))
def test_no_order_puts_an_event_type_before_a_reference_type(seed):
    chance = random.Random(seed)
    types = [
        TypeState(f"t{n}", is_reference=chance.random() < 0.5, order=chance.randint(-3, 3))
        for n in range(12)
    ]

    groups = schedule.groups(schedule.due_types(types, NOW))

    places = [{(not each.is_reference, each.order) for each in group} for group in groups]
    assert places == [{place} for place in sorted({(not t.is_reference, t.order) for t in types})]
    assert sorted(name for group in groups for name in names(group)) == sorted(names(types))


@pytest.mark.parametrize(
    ("type_", "is_due"),
    [
        (TypeState("wo", frequency_minutes=60), True),
        (polled(frequency_minutes=0), True),
        (polled(at=ago(minutes=4), frequency_minutes=5), False),
        (polled(at=ago(seconds=299.5), frequency_minutes=5), True),
        (polled(at=ago(days=-1), frequency_minutes=5), True),
        (polled(frequency_minutes=5, failures=1), True),
        (polled(frequency_minutes=5, curated_through=None), True),
        (TypeState("wo", is_enabled=False), False),
    ],
)
def test_when_a_type_is_due(type_, is_due):
    assert bool(schedule.due_types([type_], NOW)) is is_due


def test_force_ignores_the_frequency_but_not_the_selection_or_a_disabled_type():
    types = [polled(name, frequency_minutes=60, is_enabled=name != "c") for name in "abc"]

    assert names(schedule.due_types(types, NOW, force=True)) == ["a", "b"]
    assert names(schedule.due_types(types, NOW, ["b", "c"], force=True)) == ["b"]


def test_the_back_off_starts_at_the_third_failure_and_ends_at_15_intervals():
    def wait(failures, failed_at=NOW):
        retry = schedule.retry_at(polled(failures=failures, last_finished_at=failed_at), NOW, 60)
        return retry and (retry - NOW) / timedelta(minutes=1)

    assert [wait(n) for n in (0, 2, 3, 4, 5, 6, 7, 10**6)] == [None, None, 1, 2, 4, 8, 15, 15]
    assert wait(3, ago(minutes=1)) is wait(3, ago(days=-1)) is None


@pytest.mark.parametrize(
    "fields",
    [
        {"curated_through": None},
        {"failures": 1},
        {"is_edited": True},
        {"delete_source": "compare", "compared_at": ago(minutes=15)},
    ],
    ids=" ".join,
)
def test_what_has_a_type_built_whatever_a_scan_says(fields):
    assert schedule.may_be_scanned(polled(), NOW, SETTINGS, force=False)
    assert not schedule.may_be_scanned(polled(**fields), NOW, SETTINGS, force=False)


def test_types_whose_keys_were_compared_together_come_due_apart_and_none_late():
    def due_after(seconds):
        fields = {"delete_source": "compare", "compared_at": ago(seconds=seconds)}
        types = [polled(f"table_{n}", **fields) for n in range(20)]
        return sum(schedule.is_compare_due(each, NOW, SETTINGS, force=False) for each in types)

    assert due_after(880) == 0 < due_after(893) < due_after(900) == 20
