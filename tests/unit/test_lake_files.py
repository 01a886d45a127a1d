"""The files of a lake's table, on a folder and with no database."""

import errno
import io
import os
import random
import shutil
import time
from collections import Counter
from datetime import datetime, timedelta

import pyarrow as pa
import pytest
from deltalake import DeltaTable

from mes_curator.apps.lake.location import Lake, LakeError
from mes_curator.apps.publish import files, lake_table, merge
from mes_curator.apps.publish.lake_table import LakeTable
from mes_curator.apps.publish.merge import Merge, Rules
from mes_curator.apps.publish.spool import Spool
from mes_curator.apps.publish.values import Misfit, conformed
from mes_curator.base.errors import SetupError
from support.lake import lake_rows

SCHEMA = pa.schema(
    {"n": pa.int32(), "at": pa.timestamp("us", "UTC"), "name": pa.string(), "v": pa.int64()}
)
START = datetime(2026, 1, 1)


@pytest.fixture(autouse=True)
def small_files(monkeypatch):
    monkeypatch.setattr(files, "FILE_ROWS", 8)
    monkeypatch.setattr(merge, "MOST_SMALL_FILES", 4)


def send(folder, rows, rules, name="t"):
    table, spool = LakeTable(Lake.at(str(folder)), "p", name), Spool(io.BytesIO(), SCHEMA)
    packer = files.Packer(spool.add)
    packer.add(pa.Table.from_pylist(rows, SCHEMA))
    packer.finish()
    (done := Merge(table, spool, rules)).run()
    table.commit(SCHEMA, done.added, done.removed, {"stamp": len(rows)})
    return done


def bag(rows):
    return Counter(tuple(row.get(name) for name in SCHEMA.names) for row in rows)


@pytest.mark.parametrize("key", [["n"], ["name"], ["n", "at"], ["name", "n", "at"]], ids=str)
def test_random_changes_give_the_rows_of_a_plain_list(tmp_path, key):
    chance, right = random.Random(str(key)), []

    def row():
        return {
            "n": chance.choice([None, *range(12)]),
            "at": chance.choice(
                [None, *(START + timedelta(microseconds=n) for n in (1, 999, 1001))]
            ),
            "name": chance.choice([None, "", "a", "A", "a ", "1:a", "é", "z" * 70]),
            "v": chance.randrange(3),
        }

    for _ in range(40):
        fresh = [row() for _ in range(chance.choice([0, 1, 3, 40]))]
        stale = [row() for _ in range(chance.randrange(3))]
        is_whole = chance.random() < 0.1
        stale_keys = pa.Table.from_pylist(stale, SCHEMA).select(key)
        send(tmp_path, fresh, Rules(key, is_whole, stale_keys))

        gone = [[each[name] for name in key] for each in fresh + stale]
        right = [r for r in right if not is_whole and [r[n] for n in key] not in gone] + fresh
        assert bag(lake_rows(tmp_path / "p" / "t")) == bag(right)
        # pyarrow takes the bounds in the log on trust.
        dataset = DeltaTable(tmp_path / "p" / "t").to_pyarrow_dataset()
        plain = SCHEMA.set(1, pa.field("at", pa.timestamp("us")))
        assert bag(dataset.to_table().cast(plain).to_pylist()) == bag(right)


def test_only_a_file_whose_rows_differ_is_written_again(tmp_path, monkeypatch):
    rows = [{"n": n, "v": 0} for n in range(80)]
    send(tmp_path, rows, Rules(["n"]))
    assert send(tmp_path, rows[::-1], Rules(["n"], drops_others=True)).removed == []
    opened, read = [], LakeTable.read
    monkeypatch.setattr(LakeTable, "read", lambda *a: opened.append(a[1]) or read(*a))

    done = send(tmp_path, [{"n": 3, "v": 1}, {"n": 77, "v": 1}, {"n": 80, "v": 1}], Rules(["n"]))

    assert (len(opened), len(done.removed), len(done.added)) == (2, 2, 3)


def test_rows_that_have_grown_are_not_all_held_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "FILE_ROWS", 100)
    monkeypatch.setattr(files, "FILE_BYTES", 10_000)
    old = [{"n": n, "v": n % 2 * 2} for n in range(100)]
    send(tmp_path, old, Rules(["n"]))
    grown = [{"n": n, "v": 1, "name": "x" * 1_000} for n in range(100)]
    held, add = [], files.Packer.add
    monkeypatch.setattr(merge, "Packer", Measuring := type("Measuring", (files.Packer,), {}))
    Measuring.add = lambda packer, rows: held.append(rows.nbytes) or add(packer, rows)

    send(tmp_path, grown, Rules(["n"], unless_later="v"))

    assert bag(lake_rows(tmp_path / "p" / "t")) == bag(grown[::2] + old[1::2])
    assert max(held) < 3 * files.FILE_BYTES


@pytest.mark.parametrize(
    ("value", "kind"), [(5, pa.bool_()), (0.1, pa.float32()), (START, pa.int32())]
)
def test_a_value_that_only_the_lake_has_is_not_changed_to_fit_a_new_type(value, kind):
    with pytest.raises(Misfit):
        conformed(pa.table({"v": [value]}), pa.schema({"v": kind}), "p")


