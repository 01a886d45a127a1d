"""`curator trace`, from MES rows. Each case has lots of its own in one shared plant."""

import csv
import io
import json
import os
import random
import time
from collections import defaultdict
from types import SimpleNamespace

import pytest

from mes_curator.apps.trace import lookup, reading, records
from mes_curator.apps.trace.content import Question
from mes_curator.apps.trace.reading import read_trace
from support.plant import Plant, build, use_only
from support.shared_site import shared_site
from support.site import ago

SEEDS = range(int(os.environ.get("CURATOR_TEST_SEEDS", "1")))
FORMULAS = ("=1+1", "+A1", "@SUM(A1)", "00123", "1E5", "MAR-1", "x;=1+1", "'quoted")
# By seed, the (material, product, whether it is inferred) of each link that should count.
GRAPHS = {}


def make(plant, wo_id, item_id, lot_no, qty=10, **more):
    return plant.made(1, qty, wo_id=wo_id, item_id=item_id, lot_no=lot_no, **more)


def random_graph(plant, seed):
    """Forty lots of two items, with shared names and cycles. Gives the rows to delete and purge."""
    chance, links, leaving = random.Random(seed), set(), []
    lots = [(f"R{seed}-{n}", item) for n in range(20) for item in ("Red", "Blue")]
    for name, item in lots:
        make(plant, None, item, name)
    for number in range(22):
        wo_id, products = f"R{seed}-{number}", set()
        for lot in chance.sample(lots, chance.randint(1, 2)):
            make(plant, wo_id, lot[1], lot[0])
            plant.used(wo_id, "Water", None, 1, lot[0])
            products.add(lot)
        for lot in chance.sample(lots, chance.randint(1, 3)):
            into = chance.choice([None, *2 * sorted(name for name, _ in products)])
            row_id = plant.used(wo_id, lot[1], lot[0], 1, into)
            context = chance.choice([None] * 5 + ["MES Client purge", "MES Client"])
            leaving += [(row_id, context)] if context else []
            if context != "MES Client":
                links |= {(lot, x, into is None) for x in products if into in (None, x[0])}
    GRAPHS[seed] = links
    return leaving


@shared_site
def plant(site):
    site.only_marts = [*records.COLUMNS, "fct_lot_genealogy"]
    use_only(site, "ent", "uom", "item", "item_prod", "item_cons", "item_inv")
    plant = Plant(site)
    leaving = [row for seed in SEEDS for row in random_graph(plant, seed)]

    plant.add("uom", uom_id=1, abbreviation="kg")
    plant.add("item", item_id="Dough", item_desc="Plain dough", uom_id=1)
    for ent_id, name in {1: "Silo", 2: "Cold store"}.items():
        plant.add("ent", ent_id=ent_id, ent_name=name)
    plant.used("Mix", "Flour", "F1", 4, into="D1")
    plant.used("Mix", "Water", None, 2, into="D1")
    make(plant, "Mix", "Dough", "D1", 6)
    make(plant, "Mix", "Dough", "D1", 0.5, good_prod=False)
    make(plant, "Mix", "Dough", "D1", 6, oper_id="20")
    plant.used("Bake", "Dough", "D1", 3, into=None)
    make(plant, "Bake", "Loaf", "B1")
    plant.used("Proof", "Dough", "D1", 1, into=None)
    stock = [(1, "Dough", "D1", 0.1), (1, "Dough", "D1", 0.2), (2, "Dough", "D1", 2)]
    for row_id, row in enumerate([*stock, (2, "Tin", "D1", 50), (2, "Dough", "D1", 70)]):
        plant.add(
            "item_inv",
            row_id=row_id,
            **dict(zip(("ent_id", "item_id", "lot_no", "qty_left"), row, strict=True)),
        )

    # The first operation consumes, and only the last reports a lot.
    plant.used("Two steps", "Steel", "S1", 1, into="A1")
    plant.used("Two steps", "Oil", "O1", 1, into=None)
    make(plant, "Two steps", "Axle", "A1", oper_id="20")
    make(plant, "Another", "Bolt", "A1")
    plant.used("Named", "Steel", "S2", 1, into="A2")
    for lot_no in ("A2", "A3"):
        make(plant, "Named", "Axle", lot_no, oper_id="20")
    # Nothing has reported C1, and it is used all the same.
    plant.used("Unreported", "Axle", "A1", 1, into="C1")
    plant.used("Last", "Cart", "C1", 1, into="T1")

    # MES has no row for what the first operation hands to the second, and one name is mistyped.
    plant.used("Handed on", "Clay", "K1", 1, into=None)
    plant.used("Handed on", "Straw", "K0", 1, into="K2")
    make(plant, "Handed on", "Green brick", "K2")
    make(plant, "Handed on", "Brick", "K3", oper_id="20")
    plant.used("Mistyped", "Sand", "Z1", 1, into="Z-2")
    make(plant, "Mistyped", "Glass", "Z2")

    plant.used("Curdle", "Milk", "MILK-1", 9, into="cheese ")
    make(plant, "Curdle", "Cheese", "CHEESE")
    make(plant, "Curdle", "Whey", "WHEY", byproduct=True)
    plant.used("Dry", "Whey", "WHEY", 9, into="POWDER")
    # The first operation reports only a by-product, and the second one too.
    plant.used("Saw", "Log", "G1", 1, into=None)
    plant.used("Saw", "Glue", "G2", 1, into="Plank")
    make(plant, "Saw", "Bark", "Bark", byproduct=True)
    make(plant, "Saw", "Plank", "Plank", oper_id="20")
    make(plant, "Saw", "Dust", "Dust", oper_id="20", byproduct=True)

    for name in FORMULAS:
        plant.used("Odd", "Ink", "Ñ 1", 1, into=name)
    plant.used("Spelt", "Ore", "O2", 1, into="Bar")
    plant.used("Spelt otherwise", "Metal", "BAR ", 1, into="Nail")
    site.cycle()
    for row_id, context in leaving:
        site.delete("item_cons", row_id, context)
    site.delete("item_inv", 4)
    build(site)


