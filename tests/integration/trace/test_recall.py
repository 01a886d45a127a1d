"""A recall in a random plant, against a model that keeps its own books."""

import csv
import io
import os
import random
import threading
from collections import Counter, defaultdict
from itertools import pairwise

import pytest
import sqlalchemy as sa

from mes_curator.apps.trace import formats, records
from mes_curator.apps.trace.content import Question
from mes_curator.apps.trace.reading import read_trace
from support.plant import Plant, at, build, use_only
from support.shared_site import shared_site

SEEDS = range(int(os.environ.get("CURATOR_TEST_SEEDS", "1")))
LINE, STORE, DEPOT, RELEASED, HELD = 1, 2, 3, 1, 2
PADDED = ("Pad\t", "\tPad", "Pad\r\n", "\xa0Pad \xa0")
# Each has a character that separates the names in a packed row.
SEPARATED = ("A|B", "A~B", "|~|||")
# By seed, the links from material to product, and each lot's quantities.
MODELS = {}


def random_plant(plant, seed):
    chance, links, books, left = random.Random(seed), set(), defaultdict(Counter), Counter()
    row_ids = iter(range(seed * 1000, (seed + 1) * 1000))

    def spelt(name):
        return (
            chance.choice(["", " "])
            + chance.choice([name, name.upper(), name.title()])
            + chance.choice(["", " "])
        )

    def book(lot, name, qty, sign):
        books[lot][name] += qty
        left[lot] += sign * qty

    def move(lot, qty, source, to):
        ends = {"from_ent_id": source, "to_ent_id": to, "transfer_time_utc": at(1)}
        plant.add("item_transfer", trans_id=next(row_ids), **names(lot), qty_txd=qty, **ends)

    def names(lot):
        return {"lot_no": spelt(lot), "item_id": spelt("stuff")}

    # The first two differ only beyond ASCII.
    for lot in (f"сыр-{seed}", f"мёд-{seed}", f"milk-{seed}"):
        move(lot, 500, None, STORE)
        book(lot, "qty_received", 500, 1)
    for number in range(14):
        wo_id, is_running, earlier = f"w{seed}-{number}", number == 13, sorted(left)
        # Rework makes more of an earlier lot, which can close a cycle.
        main = (
            chance.choice([x for x in earlier if x.startswith("lot")])
            if number % 5 == 4
            else f"lot{seed}-{number}"
        )
        products = [main, *[f"whey{seed}-{number}"] * (number % 3 == 0)]
        for material in chance.sample(earlier, 2):
            qty, into = chance.randint(1, 9), chance.choice([None, spelt(main), spelt(main)])
            plant.used(spelt(wo_id), spelt("stuff"), spelt(material), qty, into)
            book(material, "qty_used", qty, -1)
            links |= {(material, product) for product in products}
        for lot in products:
            plant.made(LINE, 200, wo_id=spelt(wo_id), **names(lot), byproduct=lot != main)
            book(lot, "qty_made", 200, 1)
        plant.made(LINE, 3, wo_id=spelt(wo_id), **names(main), good_prod=False)
        book(main, "qty_made", 3, 1)
        book(main, "qty_rejected", 3, -1)
        if is_running:
            plant.run(LINE, spelt(wo_id), at(0), None, position=seed)
            book(main, "qty_in_production", 200, -1)
    for lot in [lot for lot in sorted(left) if left[lot]]:
        move(lot, 50, LINE, STORE)
        for _ in range(chance.randint(0, 2)):
            move(lot, 20, STORE, None)
            book(lot, "qty_shipped", 20, -1)
        books[lot]["qty_on_hold"] = held = chance.choice([0, 10])
        books[lot]["qty_unaccounted"] = lost = chance.choice([0, 0, 1])
        books[lot]["qty_on_hand"] = left[lot] - lost
        for status, qty in {HELD: held, RELEASED: left[lot] - lost - held}.items():
            plant.add(
                "item_inv",
                row_id=next(row_ids),
                ent_id=STORE,
                **names(lot),
                status_cd=status,
                qty_left=qty,
            )
    MODELS[seed] = links, books


