"""What a site's own models mean for the history."""

import pytest

from support.history import query, sweep, versions
from support.small_project import replace, site_of, write, write_project

pytestmark = pytest.mark.on("duckdb", "postgres")

UOM = "models/reference/uom.sql"
LIVE = "select uom_id from {{ live('uom') }} as found order by 1"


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

        assert query(edited, LIVE) == [(-1,)]


def test_note_missing_false_keeps_every_row_in_live(site, project):
    write(project, UOM, "{{ config(meta={'note_missing': false}) }}" + (project / UOM).read_text())
    with site_of(site.backend, project) as edited:
        edited.curate("uom")
        edited.sql("delete from mes.uom where uom_id = 2")
        sweep(edited, "uom")

        assert query(edited, LIVE) == [(1,), (2,)]


def test_a_wrong_model_destroys_no_value(site, project):
    site.curate("uom")
    site.close()
    wrong = "mes_columns(except=['description']) }}, cast(null as varchar(40)) as description"
    replace(project, UOM, "mes_columns() }}", wrong)
    with site_of(site.backend, project) as edited:
        assert edited.curate("uom") == (2, 0)

    assert versions(site, "uom", "description") == [("kilogram",)] * 2
