"""A run reads only the new files of a log, and what it keeps of the others hides no change."""

import shutil

import platformdirs
import pyarrow as pa
import pytest
from deltalake import DeltaTable

from mes_curator.apps.fleet.logs import Logs
from mes_curator.apps.fleet.tables import open_table
from mes_curator.apps.lake.location import Lake, LakeError
from mes_curator.apps.lake.store import FolderStore
from support.fleet import write_table


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache"


def publish(lake, *names):
    for name in names:
        write_table(lake, "a", "crew", pa.table({"name": [name]}))


def run(lake, afresh=False):
    logs = Logs(Lake.at(str(lake)), afresh)
    table = open_table(logs, "a", "crew")
    logs.keep()
    return [x for path in table.paths for x in table.read_file(path, ["name"])["name"].to_pylist()]


def test_each_file_of_a_log_is_read_once_and_no_value_is_kept(lake, cache, monkeypatch):
    paths, read = [], FolderStore.read
    monkeypatch.setattr(FolderStore, "read", lambda *x: paths.append(x[1]) or read(*x))

    def log_files_read(newest, afresh=False):
        paths.clear()
        assert run(lake, afresh) == [newest]
        return [x.removeprefix("_delta_log/").lstrip("0") for x in paths if "log/0" in x]

    publish(lake, "Ann", "Bea")
    DeltaTable(lake / "a" / "crew").create_checkpoint()
    publish(lake, "Cay Smith")
    assert log_files_read("Cay Smith") == ["1.checkpoint.parquet", "2.json"]
    assert log_files_read("Cay Smith") == []
    publish(lake, "Dee Smith")
    assert log_files_read("Dee Smith") == ["3.json"]
    assert len(log_files_read("Dee Smith", afresh=True)) == 3

    (kept,) = cache.iterdir()
    assert "Smith" in (lake / "a/crew/_delta_log" / f"{3:020}.json").read_text()
    whole = kept.read_bytes()
    assert b"part-" in whole and b"Smith" not in whole
    for damaged in (whole[:50], whole.replace(b"part-", b"pert-")):
        kept.write_bytes(damaged)
        assert len(log_files_read("Dee Smith")) == 3


def test_a_table_that_is_made_anew_is_read_anew(lake):
    publish(lake, "Ann", "Bea")
    run(lake)
    shutil.rmtree(lake / "a")
    publish(lake, "Cay", "Dee")

    assert run(lake) == ["Dee"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [(lambda x: x.write_text(""), "is empty"), (lambda x: x.unlink(), "lacks version 1")],
)
def test_damage_to_a_commit_that_was_read_is_noticed_as_in_a_rebuild(lake, damage, cause):
    publish(lake, "Ann", "Bea", "Cay")
    run(lake)
    damage(lake / "a/crew/_delta_log" / f"{1:020}.json")

    with pytest.raises(LakeError, match=cause):
        run(lake)