@pytest.fixture(autouse=True)
def kept_plan(plant, monkeypatch):
    """A real `curator trace` recalls its plan too. To ask dbt for it would be most of its time."""
    plan = plant.session.plan
    monkeypatch.setattr(plant.dbt, "plan", lambda _with_state: plan)


def plain_search(links, start):
    depths = dict.fromkeys(start, 0)
    for lot in (queue := list(start)):
        for far in links[lot] - depths.keys():
            depths[far] = depths[lot] + 1
            queue.append(far)
    return depths


@pytest.mark.every_database
@pytest.mark.parametrize("seed", SEEDS)
def test_a_trace_equals_a_plain_search(plant, seed, monkeypatch):
    monkeypatch.setitem(lookup.NAMES_A_QUERY, plant.session.engine.name, 3)
    chance, deepest = random.Random(seed), 0
    for is_back in (False, True):
        links, named = defaultdict(set), defaultdict(set)
        for *ends, is_inferred in GRAPHS[seed]:
            near, far = reversed(ends) if is_back else ends
            links[near].add(far)
            named[near] |= set() if is_inferred else {far}
        for lot in chance.sample(sorted(links), 8):
            trace = read_trace(plant.session, Question(lot[0], is_back, lot[1]))

            found = {(x.lot_no, x.item_id): x for x in trace.lots}
            assert len(found) == len(trace.lots) and trace.cautions == []
            assert {key: x.depth for key, x in found.items()} == plain_search(links, [lot])
            certain = {key for key, x in found.items() if not x.is_inferred}
            assert certain == set(plain_search(named, [lot]))
            for key, x in found.items():
                via = (x.via_lot_no, x.via_item_id)
                assert key == lot or (key in links[via] and found[via].depth == x.depth - 1)
            deepest = max(deepest, trace.lots[-1].depth)
    assert deepest > 2


@pytest.mark.parametrize("seed", SEEDS)
def test_its_links_are_those_of_the_genealogy_mart(plant, seed):
    assert GRAPHS[seed] == {
        (
            (row["consumed_lot_no"], row["consumed_item_id"]),
            (row["produced_lot_no"], row["produced_item_id"]),
            bool(row["is_inferred"]),
        )
        for row in plant.rows("curated_marts.fct_lot_genealogy")
        if row["wo_id"].startswith(f"R{seed}-") and row["consumed_lot_no"]
    }


def trace(site, *arguments, exit_code=0):
    result = site.command("trace", "--json", *arguments)
    assert result.exit_code == exit_code, result.output
    return json.loads(result.stdout)


def lots(site, *arguments):
    found = json.loads(site.command("trace", "--json", *arguments).stdout)["lots"]
    return [(lot["depth"], lot["lot_no"], lot["item_id"], lot["is_inferred"]) for lot in found]


