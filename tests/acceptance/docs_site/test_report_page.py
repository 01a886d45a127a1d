"""The report in Chromium: choosing a line, and reading it on a phone."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from support.browser import visit
from support.plant import FAULT, JAM, RUN, Plant, at, build, use_only
from support.shared_site import shared_site

pytestmark = [pytest.mark.on("duckdb"), pytest.mark.slow]

CHARTS = ("oee", "availability", "performance", "quality", "downtime", "scrap")
LONG_REASONS = range(10, 20)


@shared_site
def plant(site):
    """Two lines for three days. Line 2 ends with a fault across a shift change, and then a jam."""
    use_only(site, "ent", "oee_exec", "util_reas", "shift_history", "util_history", "item_prod")
    plant = Plant(site)
    for line in (1, 2):
        plant.line(line)
        plant.event(line, at(0), RUN)
        for hour in (0, 24, 48, 56):
            plant.shift(line, at(hour))
            plant.made(line, 20000, at(hour))
        plant.made(line, 100 * line, good_prod=False)
    for code in LONG_REASONS:
        name = f"Waiting for material from the warehouse, gate {code}"
        plant.add("util_reas", reas_cd=code, reas_desc=name, runtime=False, downtime=True)
        plant.event(1, at(minutes=20 * code), code)
    plant.event(1, at(7), RUN)
    for hour, reason in {55: FAULT, 57.5: RUN, 62: JAM, 62.1: RUN}.items():
        plant.event(2, at(hour), reason)
    build(site)


@pytest.fixture
def report(plant, tmp_path):
    assert plant.command("report", "-o", str(tmp_path / "report.html")).exit_code == 0
    return (tmp_path / "report.html").as_uri()


def lines_shown(page):
    """By every card and chart."""
    named = "id => document.getElementById(id).data.filter(x => x.name).map(x => x.name)"
    return {
        tuple(page.locator(".line h2").all_inner_texts()),
        tuple(page.locator("#timeline .annotation-text").all_text_contents()),
        *(tuple(page.evaluate(named, chart)) for chart in CHARTS),
    }


def test_everything_follows_the_choice_of_a_line_by_mouse_or_keyboard(report):
    with visit(report) as seen:
        page, both = seen.page, {("Line 1", "Line 2")}
        page.locator("#downtime-table summary").click()
        page.locator("#oee .legendtoggle").last.dblclick()
        expect(page.locator("section.line")).to_have_count(1)
        assert lines_shown(page) == {("Line 2",)}
        assert page.locator("#downtime-table tr").all_inner_texts()[1:] == [
            "Fault\t2.5\t1\t150.0",
            "Jam\t0.1\t1\t6.0",
        ]
        assert "200 rejected" in page.inner_text(".findings")
        page.get_by_label("Line", exact=True).select_option(label="Line 1")
        expect(page.locator(".line h2")).to_have_text("Line 1")
        page.go_back()
        expect(page.locator("section.line")).to_have_count(2)
        assert lines_shown(page) == both

        page.get_by_label("Line", exact=True).press("ArrowDown")
        expect(page.locator("section.line")).to_have_count(1)
        assert lines_shown(page) == {("Line 1",)}
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator("section.line")).to_have_count(2)
        assert lines_shown(page) == both

        page.locator("#timeline .trace.bars").nth(1).locator(".point").hover(force=True)
        expect(page.locator("#timeline .hovertext")).to_contain_text("Fault2 h 30 min5 Mar 2025")
        assert seen.incidents == []


def overlap(one, other):
    sides = (("x", "width"), ("y", "height"))
    return all(one[x] < other[x] + other[n] and other[x] < one[x] + one[n] for x, n in sides)


def test_on_a_phone_the_page_scrolls_over_a_chart_and_can_be_read(report):
    with visit(report, 390, 700, has_touch=True) as seen:
        page = seen.page
        touch = page.context.new_cdp_session(page)
        for chart in ("oee", "downtime", "timeline"):
            page.evaluate(f"document.getElementById('{chart}').scrollIntoView({{block: 'end'}})")
            before, box = (
                page.evaluate("scrollY"),
                page.locator(f"#{chart} .nsewdrag").bounding_box(),
            )
            x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] - 5
            for step, kind in enumerate(["touchStart", *["touchMove"] * 6, "touchCancel"]):
                points = [] if kind == "touchCancel" else [{"x": x, "y": y - 20 * step}]
                touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            page.wait_for_function(f"() => scrollY > {before} + 50", timeout=5000)

        labels = [each.bounding_box() for each in page.locator("#downtime .ytick text").all()]
        assert len(labels) == 12 and min(box["x"] for box in labels) >= 0
        assert not any(overlap(*pair) for pair in combinations(labels, 2))
        assert page.evaluate("document.documentElement.scrollWidth") == 390

        jam = page.locator("#timeline .trace.bars").last.locator(".point").last
        box = jam.bounding_box()
        assert box["width"] > 6
        jam.tap(force=True)
        expect(page.locator("#timeline .hovertext")).to_contain_text("Jam6 min")
        for button in ("Zoom in", "Earlier"):
            page.get_by_role("button", name=button).click()
        shown = page.evaluate("document.getElementById('timeline').layout.xaxis.range")
        assert [time[11:16] for time in shown] == ["18:30", "20:30"]
        assert seen.incidents == []
