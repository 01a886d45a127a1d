"""Head office keeps the listed columns of each file in the lake as a Parquet file: a part.

A part is named for all that decides its rows. So one that is already kept needs no reading, and the
parts that a run names are the same whatever earlier runs did.
"""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa

from mes_curator.apps.fleet.columns import Source, literal, part_query, published_fields
from mes_curator.apps.fleet.tables import Table
from mes_curator.apps.lake.location import Lake
from mes_curator.base.errors import SetupError
from mes_curator.base.messages import scratch_problem

PART_NAME = re.compile(r"([0-9a-f]{8}-)?[0-9a-f]{32}\.parquet.*")
OUR_OWN_DISK = re.compile(r"could not write file|no space left|quota exceeded", re.IGNORECASE)


class Part(NamedTuple):
    name: str
    # Reads it from the lake, as an Arrow table or stream.
    read: Callable[[], Any]


def parts_of(lake: Lake, plant_id: str, source: Source, table: Table) -> Iterator[Part]:
    """Opens no data file. It does ask whether each has changed, to notice damage."""
    fields = published_fields(source, table.schema)
    columns = [field.name for field in fields.values()]
    recipe = (
        lake.table_uri(plant_id, source.table),
        table.table_id,
        part_query(plant_id, source, fields),
    )
    tags = {path: table.tag_of(path) for path in table.paths}

    if (delta := table.reader) is not None:
        yield Part(_name(recipe, delta.version(), tags), lambda: delta.scan(columns or None))
        return
    for path, tag in tags.items():
        yield Part(_name(recipe, path, tag), partial(table.read_file, path, columns))


class Converter:
    """Gives a plant's rows the types of lake.yml. DuckDB does it, for either engine."""

    def __init__(self, scratch_dir: Path) -> None:
        self._folder = scratch_dir
        settings: dict[str, Any] = {"temp_directory": str(scratch_dir / "spilled"), "threads": 1}
        self._database = duckdb.connect(config=settings | {"autoinstall_known_extensions": False})

    def convert(self, plant_id: str, source: Source, part: Part) -> bytes:
        rows, file = part.read(), self._folder / part.name
        # A file that is older than a column does not have it.
        fields = published_fields(source, pa.schema(rows.schema), may_lack=True)
        query = part_query(plant_id, source, fields)
        with closing(self._database.cursor()) as cursor:
            cursor.register("published", rows)
            try:
                cursor.execute(f"copy ({query}) to {literal(str(file))}")
            except duckdb.Error as error:
                if OUR_OWN_DISK.search(str(error)):
                    raise SetupError(scratch_problem(OSError(str(error)))) from error
                raise
        content = file.read_bytes()
        file.unlink()
        return content

    def close(self) -> None:
        self._database.close()


def _name(*inputs: object) -> str:
    return f"{hashlib.sha256(ascii(inputs).encode()).hexdigest()[:32]}.parquet"
