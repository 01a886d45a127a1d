"""What other programs and a restore rely on: the protocol, exact values and the verdicts."""

import json
import shutil
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import CommitProperties, DeltaTable, Transaction, write_deltalake

from mes_curator.apps.lake.exact import exact_texts, origin
from mes_curator.apps.lake.location import Lake
from mes_curator.apps.publish import stages
from mes_curator.apps.publish.lake_table import LakeTable
from support.lake import PLANT
from support.site import ago

pytestmark = pytest.mark.on("duckdb", "postgres")

TIMES = ["2020-01-01 06:00:00.5", "20260-01-01 06:00:00", "20261-01-01", "infinity", "-infinity"]
ODD = {
    "postgres": {
        "numeric": ["1.5", "0.1234567890123456789012345", "1" * 45, "NaN", "0.00000001"],
        "numeric(6,1)": ["NaN", "-100"],
        "date": ["2020-01-01", "0044-03-15 BC", "infinity", "20260-01-01"],
    },
    "duckdb": {
        "hugeint": ["1", str(2**127 - 1)],
        "timestamp_ns": ["2020-01-01 00:00:00.1234567", "2020-01-01 00:00:00.123456"],
    },
}
EVERYWHERE = {
    "timestamp": TIMES,
    "timestamptz": ["2020-01-01 03:00:00+02", "20260-01-01 00:00:00+00"],
    "double precision": ["0.1", "NaN", "-Infinity", "1e-300"],
    "real": ["0.1"],
    "boolean": ["true", "false"],
    "bytea": ["ab", ""],
}


def database_values(rows, schema):
    """The columns of one of a table's files, in the database's order. `schema` is the table's.

    Bytes stay bytes. Any other value is a text that the database casts to exactly what it had.
    """
    values = {}
    for field in schema:
        if (column := origin(field)) is None:
            continue
        if field.name not in rows.column_names:
            is_bytes = pa.types.is_binary(field.type)
            values[column] = pa.nulls(len(rows), field.type if is_bytes else pa.string())
        elif pa.types.is_binary(field.type):
            values[column] = rows[field.name].combine_chunks()
        else:
            values[column] = exact_texts(rows, field.name, "with time zone" in column.sql_type)
    return dict(sorted(values.items(), key=lambda each: (not each[0].place, each[0].place)))


def protocols(lake):
    tables = [DeltaTable(folder) for folder in Path(lake.uri, PLANT).iterdir()]
    return {tuple(table.protocol()[:2]) for table in tables}


@pytest.mark.every_database
def test_odd_values_change_no_type_and_come_back_exactly(site, lake):
    kinds = EVERYWHERE | ODD[site.name]
    columns = ", ".join(f"c{n} {kind}" for n, kind in enumerate(kinds))
    site.sql("drop table mes.uom")
    site.sql(f"create table mes.uom (uom_id int, plant_id int, {columns}, last_edit_at timestamp)")
    site.insert("uom", uom_id=9, plant_id=7)
    site.curate("uom")
    lake.publish()
    types = lake.types("uom")
    for key in range(5):
        values = {f"c{n}": texts[key % len(texts)] for n, texts in enumerate(kinds.values())}
        site.insert("uom", uom_id=key, **values)
    site.curate("uom")

    assert lake.publish()["uom"].read == "changes"

    assert lake.types("uom") == types | {"curator_exact": "string"}
    assert protocols(lake) == {(1, 2)} and lake.verify() == (0, {})
    assert [row["c0"].year for row in lake.rows("uom", "uom_id")[:5]] == [2020, 9999, 9999, 9999, 1]
    table = LakeTable(Lake.at(lake.uri), PLANT, "uom")
    files = [database_values(table.read(file), table.schema) for file in table.files()]
    site.sql(f"create table mes.back ({', '.join(f'{c.name} {c.sql_type}' for c in files[0])})")
    for file in files:
        casts = ", ".join(f"cast(:{c.name} as {c.sql_type})" for c in file)
        for row in pa.table({c.name: values for c, values in file.items()}).to_pylist():
            site.sql(f"insert into mes.back values ({casts})", **row)
    same = "select count(*) from (select * from mes.back intersect select * from curated.uom) as x"
    assert site.value(same) == 6
    log = "".join(file.read_text() for file in Path(lake.place("uom")).glob("_delta_log/*.json"))
    adds = [json.loads(line)["add"] for line in log.splitlines() if line.startswith('{"add"')]
    stamps = [json.loads(add["stats"])["minValues"]["curated_at_utc"] for add in adds]
    assert {stamp[10] + stamp[-1] for stamp in stamps} == {"TZ"}


