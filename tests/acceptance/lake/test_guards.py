"""Whose a plant_id is, and `--verify`."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from mes_curator.apps.publish import publisher
from support.lake import Published
from support.plant import use_only

pytestmark = pytest.mark.on("postgres")


@pytest.fixture
def loaded(site, lake):
    for key in (1, 2, 3):
        site.insert("item_prod", row_id=key, qty_prod=key)
    site.curate("item_prod")
    return lake


def refusal(lake, *arguments):
    before = lake.files()
    result = lake.command(*arguments)
    assert (result.exit_code, lake.files()) == (2, before)
    return result.stderr


def test_a_plant_id_has_to_be_a_plain_name(site, loaded):
    for typed, words in {
        None: "is not set",
        " ": "is not set",
        **dict.fromkeys([False, 0o10, 1.5], "Put it in quotes"),
        **dict.fromkeys(["../up", "a b", "a/b", "_a", "Köln", "a" * 64], "a plain name"),
    }.items():
        site.configure(plant_id=typed)
        assert words in refusal(loaded)
    assert site.curate("item_prod") == (0, 0)

    site.configure(plant_id=" 007\r")
    assert loaded.command().exit_code == 0
    assert [each.name for each in Path(loaded.uri).iterdir()] == ["007"]


def test_a_copy_has_one_name_in_every_lake(site, loaded, tmp_path):
    loaded.publish()
    other = Published(site, tmp_path / "other")
    site.configure(plant_id="york")

    assert "This copy publishes as leeds" in refusal(loaded)
    assert "This copy publishes as leeds" in refusal(other)

    site.configure(plant_id="leeds")
    other.publish()
    assert other.differing() == []


def test_another_copy_is_refused_until_it_takes_over(site, loaded):
    loaded.publish()
    site.close()
    site.backend.reset()
    site.insert("item_prod", row_id=3, qty_prod=30)
    site.curate("item_prod")

    assert "Another copy has published as leeds" in refusal(loaded)
    assert "Another copy has published as leeds" in refusal(loaded, "--verify")
    site.configure(plant_id="Leeds")
    assert "only in letter case" in refusal(loaded)
    site.configure(plant_id="leeds")
    shutil.move(loaded.place("_curator"), loaded.uri + " aside")
    assert "Another copy has published as leeds" in refusal(loaded)
    shutil.move(loaded.uri + " aside", loaded.place("_curator"))
    assert site.rows("curated.staging_lake_copy") == []

    assert loaded.command("--take-over").exit_code == 0
    assert [row["qty_prod"] for row in loaded.rows("item_prod", "row_id")] == [1, 2, 30]
    assert loaded.command().exit_code == 0


def test_an_empty_copy_and_an_empty_lake_do_not_pass(site, lake):
    published, verified = lake.command(), lake.command("--verify")

    assert (published.exit_code, verified.exit_code, lake.files()) == (1, 1, {})
    assert "has no curated table" in published.stderr
    assert "Nothing has been published" in verified.stderr


def test_verify_finds_each_kind_of_difference_and_writes_nothing(site, loaded):
    loaded.publish()
    place = loaded.place("item_prod")
    assert loaded.verify() == (0, {})

    site.update("item_prod", "row_id = 1", qty_prod=10)
    site.curate("item_prod")
    behind = {"item_prod": {"pending": 2}, "item_prod_versions": {"pending": 1}}
    assert (loaded.verify(), loaded.verify("--allow-pending")) == ((1, behind), (0, behind))
    loaded.publish()

    DeltaTable(place).update(new_values={"qty_prod": 2.0000001}, predicate="row_id = 2")
    doubled = [row for row in loaded.rows("item_prod") if row["row_id"] == 3]
    schema = pa.schema(DeltaTable(place).schema().to_arrow())
    write_deltalake(place, pa.Table.from_pylist(doubled, schema), mode="append")
    DeltaTable(place).delete("row_id = 1")
    shutil.rmtree(loaded.place("item_prod_versions"))
    before = loaded.files(), site.rows("curated.staging_lake_status")

    assert loaded.verify("--allow-pending") == (
        1,
        {
            "item_prod": {"only_in_copy": 2, "only_in_lake": 2, "sample": ["1", "2", "3"]},
            "item_prod_versions": {"error": "The lake does not have it."},
        },
    )
    assert "The first keys: 1, 2, 3." in loaded.command("--verify").stdout
    assert (loaded.files(), site.rows("curated.staging_lake_status")) == before

    assert loaded.command("--repair").exit_code == 0
    assert loaded.differing() == []

    for damage in (lambda file: file.write_bytes(b"not Parquet"), Path.unlink):
        damage(Path(DeltaTable(place).file_uris()[0].replace("%20", " ")))
        code, found = loaded.verify()
        assert code == 1 and "is damaged or missing" in found["item_prod"]["error"]
        assert loaded.command("--repair").exit_code == 0
        assert loaded.differing() == []


def test_a_table_that_another_program_has_changed_past_reading_is_left_alone(site, loaded):
    loaded.publish()
    vectors = {"delta.enableDeletionVectors": "true"}
    DeltaTable(loaded.place("item_prod")).alter.set_table_properties(vectors)

    result = loaded.command()

    assert result.exit_code == 1 and "deletion vectors" in result.stderr


def test_tables_that_left_the_lake_come_back_within_an_hour_but_not_at_once(loaded, monkeypatch):
    tables, seconds, returned = ("item_prod_versions", "item_prod_departures"), 0, []
    monkeypatch.setattr(publisher, "time", SimpleNamespace(monotonic=lambda: seconds))
    use_only(loaded.site, "item_prod")
    loaded.site.cycle()
    assert loaded.attempt().current_through_utc
    for name in tables:
        shutil.rmtree(loaded.place(name))

    while (seconds := seconds + 300) <= 3600:
        returned.append(len(loaded.publish().keys() & tables))

    assert (sum(returned), max(returned)) == (2, 1)
