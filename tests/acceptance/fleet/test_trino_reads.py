"""Trino reads the publisher's own files, statistics and checkpoints as the copy has them."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest

from mes_curator.apps.lake.location import Lake
from mes_curator.apps.lake.plant import TABLE, read_plant
from mes_curator.apps.publish.merge import MOST_SMALL_FILES
from mes_curator.apps.publish.publisher import Publisher

pytestmark = [pytest.mark.trino, pytest.mark.on("postgres")]

COLUMNS = "size smallint, price decimal(6, 2), whole decimal(9), name text, day date, at timestamp"


def values(number):
    row = {"uom_id": number, "size": number, "price": Decimal(number) / 4, "whole": number}
    row |= {"name": f"Größe {number:02}", "day": date(2025, 3, number)}
    return row | {"at": datetime(2025, 3, 4, 5, number, 7, 123456)}


def zoned(row):
    """Trino gives a timestamp to the nearest millisecond."""
    times = {name: value for name, value in row.items() if isinstance(value, datetime)}
    rounded = {n: t + timedelta(microseconds=500) for n, t in times.items()}
    return row | {
        n: t.replace(tzinfo=UTC, microsecond=t.microsecond // 1000 * 1000)
        for n, t in rounded.items()
    }


def test_after_edits_compaction_and_new_columns(site, trino_server, tmp_path):
    lake, sql = Lake.at(str(tmp_path)), trino_server.sql
    site.configure(plant_id="leeds")
    site.sql("drop table mes.uom")
    site.sql(f"create table mes.uom ({COLUMNS}, uom_id int not null, last_edit_at timestamp)")

    def publish():
        site.curate("uom")
        assert Publisher(site.session, lake).publish().failure is None

    def check():
        for table in ("uom", "uom_versions"):
            rows = [{"plant_id": "leeds"} | row for row in site.rows(f"curated.{table}", "uom_id")]
            assert (
                sql(f"select * from reads.{table} order by uom_id") == list(map(zoned, rows)) != []
            )
        # A filter skips files by their statistics.
        for name, value in values(MOST_SMALL_FILES + 3).items():
            kind = {"at": "timestamp", "day": "date", "name": "varchar"}.get(name, "decimal")
            value = f"{value:%F %T}.123 UTC" if name == "at" else value
            found = sql(f"""select uom_id from reads.uom where "{name}" = {kind} '{value}'""")
            assert found == [{"uom_id": MOST_SMALL_FILES + 3}], name
        assert sql(f"select * from reads.{TABLE}") == [zoned(vars(read_plant(lake, "leeds")))]

    for number in range(1, MOST_SMALL_FILES + 6):
        site.insert("uom", **values(number))
        publish()
    site.update("uom", "uom_id = 2", size=None)
    publish()
    sql("create schema reads")
    for table in ("uom", "uom_versions", TABLE):
        location = lake.table_uri("leeds", table)
        sql(f"call system.register_table('reads', '{table}', '{location}')")
    for table in ("uom", TABLE):
        assert list(Path(lake.uri, "leeds", table).glob("_delta_log/*.checkpoint.parquet"))
    assert len(lake.open("leeds", "uom").file_uris()) < MOST_SMALL_FILES
    check()

    site.sql("alter table mes.uom add colour text")
    site.update("uom", "uom_id = 3", colour="red")
    publish()
    check()

    site.sql("alter table mes.uom alter size type bigint, alter price type decimal(12, 4)")
    site.update("uom", "uom_id = 4", size=2**40, price=Decimal("12345678.0001"))
    publish()
    check()
