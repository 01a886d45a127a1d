"""A key, or the name of a column, changes its letter case."""

import json

import pytest

from support.site import ago


def repair(site):
    run = site.command("verify", "--repair", "--select", "wo", "--json")
    return run.exit_code, json.loads(run.stdout)["types"][0]


@pytest.mark.on("duckdb", "postgres")
def test_a_respelled_key_reaches_the_copy_and_the_lake(site, lake):
    if site.name == "postgres":
        site.sql("create extension if not exists citext")
    text = "citext" if site.name == "postgres" else "varchar collate nocase"
    site.sql("drop table mes.wo")
    site.sql(f"create table mes.wo (wo_id {text} not null, note int, last_edit_at timestamp)")
    for key in ("l7", "m8"):
        site.insert("wo", wo_id=key, last_edit_at=ago(days=3))
    site.curate("wo")
    lake.publish()

    site.update("wo", "wo_id = 'l7'", wo_id="L7")
    assert site.curate("wo") == (1, 0)
    site.sql("update mes.wo set wo_id = 'M8' where wo_id = 'm8'")
    assert [repair(site)[1]["status"] for _ in range(2)] == ["repaired", "ok"]

    assert site.sql("select wo_id from curated.wo order by 1") == [("L7",), ("M8",)]
    assert site.sql("select wo_id from curated.wo_versions order by 1") == [("l7",), ("m8",)]
    lake.publish()
    assert lake.differing() == []


@pytest.mark.on("postgres")
def test_a_repair_that_leaves_a_row_unequal_fails_and_mends_the_others(site):
    for key in ("a", "b"):
        site.insert("wo", wo_id=key, last_edit_at=ago(days=3))
    site.curate("wo")
    site.sql("update mes.wo set item_id = 'new'")
    site.sql(
        "create function curated.keep() returns trigger language plpgsql as "
        "'begin return old; end'; create trigger keep before update on curated.wo "
        "for each row when (old.wo_id = 'a') execute function curated.keep()"
    )

    code, found = repair(site)

    assert (code, found["status"]) == (1, "failed")
    assert "1 row still differs from MES. Keys: a." in found["error"]
    assert site.sql("select item_id from curated.wo order by wo_id") == [(None,), ("new",)]


@pytest.mark.on("duckdb", "postgres")
def test_columns_that_are_renamed_in_letter_case_keep_their_curated_names(site):
    for key in (1, 2):
        site.insert("item_prod", row_id=key, lot_no="old")
    site.curate("item_prod")
    site.curate("item_prod")
    site.sql("create table mes.renamed as select * from mes.item_prod")
    site.sql("drop table mes.item_prod")
    site.sql("alter table mes.renamed rename to item_prod")
    site.sql('alter table mes.item_prod rename lot_no to "Lot_No"')
    site.sql('alter table mes.item_prod rename row_id to "Row_Id"')
    site.sql("""update mes.item_prod set "Lot_No" = 'new' where "Row_Id" = 1""")
    site.sql('delete from mes.item_prod where "Row_Id" = 2')
    site.log_delete("item_prod", 2)

    assert site.curate("item_prod") == (1, 1)
    site.sql("alter table curated.item_prod_versions rename lot_no to lot")
    site.sql('alter table curated.item_prod_versions rename lot to "LOT_NO"')
    site.sql("""update mes.item_prod set "Lot_No" = 'newer'""")
    site.last_ran("item_prod", hours=2)
    assert site.curate("item_prod") == (1, 0)

    assert site.sql("select lot_no from curated.item_prod order by row_id") == [
        ("newer",),
        ("old",),
    ]
    assert site.command("verify", "--select", "item_prod").exit_code == 0
    assert site.command("verify", "--repair", "--select", "item_prod").exit_code == 0


@pytest.mark.on("postgres")
def test_a_model_may_spell_a_column_by_itself(site, monkeypatch):
    site.insert("uom", uom_id=1, description="old")
    site.curate("uom")
    site.sql('alter table mes.uom rename description to "Description"')
    site.sql("""update mes.uom set "Description" = 'new'""")
    model = site.dbt.manifest.nodes["model.mes_curator.uom"]
    monkeypatch.setattr(model, "raw_code", model.raw_code.replace("{{ mes_columns() }}", "*"))

    assert site.curate("uom") == (1, 0)
    assert site.value("select description from curated.uom") == "new"
    assert site.command("verify", "--select", "uom").exit_code == 0
