"""A trace's page, in Chromium."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from support.board import get, serving
from support.browser import visit
from support.plant import Plant, at, build, just_now, use_only
from support.shared_site import shared_site
from support.site import ago

pytestmark = pytest.mark.on("postgres")
LINES = """element => {
    const text = new Range();
    text.selectNodeContents(element);
    return text.getClientRects().length;
}"""


@shared_site
def dairy(site):
    use_only(site, "ent", "shift_history", "item_prod", "item_cons", "item_transfer")
    plant = Plant(site)
    plant.line(1)
    for start in (at(0), just_now(hours=2)):
        plant.shift(1, start, shift_start_local=start + timedelta(hours=3))
    plant.used("W1", "Milk", "ПАРТИЯ-7", 5, into="C1")
    plant.made(1, 40, wo_id="W1", item_id="Cheese", lot_no="C1")
    sent = {"item_id": "Cheese", "lot_no": "C1", "from_ent_id": 1, "qty_txd": 30}
    plant.add("item_transfer", trans_id=1, transfer_time_utc=at(1), **sent)
    plant.used("W2", "Milk", "L00000004", 5, into="C2")
    plant.made(1, 40, wo_id="W2", item_id="Cheese", lot_no="C2")
    plant.add("ent", ent_id=2, ent_name="The cold store behind the main building " * 2)
    plant.add("item_transfer", trans_id=2, **sent | {"lot_no": "C2", "to_ent_id": 2})
    build(site)


def test_a_recall_on_a_desk_and_on_a_phone(dairy):
    with serving(dairy.session, every=60) as url, visit("about:blank") as seen:
        page = seen.page
        seen.go_to(url)
        for width in (1280, 390):
            page.set_viewport_size({"width": width, "height": 900})
            page.goto(f"{url}trace?lot=партия-8&direction=back")
            expect(page.get_by_role("alert")).to_contain_text("No lot 'партия-8'")
            expect(page.get_by_label("Lot")).to_have_value("партия-8")
            expect(page.get_by_label("Direction")).to_have_value("back")

            page.get_by_label("Direction").select_option("forward")
            page.get_by_label("Lot").fill("партия-7")
            page.keyboard.press("Enter")
            expect(page.locator("#lots")).to_contain_text(
                "30 sent out from Line 1 on 3 Mar 2025 10:00"
            )
            expect(page.locator("header")).not_to_contain_text("UTC")
            expect(page.locator("#totals [data-label='Sent out']")).to_have_text("30")
            expect(page.locator("#totals [data-label=Unaccounted]")).to_have_text("10")
            assert page.evaluate("document.documentElement.scrollWidth") == width
            with page.expect_download() as saved:
                page.get_by_role("link", name="CSV").click()
            assert saved.value.suggested_filename == "trace-партия-7.csv"

        page.set_viewport_size({"width": 1000, "height": 900})
        page.goto(f"{url}trace?lot=L00000004")
        via = page.locator("[data-label=Via]").get_by_text("L00000004")
        assert via.evaluate(LINES) == 1
        assert page.locator("#totals").bounding_box()["y"] < via.bounding_box()["y"]

        dairy.set_marks("item_cons", last_mes_polled_at_utc=ago(minutes=6))
        assert "MES was last read 6 min ago." in get(f"{url}trace?lot=C1").text
