"""Stops that cross shifts and reasons, lines outside any shift, and the clocks going back."""

import html
import os
import random
import re
from datetime import UTC, datetime, timedelta
from itertools import groupby, pairwise
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from mes_curator.apps.report.reading import read_report
from mes_curator.base.printing import length
from support.board import get, rows, serving, words
from support.browser import visit
from support.plant import BREAK, FAULT, JAM, RUN, Plant, build, just_now, use_only
from support.shared_site import shared_site

SEEDS = range(int(os.environ.get("CURATOR_TEST_SEEDS", "3")))
# The clocks in Berlin go back at 01:00 UTC, five hours after this.
NIGHT = datetime(2025, 10, 25, 20)
NOW = just_now(minutes=0)


def local(utc):
    return utc.replace(tzinfo=UTC).astimezone(ZoneInfo("Europe/Berlin")).replace(tzinfo=None)


def minutes(count):
    return timedelta(minutes=count)


def history(seed):
    """Shifts with gaps between some, and events from before the first until after the last."""
    chance = random.Random(seed)
    edges = [NIGHT + minutes(x) for x in sorted(chance.sample(range(-1500, 1500, 30), 6))]
    shifts = chance.sample(list(pairwise(edges)), 4)
    times = {NIGHT + minutes(x) for x in chance.sample(range(-3000, 1600), 40)}
    times = sorted(times | set(chance.sample(edges, 2)))
    events = [(time, chance.choice([RUN, RUN, JAM, FAULT, BREAK])) for time in times]
    return shifts, [*events, (NIGHT + minutes(1700), JAM), (NOW - minutes(5), FAULT)]


def true_stops(events):
    """The last has no end."""
    runs = groupby(events, key=lambda event: event[1] in (JAM, FAULT))
    turns = [(is_down, next(run)[0]) for is_down, run in runs]
    return [(x, end) for (is_down, x), (_, end) in pairwise([*turns, (False, None)]) if is_down]


@shared_site
def works(site):
    use_only(site, "ent", "util_reas", "shift", "shift_history", "util_history", "job_history")
    plant, log_ids = Plant(site), iter(range(1, 10**6))

    def line(ent_id, shifts, events):
        plant.line(ent_id)
        for shift_id, (start, end) in enumerate(shifts, 1):
            ends = {"shift_start_local": local(start), "shift_end_local": local(end)}
            plant.shift(ent_id, start, (end - start) / minutes(60), shift_id=shift_id, **ends)
        for time, reas_cd in events:
            times = {"event_time_utc": time, "event_time_local": local(time)}
            plant.add("util_history", log_id=next(log_ids), ent_id=ent_id, reas_cd=reas_cd, **times)

    for shift_id, name in enumerate(("Night", "Early", "Late"), 1):
        plant.add("shift", shift_id=shift_id, shift_desc=name)
    night = {0: RUN, 30: JAM, 32: RUN, 60: BREAK, 90: RUN, 530: JAM, 570: FAULT, 671: RUN}
    events = [(NIGHT + minutes(x), reason) for x, reason in night.items()]
    shifts = pairwise(NIGHT + minutes(x) for x in (0, 540, 1020, 1500))
    line(1, shifts, [*events, (NOW - minutes(40), JAM), (NOW - minutes(1), FAULT)])
    line(2, [], [(NOW - minutes(180), RUN)])
    plant.run(2, "W7", NOW - minutes(180), None)
    for seed in SEEDS:
        line(100 + seed, *history(seed))
    build(site)


