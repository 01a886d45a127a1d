"""What a site's own models mean for the history."""

import shutil
from contextlib import closing

import pytest

from mes_curator.core.project.location import packaged_project
from support.history import departures, sweep, versions
from support.site import Site
from support.small_project import TYPE, replace, write, write_project

pytestmark = pytest.mark.on("duckdb", "postgres")

COLUMNS = "mes_columns() }}"
EDITS = {
    "reference/uom": (COLUMNS, "mes_columns(except=['uom_id']) }}, -uom_id as uom_id"),
    "reference/item": (
        COLUMNS,
        "mes_columns(except=['item_desc']) }}, cast(null as varchar(80)) as item_desc",
    ),
    "events/item_prod": ("is_real_delete as", "1 - is_in_mes as"),
    "events/item_cons": ("is_real_delete as", "0 as"),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("plant"))
    replace(folder, "models/sources.yml", "- name: uom\n", "- name: uom\n      - name: item\n")
    for group, name, key in [("reference", "item", "item_id"), ("events", "item_cons", "row_id")]:
        shutil.copy(packaged_project() / f"models/{group}/{name}.sql", folder / "models" / group)
        write(folder, f"models/{group}/{name}.yml", TYPE.format(name=name, key=key))
    for model, edit in EDITS.items():
        replace(folder, f"models/{model}.sql", *edit)
    return folder


@pytest.fixture
def edited(site, project, copies, tmp_path_factory):
    """`site` is the same database under the packaged project."""
    if site.name not in copies:
        copies[site.name] = site.backend.with_project(project, tmp_path_factory.mktemp("profile"))
    with closing(Site(copies[site.name])) as edited:
        yield edited


def test_a_key_that_the_model_computes_is_looked_for_in_the_model(edited):
    for key in (1, 2):
        edited.insert("uom", uom_id=key)
    edited.curate("uom")
    edited.sql("delete from mes.uom where uom_id = 2")
    sweep(edited, "uom")

    assert departures(edited, "uom", "uom_id") == {-2: "missing"}


@pytest.mark.parametrize(
    ("name", "verdict", "live"), [("item_prod", "deleted", [3]), ("item_cons", "purged", [1, 2, 3])]
)
def test_what_a_model_selects_as_is_deleted_is_what_happens(edited, name, verdict, live):
    for key in (1, 2, 3):
        edited.insert(name, row_id=key)
    edited.curate(name)
    edited.delete(name, 1, "purge")
    edited.delete(name, 2)
    edited.curate(name)

    assert departures(edited, name) == {1: verdict, 2: verdict}
    assert edited.command("verify", "--repair", "-s", name).exit_code == 0
    assert edited.live(name) == live


def test_a_wrong_model_destroys_no_value(site, edited):
    for key in ("A", "B"):
        site.insert("item", item_id=key, item_desc="cola")
    site.curate("item")
    site.close()

    assert edited.curate("item") == (2, 0)
    assert versions(site, "item", "item_desc") == [("cola",)] * 2
