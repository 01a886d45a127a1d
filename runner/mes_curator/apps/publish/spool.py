"""Rows on their way to the lake. They wait on disk, so that no query waits for the lake."""

import hashlib
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, NamedTuple

import pyarrow as pa

from mes_curator.apps.lake.data_files import unpack
from mes_curator.apps.publish.files import Packer, Summary
from mes_curator.apps.publish.reading import Statement, read
from mes_curator.apps.publish.tables import CopyTable
from mes_curator.apps.publish.values import conformed, converted


class Part(NamedTuple):
    start: int
    size: int
    summary: Summary


class Spool:
    """Parquet files, one after the other in a temporary file that has no name to leave behind."""

    def __init__(self, file: IO[bytes], schema: pa.Schema) -> None:
        self._file, self.schema, self._hash = file, schema, hashlib.sha256()
        self.parts: list[Part] = []

    @property
    def rows(self) -> int:
        return sum(part.summary.rows for part in self.parts)

    @property
    def digest(self) -> int:
        """The same rows in the same order give the same."""
        return int.from_bytes(self._hash.digest()[:8], signed=True)

    def add(self, content: bytes, summary: Summary) -> None:
        self.parts.append(Part(self._file.tell(), len(content), summary))
        self._file.write(content)
        self._hash.update(content)

    def content(self, part: Part) -> bytes:
        self._file.seek(part.start)
        return self._file.read(part.size)

    def read(self, part: Part, columns: list[str] | None = None) -> pa.Table:
        return unpack(self.content(part), columns)


@contextmanager
def spooled(
    table: CopyTable, statements: Sequence[Statement], schema: pa.Schema, plant_id: str
) -> Iterator[Spool]:
    """The rows that `statements` select from `table`, in the form that the lake has them."""
    columns = list(table.columns.values())
    with tempfile.TemporaryFile(prefix="curator-") as file:
        spool = Spool(file, schema)
        packer = Packer(spool.add)

        def take(arrays: list[pa.Array]) -> None:
            packer.add(conformed(converted(arrays, columns, schema), schema, plant_id))

        read(table.session.engine, statements, columns, take)
        packer.finish()
        yield spool