@pytest.mark.on("postgres")
def test_odd_keys_stay_distinct_and_a_lake_with_doubled_rows_is_mended(site, lake, monkeypatch):
    def add(start):
        site.insert("shift_history", ent_id=1, shift_id=1, shift_start_utc=start)
        site.curate("shift_history")

    for start in TIMES:
        add(start)
        lake.publish()
    assert len(lake.rows("shift_history")) == 5 and lake.verify() == (0, {})

    # As an earlier release left it, with a doubled row that the copy lacks.
    place, starts = lake.place("shift_history"), [*TIMES[:2], "2020-01-01 06:00:00.500000"]
    starts += ["2019-01-01 00:00:00", "2019-01-01 00:00:00.000000", "20262-01-01 00:00:00"]
    row = lake.rows("shift_history")[0] | {"curated_at_utc": ago(days=1)}
    row = {name: v for name, v in row.items() if v is not None and name != "curator_exact"}
    rows = [row | {"shift_start_utc": start} for start in starts]
    rows[3] |= {"curated_at_utc": (later := ago(hours=1))}
    copy = Transaction(
        "mes_curator:copy", DeltaTable(place).transaction_version("mes_curator:copy")
    )
    shutil.rmtree(place)
    for some in (rows[:4], rows[4:]):
        marked = CommitProperties(app_transactions=[copy])
        write_deltalake(place, pa.Table.from_pylist(some), mode="append", commit_properties=marked)
    shutil.copytree(place, lake.place("retired"))
    assert protocols(lake) == {(1, 2), (3, 7)}
    with monkeypatch.context() as patch:
        commit = LakeTable.commit
        patch.setattr(
            LakeTable, "commit", lambda t, s, *a: commit(t, s, *a) if "tables" in s.names else 1 / 0
        )
        with pytest.raises(ZeroDivisionError):
            lake.attempt(is_repair=True)
    assert len(lake.rows("shift_history")) == 6

    assert lake.command().exit_code == 0

    rows = lake.rows("shift_history", "shift_start_utc")
    assert len(rows) == 7 and len(lake.rows("retired")) == 6 and protocols(lake) == {(1, 2)}
    assert (rows[1]["shift_start_utc"], rows[1]["curated_at_utc"]) == (datetime(2019, 1, 1), later)
    assert sum("20262" in (row["curator_exact"] or "") for row in rows) == 1
    assert lake.verify()[1]["shift_history"].keys() == {"only_in_lake", "sample"}


@pytest.mark.every_database
def test_each_write_of_a_departure_reaches_the_lake(site, lake):
    for key in (1, 2, 3):
        site.insert("item_prod", row_id=key, last_edit_at=ago(days=2))
    site.curate("item_prod")
    lake.publish()
    site.delete("item_prod", 1)
    site.delete("item_prod", 2, "MES Client purge")
    site.curate("item_prod")
    # The clock then goes back.
    site.sql("update curated.item_prod_departures set recorded_at_utc = :t", t=ago(hours=-1))
    lake.publish()
    site.insert("item_prod", row_id=1)
    site.curate("item_prod")

    assert lake.publish()["item_prod_departures"].rows == 1

    records = lake.rows("item_prod_departures", "row_id")
    found = [(each["departure"], each["ended_at_utc"] is None) for each in records]
    assert found == [("deleted", False), ("purged", True)]
    assert lake.differing() == [] and lake.verify() == (0, {})


@pytest.mark.every_database
def test_a_first_publish_that_is_killed_goes_on(site, lake, monkeypatch):
    for key in range(1, 9):
        site.insert("item_prod", row_id=key, last_edit_at=ago(days=2))
    site.curate("item_prod")
    monkeypatch.setattr(stages, "STAGE_ROWS", 3)
    upload = LakeTable.upload
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(LakeTable, "upload", lambda t, *a: 1 / 0 if t.rows() == 6 else upload(t, *a))
        lake.attempt()
    site.update("item_prod", "row_id = 2", qty_prod=5)
    site.curate("item_prod")

    assert lake.publish()["item_prod"].rows == 3

    assert lake.differing() == [] and lake.publish() == {}
