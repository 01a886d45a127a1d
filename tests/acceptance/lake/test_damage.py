"""No reader takes a value from a file that still opens, but is not as it was written."""

import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable

from support.fleet import HeadOffice, write_plant
from support.lake import PLANT, lose_the_copy

pytestmark = pytest.mark.on("postgres")


@pytest.fixture
def loaded(site, lake):
    for key in (1, 2):
        site.insert("item_prod", row_id=key, lot_no=f"LOT-{key}-A")
    site.curate("item_prod")
    lake.publish()
    return lake


def rot(lake, table, was, now):
    (path,) = DeltaTable(lake.place(table)).get_add_actions().column("path").to_pylist()
    file = Path(lake.place(table), path)
    before = pq.read_table(file)
    file.write_bytes(file.read_bytes().replace(was, now))
    assert not pq.read_table(file).equals(before)
    return file


def test_the_publisher_does_not_carry_the_value_into_a_new_file(site, loaded):
    file = rot(loaded, "item_prod", b"LOT-1", b"LOT-9")
    site.update("item_prod", "row_id = 2", qty_prod=5)
    site.curate("item_prod")

    refused = loaded.command()

    assert refused.exit_code == 1 and f"{file.name} is damaged" in refused.stderr
    assert loaded.command("--repair").exit_code == 0
    assert loaded.differing() == []


def test_a_restore_does_not_bring_it_back(loaded):
    file = rot(loaded, "item_prod", b"LOT-1", b"LOT-9")
    lose_the_copy(loaded.site)

    refused = loaded.restore()

    assert refused.exit_code == 1 and f"{file.name} is damaged" in refused.stderr


def test_nor_does_it_take_a_plants_state_from_such_a_file(loaded):
    rot(loaded, "_curator", b"postgres", b"postgrez")
    lose_the_copy(loaded.site)

    refused = loaded.restore()

    assert refused.exit_code == 1 and "_curator is damaged" in refused.stderr


def test_a_whole_copy_publishes_its_state_anew_as_the_error_says(loaded):
    rot(loaded, "_curator", b"postgres", b"postgrez")

    refused = loaded.command()

    assert refused.exit_code == 1 and "move that folder away" in refused.stderr
    shutil.rmtree(loaded.place("_curator"))
    assert loaded.command().exit_code == 0 and loaded.verify() == (0, {})


def test_head_office_leaves_the_plant_out(loaded, tmp_path):
    office, lake = HeadOffice(tmp_path / "office"), Path(loaded.uri)
    write_plant(lake, "other")
    file = rot(loaded, "_curator", b"postgres", b"postgrez")

    log = office.run(lake, exit_code=1)

    assert f"The plant {PLANT} cannot be read. In _curator: its file {file.name} is damaged" in log