@pytest.mark.on("postgres")
def test_a_night_on_which_the_clocks_go_back_and_lines_outside_any_shift(works):
    began = NOW - minutes(40)
    lasted = length((works.marks("util_history")["last_mes_polled_at_utc"] - began).total_seconds())
    with serving(works.session, every=60) as url, visit("about:blank") as seen:
        page = seen.page
        for width in (1280, 390):
            page.set_viewport_size({"width": width, "height": 900})
            seen.go_to(url)
            down = f"Down: Fault for {lasted}, since {local(began):%H:%M} No job running No shift"
            assert down in words(page.locator("#card-1"))
            never = r"Running for .* W7 It has had no shift"
            assert re.search(never, words(page.locator("#card-2")))

            page.get_by_label("Day").fill("2025-10-20")
            page.get_by_label("Shift", exact=True).select_option("Late")
            page.get_by_role("button", name="Show").click()
            expect(page.get_by_role("alert")).to_contain_text("Line 1 has no shift 'Late'")
            expect(page.get_by_label("Day")).to_have_value("2025-10-20")
            page.get_by_label("Day").fill("2025-10-26")
            page.get_by_role("button", name="Show").click()
            expect(page.locator("header")).to_contain_text("Late, 26 Oct 2025, 14:00 to 22:00")
            page.get_by_role("link", name="Early, 06:00 to 14:00").click()
            expect(page.locator("#longest")).to_contain_text("2 h 11 min")
            page.get_by_role("link", name="Shift before").click()

            expect(page.locator("header")).to_contain_text("Night, 25 Oct 2025, 22:00 to 06:00")
            assert "UTC" not in words(page.locator("body"))
            failure, other, outside = (
                f"{kind} " * (width > 700) for kind in ("Failure", "Other downtime", "Outside OEE")
            )
            assert rows(page, "#stops")[1:] == [
                f"05:50 08:11 Fault From 05:50: Jam {failure}2 h 21 min 10 min",
                f"22:30 22:32 Jam {other}2 min 2 min",
            ]
            assert rows(page, "#breaks")[1:] == [f"23:00 23:30 Break {outside}30 min 30 min"]
            page.get_by_text("These states as a table").press("Enter")
            assert len(rows(page, "#states")[1:]) == page.locator(".strip rect").count() == 6
            page.keyboard.press("Tab")
            page.keyboard.press("Tab")
            expect(page.get_by_role("region", name="Stops")).to_be_focused()
            assert page.evaluate("document.documentElement.scrollWidth") == width
        assert [each for each in seen.incidents if "404" not in each] == []


def test_every_page_gives_a_random_stop_its_true_start_and_length(works):
    def cells(text, table):
        found = re.search(rf'(?s)<table id="{table}".*?</thead>(.*?)</table>', text)
        lines = re.findall(r"(?s)<tr>(.*?)</tr>", found[1] if found else "")
        return [re.findall(r"(?s)<td.*?>(.*?)</td>", html.unescape(line)) for line in lines]

    def shown(time, near):
        day = f"{local(time).day} {local(time):%b %Y} " * (abs(time - near) >= minutes(1200))
        return f"{day}{local(time):%H:%M}"

    through, reported = works.marks("util_history")["last_mes_polled_at_utc"], 0
    with serving(works.session, every=60) as url:
        for seed in SEEDS:
            (shifts, events), line = history(seed), 100 + seed
            stops = [(start, end or through) for start, end in true_stops(events)]
            state = " ".join(re.sub("<.*?>", "", get(f"{url}?entity={line}").text).split())
            start, _ = stops[-1]
            lasted = length((through - start).total_seconds())
            assert f"Down: Fault for {lasted}, since {shown(start, NOW)} " in state

            for first, last in shifts:
                text = get(f"{url}shift?line={line}&start={first.isoformat()}").text
                within = [(start, end) for start, end in stops if start < last and end > first]
                assert [(row[0], row[4]) for row in cells(text, "longest")] == [
                    (shown(start, first), length((end - start).total_seconds()))
                    for start, end in sorted(within, key=lambda stop: stop[0] - stop[1])
                ]

            for day in {local(first).date() for first, _ in shifts}:
                own = [shift for shift in shifts if local(shift[0]).date() == day]
                midnight = datetime.combine(day + minutes(1440), datetime.min.time())
                first, last = min(own)[0], max(max(own)[1], midnight - (local(midnight) - midnight))
                within = {(start, end) for start, end in stops if start < last and end > first}
                report = read_report(works.session, day, day, [str(line)])
                drawn = {event.stop for event in report.timeline.events if event.stop}
                for found in (report.stops, drawn) if report.lines else ():
                    assert {(stop.start, stop.end) for stop in found} == within
                    reported += len(within)
    assert reported > 2 * len(SEEDS)
