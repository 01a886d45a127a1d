"""`curator report`: its numbers, its options, and that a plant's text stays text."""

from contextlib import closing
from datetime import date

import pytest

from mes_curator.apps.report.reading import read_report
from mes_curator.apps.serve.reading import BoardReader
from mes_curator.base.errors import SetupError
from support.backend import Backend
from support.browser import HOSTILE, LINK, visit
from support.plant import FAULT, JAM, RUN, Plant, at, build, use_only
from support.site import Site


@pytest.fixture
def plant(site):
    """Two lines of an area, for two days. Line 1 has an OEE of 1/2 and then of 1/4."""
    use_only(site, "ent", "oee_exec", "util_reas", "shift_history", "util_history", "item_prod")
    plant = Plant(site)
    plant.add("ent", ent_id=9, ent_name="Hall")
    for line in (1, 2):
        plant.line(line)
        plant.shift(line, at(0))
        plant.shift(line, at(24))
    site.update("ent", "ent_id = 1", ent_name=HOSTILE, parent_ent_id=9)
    site.update("util_reas", f"reas_cd = {FAULT}", reas_desc=LINK)
    for hour, reason in {0: RUN, 6: JAM, 24: RUN, 28: FAULT}.items():
        plant.event(1, at(hour), reason)
    plant.event(2, at(0), RUN)
    plant.made(1, 14400)
    plant.made(1, 7200, at(24))
    plant.made(1, 100, at(24), good_prod=False)
    build(site)
    return plant


def test_the_numbers_and_the_choice_of_days_and_entities(site, plant):
    whole = read_report(site.session)
    first_day = read_report(site.session, last=date(2025, 3, 3), typed_entities=[" hall "])

    assert [line.name for line in whole.lines] == [HOSTILE, "Line 2"]
    assert whole.lines[0].totals.oee == pytest.approx(3 / 8)
    assert [(loss.reason, loss.total) for loss in whole.downtime] == [(LINK, 4), ("Jam", 2)]
    assert [(loss.reason, loss.total) for loss in whole.scrap] == [("No reason given", 100)]
    assert [line.totals.oee for line in first_day.lines] == [pytest.approx(1 / 2)]
    assert "No shift with activity" in read_report(site.session, date(2030, 1, 1)).cautions[0]
    with pytest.raises(SetupError, match=r"no entity 'Line 3'.*'Line 2'"):
        read_report(site.session, typed_entities=["Line 3"])


@pytest.mark.on("duckdb")
def test_names_stay_text_in_a_browser(site, plant, tmp_path):
    page = tmp_path / "report.html"
    assert site.command("report", "--from", "2025-03-03", "-o", str(page)).exit_code == 0

    with visit(page.as_uri()) as seen:
        seen.page.locator("#timeline .point").first.wait_for(state="attached")
        seen.page.locator("#downtime .bars .point").first.hover(force=True)
        assert seen.page.locator(".line h2").first.inner_text() == HOSTILE
        assert seen.page.locator("#oee .legendtext").first.text_content() == HOSTILE
        assert seen.page.locator("a, img").count() == 0
        assert seen.incidents == []


@pytest.mark.on("duckdb")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "run `curator run --once`"),
        (("--from", "2025-03-04", "--to", "2025-03-03"), "Swap them"),
        (("--from", "3/3/2025"), "does not match the format"),
    ],
)
def test_what_cannot_be_reported_is_refused(site, tmp_path, options, message):
    result = site.command("report", "-o", str(tmp_path / "report.html"), *options)

    assert result.exit_code == 2 and message in result.output
    assert list(tmp_path.iterdir()) == []


@pytest.mark.on("duckdb")
def test_the_report_says_why_a_quality_has_no_value(site, plant):
    plant.made(2, 10)
    plant.made(2, -30)
    plant.made(2, 50, good_prod=False)
    build(site)

    report = read_report(site.session)

    assert (report.lines[1].totals.quality, report.lines[1].totals.oee) == (None, None)
    why = "Line 2 has a negative quantity in a shift of 3 Mar 2025: -20 good, 50 rejected."
    assert [caution for caution in report.cautions if caution.startswith(why)]


@pytest.mark.on("postgres")
def test_accented_names_in_a_database_with_no_encoding(site, tmp_path):
    site.sql("create database unlabelled encoding 'SQL_ASCII' template template0")
    backend = Backend(site.backend.output | {"dbname": "unlabelled"}, tmp_path)
    backend.reset()
    with closing(backend), closing(Site(backend)) as own:
        use_only(own, "ent", "util_reas", "shift_history", "util_history", "item_cons")
        plant = Plant(own)
        plant.line(1)
        plant.shift(1)
        plant.event(1, at(0), JAM)
        plant.used("W1", "Flour", "F1", 1, into="D1")
        own.sql(r"update mes.ent set ent_name = E'F\xc3\xbcller'")
        own.sql(rf"update mes.util_reas set reas_desc = E'St\xc3\xb6rung' where reas_cd = {JAM}")
        build(own)

        page = tmp_path / "report.html"
        assert own.command("report", "--entity", "füller", "-o", str(page)).exit_code == 0
        (shift,) = BoardReader().board(own.session).shifts
        assert (shift.entity.name, shift.events[0].reason) == ("Füller", "Störung")
        assert "F1 went into at least 1 other lot" in own.command("trace", "f1").output

        own.sql(r"update curated_marts.dim_entity set ent_name = E'F\xfcller'")
        refused = own.command("report", "-o", str(page))
        assert (
            refused.exit_code == 1 and 'invalid byte sequence for encoding "UTF8"' in refused.stderr
        )

    text = page.read_text(encoding="utf-8")
    assert "<h2>Füller</h2>" in text and "Störung causes 100%" in text