def test_many_commits_leave_few_files_and_a_short_log(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "FILE_ROWS", 100)
    retention = ("delta.deletedFileRetentionDuration", "delta.logRetentionDuration")
    no_history = lake_table.PROPERTIES | dict.fromkeys(retention, "interval 0 seconds")
    monkeypatch.setattr(lake_table, "PROPERTIES", no_history)

    monkeypatch.setattr(lake_table.zlib, "crc32", lambda _: 0)

    for n in range(lake_table.COMMITS_BETWEEN_TIDYING + 1):
        time.sleep(0.002)
        send(tmp_path, [{"n": n}], Rules(["n"]))

    folder = tmp_path / "p" / "t"
    assert sorted(row["n"] for row in lake_rows(folder)) == list(range(n + 1))
    assert len(list(folder.glob("*.parquet"))) <= 7
    assert list(folder.glob("_delta_log/*.checkpoint.parquet"))
    assert len(list(folder.glob("_delta_log/*.json"))) < 15
    lake_table._seen.clear()
    assert LakeTable(Lake.at(str(tmp_path)), "p", "t").marks(["stamp"]) == {"stamp": 1}

    # Each of the two reads the other's checkpoint.
    assert DeltaTable(folder).transaction_version("mes_curator:stamp") == 1
    DeltaTable(folder).create_checkpoint()
    lake_table._seen.clear()
    for _ in range(lake_table.COMMITS_BETWEEN_CHECKPOINTS):
        send(tmp_path, [{"n": 0}], Rules(["n"]))
    assert len(lake_rows(folder)) == n + 1


def test_a_table_that_was_swapped_or_has_a_gap_is_not_taken_for_the_one_last_seen(tmp_path):
    for lake, first in (("a", 0), ("b", 10)):
        for n in (first, first + 1):
            time.sleep(0.01)
            send(tmp_path / lake, [{"n": n}], Rules(["n"]))
    shutil.rmtree(tmp_path / "a")
    shutil.copytree(tmp_path / "b", tmp_path / "a")

    send(tmp_path / "a", [{"n": 10, "v": 1}], Rules(["n"]))

    assert bag(lake_rows(tmp_path / "a/p/t")) == bag([{"n": 10, "v": 1}, {"n": 11}])
    (tmp_path / f"a/p/t/_delta_log/{1:020}.json").unlink()
    lake_table._seen.clear()
    with pytest.raises(LakeError, match="lacks version 1"):
        send(tmp_path / "a", [], Rules(["n"]))


def test_a_commit_is_on_the_disk_before_it_has_its_name_which_needs_a_link(tmp_path, monkeypatch):
    steps, link = [], os.link
    monkeypatch.setattr(os, "fsync", lambda handle: steps.append(os.fstat(handle).st_ino))
    monkeypatch.setattr(os, "link", lambda *paths: steps.append("link") or link(*paths))

    send(tmp_path, [{"n": 1}], Rules(["n"]))

    log, place = (tmp_path / "p/t/_delta_log").stat().st_ino, steps.index("link")
    everything = {path.stat().st_ino for path in [tmp_path, *tmp_path.rglob("*")]}
    assert (set(steps[:place]), steps[place + 1 :]) == (everything - {log}, [log])

    def refuse(*_):
        raise OSError(errno.EOPNOTSUPP, "Operation not supported")

    monkeypatch.setattr(os, "link", refuse)
    with pytest.raises(LakeError, match=r"no hard links.*Use a local disk"):
        send(tmp_path, [{"n": 2}], Rules(["n"]))


@pytest.mark.parametrize(
    ("typed", "uri"),
    [
        (" S3://bucket/a/b/ \r", "s3://bucket/a/b"),
        ("abfss://c@a.dfs.core.windows.net", "abfss://c@a.dfs.core.windows.net"),
        ("file:///a%20lake/", "/a lake"),
    ],
)
def test_a_uri_as_people_type_it(typed, uri):
    assert Lake.at(typed).uri == uri


@pytest.mark.parametrize(
    "typed",
    [
        *("", "s3://", "ftp://a/b", "s3://key:hush@bucket", "az://c/p?sig=hush", "/a%20b"),
        *("s3:/bucket", "S3:bucket", "az//container", "s3:\\\\bucket", __file__),
    ],
)
def test_a_uri_that_cannot_be_used_is_refused_without_its_secret(typed):
    with pytest.raises(SetupError) as refusal:
        Lake.at(typed)

    assert "hush" not in str(refusal.value)


def test_tables_that_grow_together_are_not_all_compacted_in_one_pass(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "FILE_ROWS", 100)
    monkeypatch.setattr(merge, "MOST_SMALL_FILES", 16)
    names = ("item_prod", "item_cons", "job_versions", "fct_production", "fct_consumption")

    compacted = [
        sum(bool(send(tmp_path, [{"n": n}], Rules(["n"]), name).removed) for name in names)
        for n in range(17)
    ]

    assert sum(compacted) >= len(names) and max(compacted) <= 2
