"""Columns that change, and values that are hard to carry."""

import json
import re
from datetime import date, datetime
from decimal import Decimal

import pytest

from mes_curator.core.service.builds import Builder
from support.site import ago

TEXTS = ["\ufeffmark", "", None, 'a,"b"\r\nc', "\\.", "NULL", " é 漢 😀 ", "\\N"]


def remake_uom(site, columns):
    site.sql("drop table mes.uom")
    site.sql(f"create table mes.uom ({columns}, uom_id int not null, last_edit_at timestamp)")


def test_added_and_widened_columns_follow(site, lake):
    remake_uom(site, "size smallint, price decimal(6, 2)")
    site.insert("uom", uom_id=0, last_edit_at=ago(days=400))
    site.insert("uom", uom_id=1, size=1, price=Decimal("1.25"), last_edit_at=ago(days=2))
    site.insert("uom", uom_id=2, size=2, last_edit_at=ago(days=2))
    site.curate("uom")
    site.update("uom", "uom_id = 2", size=3)
    site.curate("uom")
    lake.publish()

    site.sql('alter table mes.uom add "50% of ? (a.b)" int')
    site.sql('update mes.uom set "50% of ? (a.b)" = 7')
    # The backfill is published half done. The row that has left MES stays unfilled.
    site.sql("delete from mes.uom where uom_id = 0")
    Builder(site.session).build(["uom"], {})
    lake.publish()
    assert [row["50% of ? (a.b)"] for row in lake.rows("uom", "uom_id")] == [None, None, 7]
    site.curate("uom")
    lake.publish()
    assert [row["50% of ? (a.b)"] for row in lake.rows("uom", "uom_id")] == [None, 7, 7]
    assert lake.differing() == []

    remake_uom(site, "size bigint, price decimal(12, 4)")
    site.insert("uom", uom_id=3, size=2**40, price=Decimal("12345678.0001"))
    site.curate("uom")
    lake.publish()

    for table in ("uom", "uom_versions"):
        assert (lake.types(table)["size"], lake.types(table)["price"]) == ("long", "decimal(12,4)")
    assert [row["size"] for row in lake.rows("uom", "uom_id")] == [None, 1, 3, 2**40]
    assert lake.differing() == []
    assert lake.verify() == (0, {})


@pytest.mark.on("postgres")
def test_a_column_that_is_widened_during_a_pass_does_not_become_text(site, lake):
    remake_uom(site, "size smallint")
    site.curate("uom")
    lake.publish()

    def widen(name):
        if name == "uom":
            site.sql("alter table mes.uom alter size type int")
            site.insert("uom", uom_id=1, size=2**20)
            site.curate("uom")

    assert "The next pass sends it" in lake.attempt(on_table=widen).failure
    lake.publish()

    assert [row["size"] for row in lake.rows("uom")] == [2**20]


@pytest.mark.on("postgres")
def test_a_name_that_goes_to_a_column_of_another_type(site, lake):
    remake_uom(site, "seen timestamp")
    site.insert("uom", uom_id=1, seen=datetime(2020, 1, 1))
    site.curate("uom")
    site.update("uom", "uom_id = 1", seen=datetime(2021, 1, 1))
    site.curate("uom")
    lake.publish()
    site.sql("delete from curated.uom_versions; alter table curated.uom rename seen to seen_old")
    site.sql("alter table mes.uom alter seen type int using 3; update mes.uom set seen = 4")
    site.update("uom", "uom_id = 1", seen=5)
    site.curate("uom")

    lake.publish()

    assert [(row["seen"], row["seen_old"]) for row in lake.rows("uom")] == [(5, None)]
    assert lake.rows("uom_versions", "replaced_at_utc")[-1]["seen_old"].year == 2021
    # Only the lake still has the first version, so its value is kept as text.
    first = lake.rows("uom_versions", "replaced_at_utc")[0]
    assert json.loads(first["curator_exact"]) == {"seen": "2020-01-01T00:00:00"}


def test_text_and_numbers_arrive_as_they_are(site, lake):
    remake_uom(site, "note varchar(40), plant_id int, size double precision, flag boolean")
    sizes = [0.1, 1e308, -2.3e-308, None, 1 / 3, 0, 2**53, -1]
    for key, (text, size) in enumerate(zip(TEXTS, sizes, strict=True)):
        flag = [True, False, None][key % 3]
        site.insert("uom", uom_id=key, note=text, plant_id=key, size=size, flag=flag)
    site.curate("uom")
    lake.publish()

    rows = lake.rows("uom", "uom_id")
    assert [row["note"] for row in rows] == TEXTS
    assert [row["size"] for row in rows] == sizes
    assert [row["flag"] for row in rows[:3]] == [True, False, None]
    assert (rows[5]["plant_id"], rows[5]["mes_plant_id"]) == ("leeds", 5)


@pytest.mark.on("duckdb", "postgres")
def test_what_delta_has_no_type_for_loses_nothing(site, lake):
    remake_uom(site, "bytes bytea, tod time, zoned timestamptz, ends timestamp, day date, r real")
    site.sql(
        "insert into mes.uom values "
        "(:bytes, '06:00:00.5', '2020-01-01 03:00:00.000001+02', 'infinity', '-infinity', 'NaN', "
        "1, '2020-01-01')",
        bytes=b"\x00\xff",
    )
    site.curate("uom")
    lake.publish()

    (row,) = lake.rows("uom")
    assert (row["bytes"], row["tod"]) == (b"\x00\xff", "06:00:00.5")
    assert row["zoned"] == datetime(2020, 1, 1, 1, 0, 0, 1)
    assert (row["ends"], row["day"], repr(row["r"])) == (datetime.max, date.min, "nan")
    assert lake.verify() == (0, {})


@pytest.mark.on("sqlserver")
def test_the_types_of_sql_server(site, lake):
    kinds = (
        "t tinyint, m money, g uniqueidentifier, b varbinary(4), d datetime, z datetimeoffset(3)"
    )
    remake_uom(site, kinds)
    guid = "6F9619FF-8B86-D011-B42D-00C04FC964FF"
    site.sql(
        f"insert into mes.uom values (255, 1.2345, '{guid}', 0x00ff, '2020-01-01T00:00:00.003', "
        "'2020-01-01T03:00:00.123+02:00', 1, '2020-01-01')"
    )
    site.curate("uom")
    lake.publish()

    (row,) = lake.rows("uom")
    assert (row["t"], row["m"], row["g"], row["b"]) == (255, Decimal("1.2345"), guid, b"\x00\xff")
    assert row["d"] == datetime(2020, 1, 1, 0, 0, 0, 3000)
    assert re.fullmatch(r"2020-01-01.03:00:00\.123 ?\+02:00", row["z"])
