"""The plant's clock, from the times that MES stores twice."""

from datetime import datetime, timedelta

from mes_curator.apps.pages.clock import Clock

# Central Europe went back from 03:00 to 02:00 at this time in UTC.
CHANGE = datetime(2025, 10, 26, 1)


def pair(hours, offset, ent_id=1):
    utc = CHANGE + timedelta(hours=hours)
    return ent_id, utc, utc + timedelta(hours=offset)


def text(clock, hours, ent_id=None):
    return clock.text(CHANGE + timedelta(hours=hours), ent_id, near=CHANGE)


def test_the_clocks_go_back_between_a_shifts_start_and_its_end():
    clock = Clock([pair(-5, 2), pair(4, 1)])
    assert [text(clock, x) for x in (-5, -0.5, 0.5, 4)] == ["22:00", "02:30", "02:30", "06:00"]
    assert text(clock, 30) == "27 Oct 2025 08:00"


def test_a_time_that_may_be_on_another_clock_says_which_it_is_on():
    assert text(Clock([pair(-9, 2)]), -8) == "19:00"
    # Johannesburg has not gone back.
    assert text(Clock([pair(-9, 2)]), 3) == "06:00 UTC+2"
    assert text(Clock([(1, CHANGE, None), pair(0, 0.1)]), 0) == "01:00 UTC"


def test_each_entity_has_its_own_clock():
    clock = Clock([pair(9, 1), pair(9, -3.5, ent_id=2), pair(9, -3.5, ent_id=3)])
    assert [text(clock, 9, x) for x in (1, 2, None)] == ["11:00", "06:30", "06:30 UTC-3:30"]
