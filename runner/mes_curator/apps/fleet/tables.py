"""Finds the files of a plant's table, and reads them.

Every log is read by apps/lake/log.py, which is ten times as fast as deltalake. deltalake reads only
a table whose log says that its rows are not simply those of its files.
"""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, Schema
from deltalake.fs import DeltaStorageHandler
from pyarrow.fs import FileSystem, LocalFileSystem, PyFileSystem

from mes_curator.apps.lake.location import STORAGE_OPTIONS, Lake, LakeError, reaching
from mes_curator.apps.lake.log import read_log
from mes_curator.apps.lake.store import open_store


class Table(NamedTuple):
    table_id: str
    schema: pa.Schema
    storage: FileSystem
    paths: list[str]
    # Only if another program has given it partitions, deletion vectors or the like.
    reader: DeltaTable | None

    def read_file(self, path: str, columns: list[str]) -> pa.Table:
        """With those of the columns that the file has."""
        with self.storage.open_input_file(path) as opened:
            file = pq.ParquetFile(opened, coerce_int96_timestamp_unit="us", pre_buffer=False)
            found = [name for name in file.schema_arrow.names if name in columns]
            return file.read(found or None, use_threads=False)


def open_table(lake: Lake, plant_id: str, name: str) -> Table:
    try:
        with reaching(lake):
            log = read_log(open_store(lake, plant_id, name), None)
        if not log.metadata:
            raise LakeError("it has no Delta log")
        schema, protocol = _schema(log.metadata["schemaString"]), log.protocol
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise LakeError(f"its log is damaged: {error}") from error
    is_plain = not log.metadata.get("partitionColumns") and (
        protocol["minReaderVersion"] == 1 or protocol.get("readerFeatures") == ["timestampNtz"]
    )
    storage, folder = _storage(lake, plant_id, name)
    paths = sorted(folder + unquote(path) for path in log.files)
    uri = lake.table_uri(plant_id, name)
    with reaching(lake):
        reader = None if is_plain else DeltaTable(uri, log.version, STORAGE_OPTIONS)
    return Table(log.metadata["id"], schema, storage, paths, reader)


def _storage(lake: Lake, plant_id: str, table: str) -> tuple[FileSystem, str]:
    """With what comes before the name of a file there."""
    if lake.is_folder:
        return LocalFileSystem(), f"{Path(lake.uri, plant_id, table).as_posix()}/"
    return PyFileSystem(DeltaStorageHandler(lake.table_uri(plant_id, table), STORAGE_OPTIONS)), ""


@lru_cache(maxsize=64)
def _schema(text: str) -> pa.Schema:
    return pa.schema(Schema.from_json(text).to_arrow())
