"""MES's tables differ by site, and change."""

from decimal import Decimal

import pytest

from support.site import ago

pytestmark = pytest.mark.every_database


def rebuild_uom(site, columns):
    """Each database has its own way to alter a column, and all can make the table again."""
    site.sql("drop table mes.uom")
    site.sql(f"create table mes.uom (uom_id int not null, {columns})")


def test_mes_gains_a_column_in_a_cycle_with_deletes(site):
    for key in (1, 2, 3):
        site.insert("item_prod", row_id=key, last_edit_at=ago(days=2))
    site.curate("item_prod")
    site.curate("item_prod")
    site.sql('alter table mes.item_prod add "Spare %s 1" varchar(10)')
    site.sql("update mes.item_prod set \"Spare %s 1\" = 'x'")
    site.update("item_prod", "row_id = 1")
    site.delete("item_prod", 2)
    spare = 'select "Spare %s 1" from curated.item_prod order by row_id'

    assert site.curate("item_prod") == (1, 1)
    assert site.sql(spare) == [("x",), (None,), ("x",)]


def test_the_sweep_finds_a_new_column_whose_row_keeps_its_stamp(site):
    site.insert("uom", uom_id=1)
    site.curate("uom")
    site.curate("uom")
    site.sql("alter table mes.uom add factor int")
    site.sql("update mes.uom set factor = 7")
    site.set_marks("uom", last_swept_at_utc=ago(hours=2))

    assert site.curate("uom") == (1, 0)
    assert site.value("select factor from curated.uom") == 7


def test_mes_drops_a_column(site):
    site.insert("uom", uom_id=1, description="old", abbreviation="kg")
    site.curate("uom")
    site.curate("uom")
    rebuild_uom(site, "description varchar(40), last_edit_at timestamp not null")
    site.insert("uom", uom_id=1, description="new")
    site.insert("uom", uom_id=2, description="two")

    assert site.curate("uom") == (2, 0)
    rows = site.sql("select description, abbreviation from curated.uom order by uom_id")
    assert rows == [("new", None), ("two", None)]
    assert site.sql("select abbreviation from curated.uom_versions") == [("kg",)]


@pytest.mark.on("postgres")
def test_a_column_that_the_database_computes_in_the_copy_is_left_to_it(site):
    site.insert("uom", uom_id=1, description="old")
    site.curate("uom")
    site.sql(
        "alter table curated.uom add size int generated always as (length(description)) stored"
    )
    site.update("uom", "uom_id = 1", description="longer")

    assert site.curate("uom") == (1, 0) and site.value("select size from curated.uom") == 6


def test_mes_widens_columns(site):
    columns = "a varchar({}), b {}, c numeric({}), d {}, last_edit_at timestamp not null"
    rebuild_uom(site, columns.format(2, "int", "5, 1", "int"))
    old = {"a": "ab", "b": 1, "c": Decimal("1.5"), "d": 1}
    site.insert("uom", uom_id=1, **old)
    site.curate("uom")
    rebuild_uom(site, columns.format(500, "bigint", "12, 4", "double precision"))
    new = {"a": "x" * 500, "b": 2**40, "c": Decimal("1234567.1234"), "d": 0.1}
    site.insert("uom", uom_id=2, **new)

    assert site.curate("uom") == (1, 0)
    assert site.sql("select a, b, c, d from curated.uom order by uom_id") == [
        tuple(old.values()),
        tuple(new.values()),
    ]
    with pytest.raises(Exception, match=r"(?i)duplicate"):
        site.sql("insert into curated.uom (uom_id) values (1)")


def test_a_type_that_could_round_a_value_fails_and_a_narrower_one_does_not(site):
    rebuild_uom(site, "a numeric(10, 4), last_edit_at timestamp not null")
    site.insert("uom", uom_id=1, a=Decimal("1.2345"))
    site.curate("uom")
    rebuild_uom(site, "a numeric(12, 1), last_edit_at timestamp not null")
    site.insert("uom", uom_id=2, a=Decimal("12345678901.5"))
    assert "The column a" in site.failure("uom")

    rebuild_uom(site, "a numeric(5, 1), last_edit_at timestamp not null")
    site.insert("uom", uom_id=2, a=Decimal("2.5"))
    site.curate("uom")

    assert site.sql("select a from curated.uom order by 1") == [
        (Decimal("1.2345"),),
        (Decimal("2.5"),),
    ]


def test_another_change_column(site):
    rebuild_uom(site, "edit_time timestamp not null")
    assert "change_columns" in site.failure("uom")

    site.configure(change_columns={"UOM": "Edit_Time"})
    site.curate("uom")
    site.sql("insert into mes.uom values (1, :new), (2, :old)", new=ago(), old=ago(hours=1))

    assert site.curate("uom") == (1, 0)


def test_a_row_with_no_stamp_is_never_missed(site):
    rebuild_uom(site, "a int, last_edit_at timestamp")
    site.curate("uom")
    site.insert("uom", uom_id=1, a=1, last_edit_at=None)
    assert site.curate("uom") == (1, 0)
    site.sql("update mes.uom set a = 2")

    assert site.curate("uom") == (1, 0)


def test_a_mes_column_with_one_of_the_curators_names(site):
    site.sql("alter table mes.item_prod add is_deleted int")
    site.insert("item_prod", row_id=1, is_deleted=5)
    site.curate("item_prod")

    assert site.sql("select mes_is_deleted, is_deleted from curated.item_prod") == [(5, False)]


def test_nulls_dangling_references_and_cycles_are_curated_as_they_are(site):
    site.insert("ent", ent_id=1, parent_ent_id=1)
    site.insert("item_prod", row_id=1, ent_id=404, item_id="nowhere")

    results = site.cycle("ent", "item_prod")["types"]

    assert [(each["status"], each["upserted"]) for each in results] == [("curated", 1)] * 2


@pytest.mark.parametrize("is_first_load", [True, False])
def test_a_repeated_key_fails_the_type_and_writes_nothing(site, is_first_load):
    rebuild_uom(site, "a int, last_edit_at timestamp not null")
    if not is_first_load:
        site.curate("uom")
    for value in (1, 2):
        site.insert("uom", uom_id=1, a=value)

    assert "unique_key" in site.failure("uom")
    assert "uom" not in site.tables() if is_first_load else site.rows("curated.uom") == []
