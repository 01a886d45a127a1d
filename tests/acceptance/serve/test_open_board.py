"""A board that stays open: in an area, through an outage, and behind a proxy."""

import re
import threading
from contextlib import contextmanager
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response

from support.board import get, get_when, serving, words
from support.browser import HOSTILE, visit
from support.plant import build, just_now
from support.site import ago

pytestmark = pytest.mark.on("postgres")
# What proxies answer once a sign-in has expired.
SIGNED_OUT = (
    Response(status=302, headers={"Location": "/sign-in"}),
    Response("Unauthorized", 401),
    Response("<h1>Sign in</h1>", 200, mimetype="text/html"),
)


def next_poll(page, selector, text):
    """The browser's requests wait while the test is busy, so one may have to time out first."""
    page.clock.fast_forward(5000)
    expect(page.locator(selector)).to_contain_text(text, timeout=30_000)


def is_grey(page):
    return "grayscale" in page.locator(".card").first.evaluate("x => getComputedStyle(x).filter")


def assert_keeps_the_area(page):
    assert page.get_by_role("heading", name="Hall", exact=True).is_visible()
    assert page.get_by_label("Area").input_value() == "Hall"
    addresses = page.evaluate("""[
        ...[...document.querySelectorAll("a:not(#all, [href^='#'])")].map((x) => x.href),
        ...[...document.forms].map((x) => "?" + new URLSearchParams(new FormData(x))),
    ]""")
    assert {parse_qs(urlsplit(x).query).get("entity", [x])[0] for x in addresses} == {"Hall"}
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def test_the_area_stays_on_every_page_and_the_board_follows_its_new_name(plant):
    with serving(plant.session) as url, visit("about:blank") as seen:
        page = seen.page
        page.clock.install()
        for width in (1280, 390):
            page.set_viewport_size({"width": width, "height": 900})
            seen.go_to(url)
            page.get_by_label("Area").select_option("Hall")
            page.get_by_role("button", name="Choose").click()
            expect(page.locator("h1")).to_have_text("Hall")
            for path in ("shift?line=1&day=2025-03-03", "shift?line=1&day=2020-01-01", "nowhere?"):
                page.goto(f"{url}{path}&entity=+hall")
                assert_keeps_the_area(page)
            for path in ("trace?lot=F%261", "trace?lot=none", "?"):
                page.goto(f"{url}{path}&entity=9")
                assert_keeps_the_area(page)

        page.goto(f"{url}?entity=Hall")
        page.locator(".card h2").select_text()
        plant.update("ent", "ent_id = 9", ent_name="North hall")
        try:
            build(plant)
            get_when(url, lambda answer: "North hall" in answer.text)
            next_poll(page, "h1", "North hall")
            assert page.evaluate("getSelection().toString()").strip() == HOSTILE
            assert page.evaluate("location.search") == "?entity=North+hall"
            assert not page.is_visible("#gone")
        finally:
            plant.update("ent", "ent_id = 9", ent_name="Hall")
            build(plant)

        page.route(re.compile("entity=9$"), lambda route: route.continue_(url=f"{url}?entity=404"))
        next_poll(page, "#gone", "There is no entity '404'")


def test_old_data_is_stale_only_for_a_shift_that_it_does_not_cover(plant):
    marks = plant.marks("util_history")
    plant.set_marks("util_history", last_mes_polled_at_utc=ago(minutes=20))
    try:
        with serving(plant.session, every=60) as url:
            old = get(f"{url}shift?line=1&day=2025-03-03").text
            (newest,) = plant.rows("curated_marts.fct_running_job")
            day = (newest["job_start_utc"] - timedelta(hours=1)).date()
            open_ = get(f"{url}shift?line=1&day={day}").text
    finally:
        plant.set_marks("util_history", **marks)
    assert "is stale" in open_ and "is stale" not in old and "50.0%" in old


@contextmanager
def proxy(url, instead):
    """It passes /mes/ on to the server, unless `instead` has an answer."""

    @Request.application
    def answer(request):
        if instead:
            return instead[0]
        passed = get(url + request.full_path.removeprefix("/mes/"))
        return Response(passed.text, passed.status, content_type=passed.headers["Content-Type"])

    server = make_server("127.0.0.1", 0, answer, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}/mes/"
    finally:
        server.shutdown()


def test_it_tells_an_expired_sign_in_from_a_lost_server_and_an_outage(plant, postgres_server):
    instead = []
    with serving(plant.session) as url, proxy(url, instead) as outer, visit("about:blank") as seen:
        page = seen.page
        page.clock.install()
        seen.url = outer
        page.goto(f"{outer}?entity=Hall")
        for answer in SIGNED_OUT:
            instead[:] = [answer]
            next_poll(page, "#gone", "Reload this page to sign in again. The data below is stale")
            assert is_grey(page) and page.url == f"{outer}?entity=Hall"
            instead[:] = [Response("Bad gateway", 502)]
            next_poll(page, "#gone", "The server is gone")
        instead.clear()
        page.clock.fast_forward(5000)
        expect(page.locator("#gone")).to_be_hidden(timeout=30_000)
        assert not is_grey(page)

        with postgres_server.stopped():
            get_when(url, lambda answer: "cannot read" in answer.text)
            next_poll(page, "main", "The server cannot read the database")
            refused = get(f"{url}shift?line=1&day=2025-03-03")
        assert is_grey(page) and words(page.locator("#live .alarm")) == (
            "The server cannot read the database, so this is the last data that it read. "
            "The server's log has the cause."
        )
        assert refused.status == 503 and "database. The server&#39;s log has" in refused.text


def test_a_build_of_the_marts_reaches_an_open_board_before_the_next_regular_read(plant):
    with serving(plant.session, every=3600) as url, visit(url) as seen:
        with seen.page.expect_response(lambda answer: answer.status == 304) as asked:
            pass
        assert asked.value.url == url and not seen.page.is_visible("#gone")

        event = {"log_id": 98, "ent_id": 1, "event_time_utc": just_now(seconds=5)}
        plant.insert("util_reas", reas_cd=98, reas_desc="Brand new", runtime=False, downtime=True)
        plant.insert("util_history", reas_cd=98, **event)
        try:
            plant.cycle(force=False, marts=True)
            expect(seen.page.locator("#card-1")).to_contain_text("Down: Brand new", timeout=20_000)
        finally:
            plant.delete("util_history", 98)
            build(plant)
