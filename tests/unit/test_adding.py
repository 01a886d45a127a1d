"""What `curator add` decides, and the text that it writes. No project is parsed here."""

import re
from dataclasses import replace

import jinja2
import pytest
import yaml
from click.testing import CliRunner

from mes_curator import cli
from mes_curator.base.errors import SetupError
from mes_curator.core.project.location import packaged_project
from mes_curator.ops.adding.catalog import Catalog, Column, Table, UniqueIndex
from mes_curator.ops.adding.choices import Overrides
from mes_curator.ops.adding.files import new_files
from mes_curator.ops.adding.inventory import Inventory, Node, Place, Source
from mes_curator.ops.adding.lookup import find_table
from mes_curator.ops.adding.plan import Additions
from mes_curator.ops.adding.texts import model_text, yaml_text

ID, CODE, LINE = Column("id", "int"), Column("Code", "text"), Column("line", "int")
NULLABLE, VERSION = Column("note", "text", is_nullable=True), Column("mod_id", "rowversion")
CATALOG = Catalog(
    "MES",
    "dbo",
    (),
    Place("MES", "dbo", "own_log"),
    longest_name=52,
    is_case_sensitive=False,
    renamed_columns=frozenset({"is_deleted"}),
    departure_columns=frozenset({"departure"}),
)


def time(name):
    return Column(name, "timestamp", is_time=True)


def table(name="labor", *columns, key=ID, **facts):
    indexes = (UniqueIndex("pk", (key,), is_primary=True),) if key else ()
    return Table(name, (key or ID, *columns), **{"indexes": indexes, "rows": 0} | facts)


def source(name, identifier=None, block="mes", **facts):
    return Source(block, name, Place("MES", "dbo", identifier or name), **facts)


def node(name, *sources, **facts):
    return Node(name, Place("copy", "curated", name), bool(sources), sources=sources, **facts)


UOM = source("uom", expressions={"schema": "{{ var('s') }}"})
PROJECT = Inventory((node("uom", UOM), node("dim_shift"), node("lot_versions")), (UOM,))


def planned(*tables, typed=(), project=PROJECT, catalog=CATALOG, **given):
    additions = Additions(replace(catalog, tables=tables), project, ["schema"])
    additions.plan(additions.select(typed), Overrides(**given))
    return additions


def new_type(one, **given):
    (new,) = planned(one, typed=[one.name], **given).types
    return new


@pytest.mark.parametrize(
    ("indexes", "key"),
    [
        ([UniqueIndex("a", (CODE,)), UniqueIndex("pk", (ID, LINE), True)], (ID, LINE)),
        ([UniqueIndex("a", (ID, LINE)), UniqueIndex("b", (CODE,))], (CODE,)),
        ([UniqueIndex("a", (ID, NULLABLE)), UniqueIndex("b", (VERSION,))], ()),
    ],
)
def test_the_key_is_the_primary_one_or_else_the_shortest_that_names_a_row_for_good(indexes, key):
    assert new_type(table(indexes=tuple(indexes))).key.value == key


@pytest.mark.parametrize(
    "name",
    ["LAST_EDIT_AT", "last_edit_time", "ModifiedDate", "Updated At", "last_modified", "edited_utc"],
)
def test_a_name_that_means_the_last_edit_is_the_change_column(name):
    new = new_type(table("labor", time("created_at"), time(name)))

    assert new.change_column.value.name == name and new.has_watermark


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ([time("created_at"), time("event_time"), time("credit_date"), VERSION], "no date column"),
        ([time("shift_change_time")], "shift_change_time may be it"),
        ([time("last_edit_at_local")], "last_edit_at_local may be it"),
        ([time("modified_at"), time("updated_at")], "modified_at or updated_at may be it"),
        ([Column("last_edit_at", "rowversion")], "of the type rowversion"),
    ],
)
def test_in_doubt_the_whole_table_is_compared(columns, said):
    new = new_type(table("labor", *columns))

    assert new.change_column.value is None and said in new.change_column.reason


def test_last_edit_at_comes_first_and_the_var_before_it():
    labor = table("labor", time("updated_at"), time("last_edit_at"), time("stamp"))
    catalog = replace(CATALOG, change_columns={"labor": "STAMP"})

    assert new_type(labor).change_column.value.name == "last_edit_at"
    assert new_type(labor, catalog=catalog).change_column.value.name == "stamp"
    refused = planned(labor, catalog=catalog, no_change_column=True).refused
    assert "would override the option" in refused["labor"]


