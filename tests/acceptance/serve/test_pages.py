"""The board, a shift and a trace, in Chromium."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from support.board import get, get_when, rows, serving, words
from support.browser import HOSTILE, LINK, visit
from support.plant import RUN, build, just_now
from support.site import ago

pytestmark = pytest.mark.on("postgres")


def assert_fits_and_has_no_markup_from_mes(seen):
    page = seen.page
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    assert page.locator("img, body script, a[href^=http]").count() == 0
    assert seen.incidents == []


def test_from_the_board_to_a_past_shift_and_to_a_trace_on_a_desk_and_on_a_phone(plant):
    with serving(plant.session, every=60) as url, visit("about:blank") as seen:
        for width in (1280, 390):
            seen.page.set_viewport_size({"width": width, "height": 900})
            seen.go_to(url)
            walk_through_the_pages(seen, url)


def walk_through_the_pages(seen, url):
    page = seen.page
    down, idle = page.locator(".card").all()
    assert words(down.locator("h2")) == HOSTILE
    assert words(down.locator(".state")).startswith(f"Down: {LINK} for 1 h")
    assert words(down.locator(".job")) == f"{HOSTILE}: {LINK}"
    assert "against the target of 80.0%" in words(down) and "Productive 50 min" in words(down)
    assert words(idle.locator(".state")).startswith("Running for")
    assert "No job running No shift now. Its last shift" in words(idle)
    assert "The data is" in words(page.locator("header")) and not page.is_visible("#live .alarm")
    assert_fits_and_has_no_markup_from_mes(seen)

    page.get_by_label("Day").fill("2025-03-03")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("header")).to_contain_text(f"{HOSTILE}, 3 Mar 2025, 07:00 to 15:00")
    assert words(page.locator(".oee")) == "50.0% OEE"
    long, short = rows(page, "#stops")[1:]
    assert long.startswith(f"09:00 10:30 {LINK}") and short.startswith("08:00 08:02 Jam")
    assert rows(page, ".losses") == [
        *("Breakdowns 1 h 30 min 21.4%", f"{LINK} 1 h 30 min 21.4%"),
        *("Small stops 2 min 0.5%", "Jam 2 min 0.5%", "Slow running 1 h 48 min 25.7%"),
        *("Other rejects 10 min 2.4%", "Dented 10 min 2.4%", "Productive 3 h 30 min 50.0%"),
    ]
    assert_fits_and_has_no_markup_from_mes(seen)
    page.get_by_role("link", name="Shift after").click()
    expect(page.locator(".card h2")).to_have_text("The shift so far")

    page.get_by_role("link", name="Board").click()
    page.get_by_label("Lot").fill("F&1")
    page.keyboard.press("Enter")
    expect(page.locator("section h2")).to_have_text("F&1 went into 1 other lot.")
    assert rows(page, ".lots:not(#totals)")[-1] == (
        f"1 {LINK[:35]} inferred finished good {HOSTILE} {LINK} {HOSTILE} 3,000 7 "
        f"7 in stock at {HOSTILE} 2,993 in production on {HOSTILE} F&1"
    )
    assert_fits_and_has_no_markup_from_mes(seen)
    csv = get(url + page.get_by_role("link", name="CSV").get_attribute("href"))
    assert csv.headers["Content-Disposition"] == "attachment; filename=trace-F1.csv"
    assert len(csv.text.splitlines()) == 3


def test_the_board_keeps_itself_current_and_says_when_it_cannot(plant):
    def next_poll(text, selector="main"):
        page.clock.fast_forward(5000)
        # An earlier poll may still be under way, and the next then comes in its own time.
        expect(page.locator(selector).first).to_contain_text(text, timeout=20_000)

    with visit("about:blank") as seen:
        page = seen.page
        with serving(plant.session) as url:
            page.clock.install()
            seen.go_to(url)
            page.get_by_label("Lot").fill("half typ")

            plant.set_marks("util_history", last_mes_polled_at_utc=ago(minutes=20))
            get_when(url, lambda answer: "is stale" in answer.text)
            next_poll("This data is stale: it is 20 min old.")

            plant.insert(
                "util_history", log_id=99, ent_id=1, event_time_utc=just_now(seconds=5), reas_cd=RUN
            )
            build(plant)
            get_when(url, lambda x: "Running</b>" in x.text and "is stale" not in x.text)
            next_poll("Running for", ".state")
            assert page.get_by_label("Lot").input_value() == "half typ"

        next_poll("The server is gone: it does not answer.", "#gone")
        page.set_viewport_size({"width": 390, "height": 400})
        page.get_by_role("link", name="Trace a lot").click()
        expect(page.locator("#gone")).to_be_in_viewport()
        assert "The data below is stale: it is" in words(page.locator("#gone"))

        plant.delete("util_history", 99)
        build(plant)
        with serving(plant.session, port=urlsplit(url).port):
            next_poll("Down:", ".state")
            assert not page.is_visible("#gone")
