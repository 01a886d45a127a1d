"""A recall in a random plant, against a model that keeps its own books."""

import os
import random
from collections import Counter, defaultdict

import pytest

from mes_curator.apps.trace import records
from mes_curator.apps.trace.content import Question
from mes_curator.apps.trace.reading import read_trace
from support.plant import Plant, at, build, use_only
from support.shared_site import shared_site

SEEDS = range(int(os.environ.get("CURATOR_TEST_SEEDS", "1")))
LINE, STORE, RELEASED, HELD = 1, 2, 1, 2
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