@pytest.mark.parametrize(
    ("columns", "rows", "expected"),
    [
        ([time("last_edit_at"), time("created_at")], 10_000, ("reference", 0)),
        ([time("last_edit_at"), time("started")], 0, ("events", 0)),
        ([time("last_edit_at")], 10_001, ("events", 0)),
        ([], 10_000, ("reference", 5)),
        ([], 10_001, ("events", 15)),
        ([], 10_000_001, ("events", 1440)),
        ([], None, ("events", 60)),
    ],
)
def test_the_folder_and_the_frequency_follow_the_size(columns, rows, expected):
    new = new_type(table("labor", *columns, rows=rows))

    assert (new.folder.value, new.frequency.value) == expected


def test_each_option_overrides_its_choice_in_any_letter_case():
    labor = table("labor", CODE, LINE, time("Seen"), time("last_edit_at"), time("began"))
    given = {"key": ("code, [LINE]",), "change_column": "seen", "event_column": "Began"}

    new = new_type(labor, name="Work", frequency=7, folder="reference", **given)

    assert new.key.value == (CODE, LINE) and "MES does not enforce it" in new.key.reason
    model = yaml.safe_load(yaml_text(new, PROJECT, CATALOG))["models"][0]
    assert model["name"] == "work" and model["config"]["unique_key"] == ["Code", "line"]
    assert model["config"]["meta"] == {
        "is_reference_type": True,
        "curate_frequency": 7,
        "change_column": "Seen",
        "delete_source": "compare",
        "event_column": "began",
    }


@pytest.mark.parametrize(
    ("one", "given", "said"),
    [
        (table(), {"key": ("nope",)}, "--key: labor has no column 'nope'. Its columns: id."),
        (table(), {"change_column": "id"}, "id of labor is of the type int"),
        (table(), {"event_column": ""}, "--event-column: labor has no column ''"),
        (table(), {"name": "UOM"}, "uom is the name of another type"),
        (table(), {"name": "../x"}, "a name is made of the letters"),
        (table('a"b'), {}, "has a double quote"),
        (table("labor", Column("ID", "int")), {}, "id and ID differ only in letter case"),
        (table(key=Column("Is_Deleted", "int")), {}, "one of the curator's own names"),
        (table(key=Column("departure", "int")), {}, "one of the curator's own names"),
        (
            table("labor", Column("is_deleted", "int"), Column("mes_is_deleted", "int")),
            {},
            "would both be mes_is_deleted",
        ),
    ],
)
def test_what_cannot_be_curated_is_refused_with_its_cause(one, given, said):
    additions = planned(one, **given)

    assert additions.types == [] and said in additions.refused[one.name]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Order Line", "order_line"),
        ("Größe (m³)", "grosse_m3"),
        ("品目", "table_d6d536"),
        ("2020", "mes_2020"),
        ("Order", "mes_order"),
        ("aux", "mes_aux"),
        ("events", "mes_events"),
        ("dim_shift", "mes_dim_shift"),
        ("uom_departures", "mes_uom_departures"),
        ("lot", "mes_lot"),
    ],
)
def test_an_odd_or_taken_name_gives_way(name, expected):
    assert new_type(table(name)).name == expected


def test_new_types_keep_out_of_each_others_way():
    long = "x" * 60
    tables = [table(name) for name in ("A", "a", "a_versions", "A!", long + "1", long + "2")]

    additions = planned(*tables, catalog=replace(CATALOG, is_case_sensitive=True))

    names = {new.table.name: new.name for new in additions.types}
    assert (names["a"], names["a_versions"]) == ("a", "mes_a_versions")
    assert len(set(names.values())) == len(tables) and max(map(len, names.values())) == 52