def test_a_lot_has_its_item_order_output_and_stock(plant):
    answer = trace(plant, "F1", exit_code=1)

    assert [lot["lot_no"] for lot in answer["lots"]] == ["F1", "D1", "B1"]
    assert not answer["is_complete"] and answer["cautions"][0].endswith("Read the notes on D1.")
    assert "item_transfer is disabled" in answer["remarks"][0]
    assert answer["lots"][1] == answer["lots"][1] | {
        "depth": 1,
        "lot_no": "D1",
        "item_id": "Dough",
        "item_desc": "Plain dough",
        "unit": "kg",
        "wo_ids": ["Mix"],
        "qty_made": 6.5,
        "qty_rejected": 0.5,
        "qty_on_hand": 2.3,
        "qty_used": 4,
        "qty_reworked": 0.3,
        "qty_unaccounted": 0,
        "on_hand": [
            {"ent_id": 2, "location": "Cold store", "qty": 2},
            {"ent_id": 1, "location": "Silo", "qty": 0.3},
        ],
        "is_inferred": False,
        "via_lot_no": "F1",
        "via_item_id": "Flour",
        "notes": ["Work order Proof used it, and has reported no output yet."],
    }


def test_the_text_marks_what_is_inferred_and_what_has_no_lot(plant):
    text = " ".join(plant.command("trace", " b1 ", "--back").stdout.split())

    assert text.startswith("2 other lots went into B1, in 2 levels.")
    assert (
        "1 D1 Dough Mix 6.5 kg 2.3 kg 2 kg in stock at Cold store; 0.3 kg in stock at Silo; "
        "3.7 kg used in other lots; 0.3 kg rejected, then used in other lots; 0.2 kg rejected "
        "B1 inferred"
    ) in text
    assert "D1: Water went into it with no lot." in text and "CAUTION" not in text


def test_two_items_that_share_a_name_are_both_shown_until_one_is_chosen(plant):
    loaf = (1, "B1", "Loaf", True)
    assert lots(plant, "D1") == [(0, "D1", "Dough", False), (0, "D1", "Tin", False), loaf]
    assert lots(plant, "D1", "--item", " tin") == [(0, "D1", "Tin", False)]


def test_it_goes_on_where_the_job_itself_reported_no_such_lot(plant):
    assert lots(plant, "S2")[1:] == [(1, "A2", "Axle", False)]
    onwards = [(1, "A1", "Axle"), (2, "C1", "Cart"), (3, "T1", None)]
    assert lots(plant, "S1")[1:] == [(*lot, False) for lot in onwards]
    assert lots(plant, "O1")[1:] == [(*lot, True) for lot in onwards]
    assert lots(plant, "T1", "--back")[2:] == [
        (2, "A1", "Axle", False),
        (3, "O1", "Oil", True),
        (3, "S1", "Steel", False),
    ]


@pytest.mark.parametrize(
    ("arguments", "note"),
    [
        (["K1"], "Handed on also reported K3"),
        (["K0"], "Handed on also reported K3"),
        (["K3", "--back"], "Handed on also used K0, K1"),
        (["S2"], "Named also reported A3"),
        (["A3", "--back"], "Named also used S2"),
        (["Z1"], "Mistyped also reported Z2"),
        (["Z2", "--back"], "Mistyped also used Z1"),
    ],
)
def test_a_lot_that_mes_may_have_failed_to_link_is_named(plant, arguments, note):
    answer = trace(plant, *arguments, "--strict", exit_code=1)

    assert answer["lots"][0]["notes"] == [f"Work order {note}, with no link to it."]
    assert not answer["is_complete"]


def test_a_byproduct_is_made_of_its_jobs_inputs(plant):
    def names(*arguments):
        return [lot[1] for lot in lots(plant, *arguments)]

    assert names("MILK-1") == ["MILK-1", "CHEESE", "WHEY", "POWDER"]
    assert names("POWDER", "--back") == ["POWDER", "WHEY", "MILK-1"]
    assert names("G1") == ["G1", "Bark", "Dust", "Plank"]
    assert "also reported Dust" in trace(plant, "G2", exit_code=1)["lots"][0]["notes"][0]
    assert sorted(
        (row["produced_item_id"], row["produced_lot_no"], row["is_inferred"], row["qty_cons"])
        for row in plant.rows("curated_marts.fct_lot_genealogy")
        if row["wo_id"] == "Curdle"
    ) == [("Cheese", "CHEESE", 0, 9), ("Whey", "WHEY", 0, 9)]


