"""Head office's page, in a browser."""

import re
from datetime import timedelta

import pytest

from support.browser import visit
from support.fleet import DAY, HeadOffice, oee_day, usual_tables, write_plant

MARKUP = "<img src=x onerror=alert(1)>{{ 7 * 7 }}" + "W" * 90


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    lake, usual = tmp_path_factory.mktemp("lake"), usual_tables()
    write_plant(lake, "alpha")
    write_plant(lake, "omega", fct_oee_day=[oee_day(1, good=900), oee_day(2, good=800)])
    write_plant(lake, "silent", behind=3 * 86400, fct_oee_day=[oee_day(run=0)], problem=MARKUP)
    write_plant(lake, "unsaid", behind=None)
    write_plant(
        lake,
        "x" * 63,
        fct_oee_day=[oee_day(good=90), oee_day(2, expected=0) | {"unrated_seconds": 3600.0}],
        dim_entity=[usual["dim_entity"][0] | {"ent_name": MARKUP}],
        fct_downtime_reason=[row | {"reas_desc": MARKUP} for row in usual["fct_downtime_reason"]],
    )
    write_plant(lake, "broken", fct_oee_shift=None)
    write_plant(lake, "closed", fct_oee_day=[oee_day(day=DAY - timedelta(days=30))], dim_item=None)
    office = HeadOffice(tmp_path_factory.mktemp("office"))
    office.run(lake, exit_code=1)
    with visit(office.page.as_uri(), width=360) as seen:
        yield seen


@pytest.fixture
def page(seen):
    seen.page.reload()
    yield seen.page
    assert seen.incidents == []


def test_it_ranks_the_current_plants_and_sets_the_others_apart(page):
    assert page.locator("#ranked .name b").all_inner_texts() == ["omega", "alpha", "x" * 63]
    assert page.locator(".rank").all_inner_texts() == ["1", "2", "3"]
    assert page.locator("#not-ranked .plant > summary .name").all_inner_texts() == [
        "broken cannot be read",
        "closed stale since 2 Feb 2025",
        "silent stale for 3 d",
        "unsaid freshness unknown",
    ]
    assert page.locator("main > .caution").all_inner_texts() == [
        "Cannot be read, and so left out: broken.",
        "Stale, and so not ranked: closed, silent.",
    ]


def test_the_keyboard_leads_from_a_plant_to_its_lines_and_their_reasons(page):
    assert "Fault" not in page.inner_text("#ranked")

    # Past the three links, the first plant and its lowest line.
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)

    plant = page.locator("#plant-omega")
    assert plant.locator(".line .name").all_inner_texts() == ["Entity 2", "Filler"]
    assert plant.locator(".figure").all_inner_texts() == ["63.7% OEE", "60.0% OEE", "67.5% OEE"]
    assert "+7.5 points against the target of 60.0%" in plant.inner_text()
    assert [row.split() for row in plant.locator(".line tbody tr").all_inner_texts()] == [
        ["Fault", "1.5", "h", "75.0%"],
        ["Jam", "0.5", "h", "25.0%"],
    ]


def test_names_stay_text_and_fit_a_phone(page):
    for summary in page.locator("summary").all():
        summary.click()

    text = page.inner_text("body")
    assert text.count(MARKUP) == 5
    assert "8.0 h of 16.0 h planned were on lines that have no OEE" in text
    assert "1.0 h of runtime had no rate" in text
    assert "it does not publish fct_oee_shift" in text
    assert "It has not published dim_item" in text
    assert re.search(r"what its MES had on .* at \d\d:\d\d \(Asia/Tokyo\)", text)
    assert page.locator("#plant-omega .days td").all_inner_texts() == [
        f"{DAY.day} {DAY:%b %Y}",
        "63.7%",
    ]
    assert page.evaluate("document.documentElement.scrollWidth") == 360
