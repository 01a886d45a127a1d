"""Finds the files of a plant's table, and reads them.

Every log is read by apps/lake/log.py, which is ten times as fast as deltalake. deltalake reads only
a table whose log says that its rows are not simply those of its files.
"""

from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, Schema

from mes_curator.apps.fleet.logs import Logs
from mes_curator.apps.lake.data_files import is_damaged
from mes_curator.apps.lake.location import STORAGE_OPTIONS, LakeError, reaching
from mes_curator.apps.lake.store import Store, open_store


class Table(NamedTuple):
    table_id: str
    schema: pa.Schema
    store: Store
    paths: list[str]
    # Only if another program has given it partitions, deletion vectors or the like.
    reader: DeltaTable | None

    def read_file(self, path: str, columns: list[str]) -> pa.Table:
        """With those of the columns that the file has."""
        if is_damaged(path, whole := self.store.read(path)):
            raise LakeError(f"its file {path} is damaged")
        content = pa.BufferReader(whole)
        file = pq.ParquetFile(content, coerce_int96_timestamp_unit="us", pre_buffer=False)
        found = [name for name in file.schema_arrow.names if name in columns]
        return file.read(found or None, use_threads=False)

    def tag_of(self, path: str) -> str:
        try:
            return self.store.tag(path)
        except FileNotFoundError as error:
            raise LakeError(f"its file {path} is missing") from error


def open_table(logs: Logs, plant_id: str, name: str) -> Table:
    lake = logs.lake
    try:
        with reaching(lake):
            log = logs.read(plant_id, name)
        if not log.metadata:
            raise LakeError("it has no Delta log")
        schema, protocol = _schema(log.metadata["schemaString"]), log.protocol
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise LakeError(f"its log is damaged: {error}") from error
    is_plain = not log.metadata.get("partitionColumns") and (
        protocol["minReaderVersion"] == 1 or protocol.get("readerFeatures") == ["timestampNtz"]
    )
    reader = None
    if not is_plain:
        with reaching(lake):
            reader = DeltaTable(lake.table_uri(plant_id, name), log.version, STORAGE_OPTIONS)
    paths = sorted(map(unquote, log.files))
    return Table(log.metadata["id"], schema, open_store(lake, plant_id, name), paths, reader)


@lru_cache(maxsize=64)
def _schema(text: str) -> pa.Schema:
    return pa.schema(Schema.from_json(text).to_arrow())
