"""Older rows follow a new column or an edited model, with nobody running `verify`."""

import json

import pytest

from support.history import delete
from support.site import ago
from support.small_project import replace, site_of, write_project

MODEL = "models/events/item_prod.sql"
COLUMNS = """mes_columns(except=['seq_no', 'shift_id']) }},
    2 * item_prod.qty_prod as twice, coalesce(seq_no, 0) as of_left_out,
    10 * shift_id as shift_id, shift_id + 1 as of_changed, coalesce(extra, 0) as of_new,
    {{ var('factor', 3) }} * qty_prod as scaled"""


def column(site, name):
    return [value for (value,) in site.sql(f"select {name} from curated.item_prod order by row_id")]


@pytest.mark.every_database
def test_new_columns_are_filled_with_no_version_and_edits_of_the_model_follow(site, tmp_path):
    folder = write_project(tmp_path)
    replace(
        folder, MODEL, "mes_columns() }}", COLUMNS.split("\n")[0] + " 10 * shift_id as shift_id"
    )
    for key in range(1, 6):
        row = {"qty_prod": key, "seq_no": key, "shift_id": key, "last_edit_at": ago(days=400)}
        site.insert("item_prod", row_id=key, **row)
    with site_of(site.backend, folder, load_batch_rows=2) as first:
        first.curate("item_prod")
        delete(site, [1, 2], "Purge")
        first.curate("item_prod")
    stamps = column(site, "curated_at_utc")

    site.sql("alter table mes.item_prod add extra int")
    site.sql("update mes.item_prod set extra = 7")
    replace(folder, MODEL, COLUMNS.split("\n")[0] + " 10 * shift_id as shift_id", COLUMNS)
    with site_of(site.backend, folder, load_batch_rows=2) as edited:
        assert "being backfilled" in edited.cycle("item_prod")["types"][0]["warnings"][0]

        assert column(site, "twice") == [2, 4, 6, 8, 10]
        # The copy does not have what these need of the purged rows, and nothing is guessed.
        assert column(site, "extra") == column(site, "of_new") == [None, None, 7, 7, 7]
        assert column(site, "of_left_out") == [None, None, 3, 4, 5]
        assert column(site, "of_changed") == [None, None, 4, 5, 6]
        assert column(site, "curated_at_utc") == stamps
        assert site.rows("curated.item_prod_versions") == []
        assert edited.cycle("item_prod")["audits"] == []

        edited.configure(factor=4)
        edited.cycle("item_prod")
        assert column(site, "scaled") == [3, 6, 12, 16, 20]
        assert len(site.rows("curated.item_prod_versions")) == 3

    replace(folder, MODEL, "2 * item_prod.qty_prod as twice, ", "")
    with site_of(site.backend, folder) as edited:
        site.update("item_prod", "row_id = 5", qty_prod=1)
        edited.cycle("item_prod")

        assert column(site, "scaled") == [3, 6, 9, 12, 3]
        assert column(site, "twice") == [2, 4, 6, 8, None]


def test_no_kind_of_build_takes_an_unchanged_model_for_a_new_one(site):
    site.sql("drop table mes.uom")
    site.sql("create table mes.uom (uom_id int not null, last_edit_at timestamp)")
    site.insert("item_prod", row_id=1)
    signatures = "select model_signature from curated.staging_write_status order by staging_type_id"
    site.cycle("uom", "item_prod")
    first = site.sql(signatures)
    site.insert("uom", uom_id=1, last_edit_at=None)
    site.delete("item_prod", 1)

    for build in (
        lambda: site.cycle("uom", "item_prod"),
        lambda: site.plain_dbt("run", "--select", "uom", "item_prod"),
        lambda: site.command("verify", "--repair", "-s", "uom,item_prod"),
    ):
        build()
        assert site.sql(signatures) == first and any(each for (each,) in first)


def test_a_model_that_compiles_differently_each_time_does_not_backfill_for_ever(site, tmp_path):
    folder = write_project(tmp_path)
    stamped = "mes_columns() }}, '{{ invocation_id }} {{ run_started_at }}' as loaded_by"
    replace(folder, MODEL, "mes_columns() }}", stamped)
    replace(
        folder,
        "models/reference/uom.sql",
        "mes_columns() }}",
        "mes_columns() }} /* {{ range(99999) | random }} */",
    )
    site.insert("item_prod", row_id=1, last_edit_at=ago(days=9))
    with site_of(site.backend, folder) as edited:
        edited.cycle()
        site.insert("item_prod", row_id=2)
        site.insert("uom", uom_id=1)

        run = edited.command("run", "--once", "--force", "--json")

        assert [each["type"] for each in json.loads(run.stdout)["audits"]] == ["uom"]
        assert site.rows("curated.item_prod_versions") == []
        assert edited.plain_dbt("run", "--select", "uom").success