@pytest.mark.parametrize(
    "typed", ["order line", "[Order Line]", 'DBO."order line"', "mes.[dbo].[Order Line]"]
)
def test_a_table_is_found_as_people_type_it(typed):
    catalog = replace(CATALOG, tables=(table("Order Line"), table("a.b")))

    assert find_table(catalog, typed).name == "Order Line"
    assert find_table(catalog, "a.b").name == "a.b"


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("order_line", "Did you mean 'Order Line'"),
        ("other.Order Line", "is not in MES.dbo"),
        ("AB", "could be Ab or aB"),
        ("", "has no table ''"),
    ],
)
def test_a_table_that_is_not_found_gets_a_reason(typed, said):
    catalog = replace(CATALOG, tables=(table("Order Line"), table("Ab"), table("aB")))

    with pytest.raises(SetupError, match=said):
        find_table(catalog, typed)


def test_all_passes_over_what_is_curated_and_what_is_not_a_table_of_its_own():
    old, joined = source("old", "LEGACY"), source("lots", "lot_list", block="plant")
    types = (node("uom", UOM, joined), node("renamed", old, is_enabled=False))
    tables = [table(name) for name in ("uom", "legacy", "lot_list", "own_log", 'a"b')]
    tables += [table("part", parent="whole"), table("seen", is_view=True)]

    additions = planned(*tables, project=Inventory(types, (UOM, old, joined)))

    assert additions.passed_over == {
        "already curated": ["uom"],
        "already read by the type renamed, which is disabled": ["legacy"],
        "the delete log": ["own_log"],
        "a partition of whole": ["part"],
        "a view, which is added only by name": ["seen"],
    }
    assert list(additions.refused) == ['a"b']
    (new,) = additions.types
    assert "source('plant', 'lots')" in model_text(new, PROJECT)
    assert "sources" not in yaml.safe_load(yaml_text(new, PROJECT, CATALOG))


def test_a_source_entry_whose_name_is_taken_gets_another():
    project = Inventory(sources=(source("labor", "other_table"),))

    assert new_type(table(), project=project).source == ("mes", "labor_2")


def test_the_plain_kind_is_written_as_the_projects_own_models_are():
    new = new_type(table("labor", time("last_edit_at")))
    ours = (packaged_project() / "models/events/item_prod.sql").read_text("utf-8")

    def words(sql):
        return re.sub("--.*", "", sql).split()

    assert words(model_text(new, PROJECT)) == words(
        ours.replace("item_prod", "labor").replace("row_id", "id")
    )
    written = yaml.safe_load(yaml_text(new, PROJECT, CATALOG))
    assert "change_column" not in written["models"][0]["config"]["meta"]
    assert written["sources"][0]["schema"] == "{{ var('s') }}"


@pytest.mark.parametrize(
    "odd", ["{{ 1 }}", "{{{% raw %}{#", "a: 'b' #c", "null", "1e3", "- [x], y", "a\\b\u2028\nc"]
)
def test_names_and_comments_stay_text(odd):
    column = Column(odd, "int", comment=odd)
    new = new_type(table(odd, key=column, comment=odd))

    written = yaml.safe_load(yaml_text(new, PROJECT, CATALOG))

    model, entry = written["models"][0], written["sources"][0]["tables"][0]
    names = [model["config"]["unique_key"][0], model["columns"][0]["name"]]
    names.append(entry.get("identifier", odd))
    prose = [model["description"].split("\n\n")[0], model["columns"][0]["description"]]
    assert {jinja2.Template(text).render() for text in names} == {odd}
    assert {jinja2.Template(text).render() for text in prose} == {" ".join(odd.split())}


def test_a_file_that_is_there_is_kept_and_nothing_else_is_left(tmp_path):
    (mine := tmp_path / "mine.sql").write_text("mine")

    with (
        pytest.raises(SetupError, match=r"Cannot write .*mine\.sql"),
        new_files({tmp_path / "events" / "a.sql": "new", mine: "new"}),
    ):
        pass

    assert list(tmp_path.iterdir()) == [mine] and mine.read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("", "Give the tables to add, or --all"),
        ("a --all", "Give the tables to add, or --all"),
        ("a --key id --no-key", "--key or --no-key"),
        ("a --change-column at --no-change-column", "--change-column or --no-change-column"),
        ("a b --name c", "--name is for one table"),
        ("--all --key id", "are for tables that you name"),
        ("a --frequency -1", "not in the range"),
        ("a", "Run `curator init DIR`"),
    ],
)
def test_wrong_usage_is_refused_before_anything_is_read(arguments, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    result = CliRunner().invoke(cli.main, ["add", *arguments.split()])

    assert result.exit_code == 2 and said in result.output
