"""Head office's own names for reasons and items, and an upgrade of its project."""

import json
import shutil

import pytest
from click.testing import CliRunner

from mes_curator import cli
from mes_curator.apps.fleet.project_files import copy_fleet_project, fleet_release
from mes_curator.apps.fleet.seeds import read_rows
from mes_curator.base.errors import SetupError
from support.fleet import HOUR, HeadOffice, usual_tables, write_plant
from support.released import FORMAT_2, check_out

REASONS = """\ufeff Plant ID ,Reason,FLEET_REASON,Notes
, jam ,Blockage,for every plant
,JAM,  blockage
A,3,"Break, down",
 a ,fault,Outranked by the code
b,Fault,One thing
B,fault ,Another
c,Paper  jam,BLOCKAGE ,
c,Nobody's reason,100% unused?
Berln,Jam,Misspelt
,,,
"""
ITEMS = "item;plant_id;fleet_item\n007;a;0042\nale;;Beer\nALE;;beer\n"


def test_causes_are_ranked_across_plants_by_a_map_as_people_type_it(office, lake):
    jam, _ = usual_tables()["fct_downtime_reason"]
    write_plant(lake, "a", dim_item=[{"item_id": x, "item_desc": "Ale"} for x in ("007", "7")])
    write_plant(lake, "b")
    write_plant(lake, "c", fct_downtime_reason=[jam | {"reas_desc": "paper jam"}])
    copy_fleet_project(office.folder)
    seeds = office.folder / "seeds"
    (seeds / "reason_map.csv").write_text(REASONS, "utf-8", newline="\r\n")
    (seeds / "item_map.csv").write_text(ITEMS)

    log = office.run(lake)

    assert "reason_map_has_one_answer_for_each_reason" in log and "item_map" not in log
    assert "reason_map.csv names plants that are not in the lake: Berln." in log
    assert sorted(office.sql("select * from fleet_cause")) == [
        (1, "BLOCKAGE", True, 3, 1.5 * HOUR, 0.25),
        (1, "Break, down", True, 1, 1.5 * HOUR, 0.25),
        (1, "Fault", False, 1, 1.5 * HOUR, 0.25),
        (1, "Reason 3 at c", False, 1, 1.5 * HOUR, 0.25),
    ]
    items = "select item_id, fleet_item from fleet_mapped_item where plant_id = 'a' order by 1"
    assert office.sql(items) == [("007", "0042"), ("7", "Beer"), ("A", None)]
    page = office.page.read_text()
    assert "1. Break, down" in page and "50.0% of downtime has a reason that is not mapped" in page
    assert (seeds / "item_map.csv").read_text() == ITEMS


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (b"a,b\n1,2,3\n", "Line 2 of .* has more values"),
        (b"a,c\n", "has to name the columns a,b"),
        (b'a,b\n1,"2\n3,4\n', "not closed"),
        (b"a,b\n1,St\xf6rung\n", "save it as CSV UTF-8"),
    ],
)
def test_a_map_that_cannot_be_understood_is_refused(tmp_path, typed, message):
    (tmp_path / "map.csv").write_bytes(typed)

    with pytest.raises(SetupError, match=message):
        read_rows(tmp_path / "map.csv", ["a", "b"])


def test_a_map_that_is_not_in_utf_8_is_named(lake, tmp_path):
    office = HeadOffice(tmp_path / "office")
    copy_fleet_project(office.folder)
    with (office.folder / "seeds/reason_map.csv").open("ab") as seed:
        seed.write(b",St\xf6rung,Fault\n")
    write_plant(lake, "a")

    assert "reason_map.csv has a character in line 2" in office.run(lake, exit_code=2)


def upgrade(folder):
    result = CliRunner().invoke(cli.main, ["upgrade", str(folder), "--json"])
    assert result.exit_code == 0, result.output
    return {x["path"]: x["action"] for x in json.loads(result.stdout)["files"]}


def test_an_upgrade_of_the_first_releases_copy_keeps_its_edits(lake, tmp_path):
    office = HeadOffice(tmp_path / "office")
    old = check_out(FORMAT_2, tmp_path / "release") / "fleet"
    shutil.copytree(old, office.folder, dirs_exist_ok=True)
    edited = {"macros/oee.sql": "{# Ours. #}\n", "models/fleet_stock.sql": "where qty_left > 99\n"}
    for name, line in edited.items():
        with (office.folder / name).open("a") as file:
            file.write(line)
    write_plant(lake, "a")

    actions = upgrade(office.folder)

    assert {name for name, action in actions.items() if action == "keep"} == edited.keys()
    assert actions["models/fleet_cause.sql"] == actions["seeds/reason_map.csv"] == "add"
    for name, content in fleet_release().files.items():
        assert ((office.folder / name).read_bytes() == content) == (name not in edited)
    assert (office.folder / "macros/oee.sql.new").exists()
    (office.folder / "seeds/reason_map.csv").write_text("plant_id,reason,fleet_reason\n,Jam,Stuck")
    assert set(upgrade(office.folder).values()) == {"keep"}
    office.run(lake)
    assert office.sql("select cause from fleet_cause where is_mapped") == [("Stuck",)]
    assert office.sql("select * from fleet_stock") == []