def test_two_spellings_are_one_lot(plant):
    assert [lot[1] for lot in lots(plant, "O2")] == ["O2", "Bar", "Nail"]


def test_it_waits_for_marts_that_are_a_moment_behind(plant, monkeypatch):
    row = "where staging_type_id = 'item_cons'"
    before = plant.value(f"select last_written_at_utc from curated.staging_write_status {row}")
    update = f"update curated.staging_write_status set last_written_at_utc = :at {row}"
    plant.sql(update, at=ago(days=-1))
    clock = SimpleNamespace(monotonic=time.monotonic, sleep=lambda _: plant.sql(update, at=before))
    monkeypatch.setattr(reading, "time", clock)

    assert trace(plant, "S1")["is_complete"]


def test_the_csvs_cells_stay_text(plant):
    written = plant.command("trace", "Ñ 1", "--csv").stdout_bytes

    assert written.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(written.decode("utf-8-sig"))))
    kept = {f"'{name}" for name in FORMULAS} - {"'x;=1+1"} | {"x;'=1+1", "Ñ 1"}
    assert {row["lot_no"] for row in rows} == kept
    assert (rows[1]["depth"], rows[1]["qty_on_hand"], rows[1]["caution"]) == ("1", "0.0", "")
    assert rows[1]["current_through_utc"] > str(ago(hours=1))


@pytest.mark.parametrize(
    ("arguments", "exit_code", "message"),
    [
        (["F%"], 1, "No lot 'F%' was made, used or is in stock."),
        (["x' or '1'='1"], 1, "No lot"),
        (["D1", "--item", "Loaf"], 1, "The items that do: 'Dough', 'Tin'."),
        ([" "], 2, "text of 1 to 254 characters"),
        (["caf\udce9"], 2, "text of 1 to 254 characters"),
        (["F1", "--json", "--csv"], 2, "either --json or --csv"),
    ],
)
def test_what_cannot_be_traced_is_refused(plant, arguments, exit_code, message):
    result = plant.command("trace", *arguments)

    assert (result.exit_code, result.stdout) == (exit_code, "") and message in result.stderr


def test_a_list_that_is_cut_says_so_in_every_form(plant):
    assert trace(plant, "S1", "--max-lots", "4", "--strict")["is_complete"]
    answer = trace(plant, "F1", "--max-lots", "2", exit_code=1)
    assert (answer["is_complete"], answer["is_cut"], len(answer["lots"])) == (False, True, 2)
    for form in ([], ["--csv"]):
        result = plant.command("trace", "F1", "--max-lots", "2", *form)
        assert result.exit_code == 1 and "this list is not whole" in result.stdout


@pytest.mark.parametrize(
    ("table", "column", "value", "cause"),
    [
        ("write_status", "last_mes_polled_at_utc", ago(days=3), "MES was last read 3 d ago."),
        ("write_status", "last_mes_polled_at_utc", ago(days=-1), "ahead of the clock: item_cons."),
        ("write_status", "last_mes_polled_at_utc", None, "Not wholly loaded yet: item_cons."),
        ("write_status", "last_written_at_utc", ago(days=-1), "have yet to read the newest rows"),
        ("type_result", "status", "failed", "failed to read from MES: item_cons."),
        ("type_config", "is_enabled", False, "Disabled in staging_type_config: item_cons."),
    ],
    ids=["late", "ahead", "not loaded", "unread by the marts", "failing", "disabled"],
)
def test_a_copy_that_is_behind_says_so(plant, table, column, value, cause, monkeypatch):
    monkeypatch.setattr(reading, "MOST_WAIT_SECONDS", 0)
    table, row = f"curated.staging_{table}", "where staging_type_id = 'item_cons'"
    before = plant.value(f"select {column} from {table} {row}")
    plant.sql(f"update {table} set {column} = :value {row}", value=value)
    try:
        answer = trace(plant, "S1", "--strict", exit_code=1)
        text, unknown = (plant.command("trace", lot) for lot in ("S1", "F9"))
    finally:
        plant.sql(f"update {table} set {column} = :value {row}", value=before)

    assert not answer["is_complete"] and cause in answer["cautions"][0]
    assert text.exit_code == 1 and "at least 3 other lots" in text.stdout and cause in text.stdout
    assert unknown.exit_code == 1 and cause in unknown.stderr