def awkward_records(plant):
    row_ids = iter(range(-1, -100, -1))

    def job(material, lot, qty=100, of="Bulk", item="Can"):
        plant.used(f"For {lot}", of, material, qty, lot)
        plant.made(LINE, qty, wo_id=f"For {lot}", item_id=item, lot_no=lot)

    def move(lot, qty, source=STORE, to=None, hour=1, item="Can"):
        row = {"from_ent_id": source, "to_ent_id": to, "transfer_time_utc": at(hour)}
        plant.add(
            "item_transfer", trans_id=next(row_ids), item_id=item, lot_no=lot, qty_txd=qty, **row
        )

    plant.add("ent", ent_id=DEPOT, ent_name="Depot")
    plant.add("item_inv", row_id=-1, item_id="Salt", lot_no="Salt-1", qty_left=1)

    job("Sugar", "Syrup", item="Cola")
    job("Syrup", "Renamed", of="Lemon")
    move("Syrup", 5, item="Export")
    move("Syrup", 100, None, STORE, item="Maple")
    job("Syrup", "Apart", of="Maple")
    # A lot keeps the name of its material, of which MES has no receipt.
    job("Kept", "Kept")

    job("Roll", "First")
    plant.made(LINE, 100, wo_id="For First", item_id="Can", lot_no="Second")

    job("Padding", "Pad", item="Bulk")
    for number, name in enumerate(PADDED):
        job(name, f"Padded {number}", of="Bulk\t")

    for material, lot in pairwise(("Unbroken", *SEPARATED)):
        job(material, lot, item="Bulk")

    job("Tin", "Undone")
    job("Undone", "Unmade", 30, of="Can")
    plant.used("For Unmade", "Can", "Undone", -30, "Unmade")
    job("Unmade", "Partly", 30, of="Can")
    plant.used("For Partly", "Can", "Unmade", -10, "Partly")

    job(None, "Salted", of="Salt")
    job(None, "Watered", of="Water")

    for lot in ("Away", "Over", "Back"):
        job("Counted", lot)
    move("Away", 100, LINE, STORE)
    move("Away", 100, STORE, DEPOT, hour=2)
    move("Over", 150)
    move("Back", 100)
    move("Back", 30, None, STORE, hour=2)
    move("Back", 30, hour=3)

    job("Twice", "Flawed", 80)
    plant.made(LINE, 20, wo_id="For Flawed", item_id="Can", lot_no="Flawed", good_prod=False)
    job("Flawed", "Mended", 20, of="Can")
    job("Mended", "Repacked", 15, of="Can")
    for lot, qty in {"Flawed": 80, "Mended": 5, "Repacked": 15}.items():
        move(lot, qty)


@shared_site
def plant(site):
    types = "ent item_state item_prod item_cons item_inv item_transfer job_history"
    use_only(site, *types.split(), marts=list(records.COLUMNS))
    plant = Plant(site)
    plant.line(LINE)
    plant.add("item_state", item_status_cd=HELD, item_status_desc="QA Hold")
    plant.add("item_state", item_status_cd=RELEASED, item_status_desc="Household")
    for seed in SEEDS:
        random_plant(plant, seed)
    awkward_records(plant)
    build(site)


@pytest.mark.every_database
@pytest.mark.parametrize("seed", SEEDS)
def test_a_recall_has_the_models_lots_and_quantities(plant, seed):
    links, books = MODELS[seed]
    columns = {name for book in books.values() for name in book}
    for lot in [f"сыр-{seed}", *random.Random(seed).sample(sorted(books), 9)]:
        for is_back in (False, True):
            steps = {(b, a) for a, b in links} if is_back else links
            expected = {lot}
            while more := {far for near, far in steps if near in expected} - expected:
                expected |= more

            trace = read_trace(plant.session, Question(lot.upper(), is_back))

            assert trace.cautions == trace.remarks == []
            assert sorted(x.lot_no.lower() for x in trace.lots) == sorted(expected)
            for x in trace.lots:
                book = books[x.lot_no.lower()]
                assert Counter({name: getattr(x, name) or 0 for name in columns}) == book
                assert [on.location for on in x.in_production] == ["Line 1"] * bool(
                    book["qty_in_production"]
                )
                assert all((s.ent_id, s.shipped_at_utc) == (STORE, at(1)) for s in x.shipments)
            sent = sum(books[x]["qty_shipped"] for x in expected if books[x]["qty_made"])
            assert sum(total.qty_shipped for total in trace.finished_goods) == sent


def traced(plant, lot_no, is_back=False):
    return read_trace(plant.session, Question(lot_no, is_back))


