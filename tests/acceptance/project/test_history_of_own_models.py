"""What a site's own models mean for the history."""

import pytest

from support.history import departures, sweep, versions
from support.small_project import replace, site_of, write_project

pytestmark = pytest.mark.on("duckdb", "postgres")

UOM = "models/reference/uom.sql"


@pytest.fixture
def project(site, tmp_path):
    for key in (1, 2):
        site.insert("uom", uom_id=key, description="kilogram")
    return write_project(tmp_path / "plant")


def test_a_key_that_the_model_computes_is_looked_for_in_the_model(site, project):
    replace(
        project, UOM, "mes_columns() }}", "mes_columns(except=['uom_id']) }}, -uom_id as uom_id"
    )
    with site_of(site.backend, project) as edited:
        edited.curate("uom")
        edited.sql("delete from mes.uom where uom_id = 2")
        sweep(edited, "uom")

        assert departures(edited, "uom", "uom_id") == {-2: "missing"}


@pytest.mark.parametrize(
    ("chosen", "verdicts"),
    [("1 - is_in_mes", {1: "deleted", 2: "deleted"}), ("0", {1: "purged", 2: "purged"})],
)
def test_what_a_model_selects_as_is_deleted_is_what_happens(site, project, chosen, verdicts):
    replace(project, "models/events/item_prod.sql", "is_real_delete as", f"{chosen} as")
    for key in (1, 2, 3):
        site.insert("item_prod", row_id=key)
    with site_of(site.backend, project) as edited:
        edited.curate("item_prod")
        edited.delete("item_prod", 1, "purge")
        edited.delete("item_prod", 2)
        edited.curate("item_prod")

        assert departures(edited) == verdicts
        assert edited.command("verify", "--repair", "-s", "item_prod").exit_code == 0
        assert edited.live("item_prod") == [k for k in (1, 2, 3) if verdicts.get(k) != "deleted"]


def test_a_wrong_model_destroys_no_value(site, project):
    site.curate("uom")
    site.close()
    wrong = "mes_columns(except=['description']) }}, cast(null as varchar(40)) as description"
    replace(project, UOM, "mes_columns() }}", wrong)
    with site_of(site.backend, project) as edited:
        assert edited.curate("uom") == (2, 0)

    assert versions(site, "uom", "description") == [("kilogram",)] * 2
