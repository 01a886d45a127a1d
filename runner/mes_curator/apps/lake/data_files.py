"""A table's data files. Parquet does not notice damage, so each name ends with a checksum."""

import re
import uuid
import zlib
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq

from mes_curator.apps.lake.store import Store

CHECKSUM = re.compile(r"-crc32-([0-9a-f]{8})\.parquet$")


def new_name(content: bytes) -> str:
    return f"{uuid.uuid4()}-crc32-{zlib.crc32(content):08x}.parquet"


def is_damaged(name: str, content: bytes) -> bool:
    """The file of another program, or of an earlier release, has no checksum to tell by."""
    found = CHECKSUM.search(name)
    return found is not None and int(found[1], 16) != zlib.crc32(content)


def read_rows(store: Store, path: str) -> pa.Table | None:
    """None if the file is missing or damaged."""
    try:
        content = store.read(path)
    except FileNotFoundError:
        return None
    if not is_damaged(path, content):
        with suppress(pa.ArrowException, OSError):
            return unpack(content)
    return None


def unpack(content: bytes, columns: list[str] | None = None) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read(columns, use_threads=False)