def test_a_lot_is_followed_under_another_item_that_never_made_or_received_it(plant):
    def lots(*question):
        return [(x.lot_no, x.item_id, x.is_inferred) for x in traced(plant, *question).lots[1:]]

    assert lots("Sugar") == [
        ("Syrup", "Cola", False),
        ("Syrup", "Export", True),
        ("Syrup", "Lemon", True),
        ("Renamed", "Can", True),
    ]
    assert ("Sugar", "Bulk", True) in lots("Renamed", True)
    assert lots("Apart", True) == [("Syrup", "Maple", False)]
    assert len(read_trace(plant.session, Question("Kept", item_id="Can")).lots) == 1


def test_a_lot_that_no_row_of_its_job_names_is_a_gap(plant):
    forward, back = traced(plant, "Roll"), traced(plant, "Second", True)

    assert forward.cautions and "also reported Second" in forward.lots[0].notes[0]
    assert back.cautions and "also used Roll" in back.lots[0].notes[0]
    assert not traced(plant, "First", True).cautions


@pytest.mark.every_database
def test_tabs_line_ends_and_hard_spaces_around_a_name_do_not_count(plant):
    padded = [f"Padded {number}" for number in range(len(PADDED))]

    assert [x.lot_no for x in traced(plant, "Padding").lots] == ["Padding", "Pad", *padded]
    for name in padded:
        assert [x.lot_no for x in traced(plant, name, True).lots] == [name, "Pad", "Padding"]


@pytest.mark.every_database
def test_an_input_with_no_lot_is_a_gap_if_its_item_has_lots(plant):
    salted, watered = traced(plant, "Salted", True), traced(plant, "Watered", True)

    assert salted.cautions and salted.lots[0].notes == ["Salt went into it with no lot."]
    assert not watered.cautions and watered.lots[0].notes == ["Water went into it with no lot."]


@pytest.mark.every_database
def test_a_name_may_have_any_character(plant):
    chain = ["Unbroken", *SEPARATED]

    assert [x.lot_no for x in traced(plant, chain[0]).lots] == chain
    assert [x.lot_no for x in traced(plant, chain[-1], True).lots] == chain[::-1]


def test_a_query_that_fails_in_its_thread_fails_the_trace_and_leaves_nothing_open(plant):
    engine = plant.session.engine
    before = set(threading.enumerate()), engine.pool.checkedout()

    def fail(_connection, _cursor, statement, parameters, *_):
        if "string_agg" in statement and "a~b" in str(parameters).lower():
            raise TimeoutError

    sa.event.listen(engine, "before_cursor_execute", fail)
    try:
        with pytest.raises(TimeoutError):
            traced(plant, "Unbroken")
    finally:
        sa.event.remove(engine, "before_cursor_execute", fail)
    assert set(threading.enumerate()) <= before[0] and engine.pool.checkedout() == before[1]


def test_a_lot_whose_use_was_wholly_reversed_is_finished_and_stays_linked(plant):
    lots = [(x.lot_no, x.qty_used, x.is_finished_good) for x in traced(plant, "Tin").lots[1:]]

    assert lots == [("Undone", 0, True), ("Unmade", 20, False), ("Partly", 0, True)]


def test_missing_and_returned_goods_are_told(plant):
    trace = traced(plant, "Counted")
    (total,), text = trace.finished_goods, formats.as_text(trace)

    assert (total.qty_unaccounted, total.qty_received, total.qty_shipped) == (100, 30, 280)
    assert "100 unaccounted for (last transfer: 100 to Depot on 3 Mar 2025 08:00" in text
    assert "30 returned" in text and "50 more than was made" in text
    assert text.index("finished goods") < text.index("depth")
    assert '"transferred_at_utc": "2025-03-03T08:00:00"' in formats.as_json(trace)


def test_reworked_and_repacked_goods_count_once(plant):
    trace = traced(plant, "Twice")
    (total,) = trace.finished_goods

    assert [x.qty_unaccounted for x in trace.lots[1:]] == [0, 0, 0]
    assert (total.qty_made, total.qty_shipped) == (100, 100)
    assert (total.qty_rejected, total.qty_used, total.qty_unaccounted) == (0, 0, 0)


def test_the_csvs_own_times_and_sentences_need_no_apostrophe(plant):
    written = formats.as_csv(traced(plant, "Counted")).decode("utf-8-sig")

    assert "'" not in written
    assert "returned: 30" in list(csv.DictReader(io.StringIO(written)))[2]["whereabouts"]
