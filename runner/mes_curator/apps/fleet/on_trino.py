"""On Trino the parts of all plants are the files of one Delta table for each source.

Trino creates that table, and the command writes its files. So a query has the same stages, and a
run the same statements, for any number of plants.
"""

import hashlib
import re
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa
from deltalake import DeltaTable
from deltalake.fs import DeltaStorageHandler
from deltalake.transaction import AddAction, RemoveAction
from pyarrow.fs import FileSelector

from mes_curator.apps.fleet.columns import Source, kept_types, quoted
from mes_curator.apps.fleet.engine import Engine
from mes_curator.apps.fleet.parts import PART_NAME
from mes_curator.apps.lake.location import STORAGE_OPTIONS, Lake, LakeError, reaching
from mes_curator.base.errors import SetupError

OURS = re.compile(r"_kept_[0-9a-f]{12}")
LOCATION = re.compile(r"\blocation = '((?:[^']|'')*)'")
BACKUP = "__dbt_backup"


class KeptTable:
    def __init__(self, location: str) -> None:
        # Hadoop spells a folder as file:/path.
        self._uri = re.sub("^file:/+", "file:///", location)
        with self._reaching():
            self._delta = DeltaTable(self._uri, storage_options=STORAGE_OPTIONS)
            self._storage = DeltaStorageHandler(self._uri, STORAGE_OPTIONS | {"timeout": "300s"})
            self.names = set(self._delta.get_add_actions().column("path").to_pylist())
        self._new_sizes: dict[str, int] = {}

    def put(self, name: str, content: bytes) -> None:
        with self._reaching():
            file = self._storage.open_output_stream(name)
            with pa.BufferedOutputStream(file, len(content) + 1) as buffered:
                buffered.write(content)
        self._new_sizes[name] = len(content)

    def commit(self, names: Collection[str]) -> None:
        """With no statistics, so that the log holds no plant's values."""
        now, new = int(time.time() * 1000), set(names) - self.names
        actions: list[AddAction | RemoveAction] = [
            *(AddAction(name, self._new_sizes[name], {}, now, True, "{}") for name in new),
            *(RemoveAction(name, True, now, None, {}) for name in self.names - set(names)),
        ]
        if actions:
            with self._reaching():
                self._delta.create_write_transaction(actions, "append", self._delta.schema())

    def tidy(self, names: Collection[str]) -> None:
        with self._reaching():
            for file in self._storage.get_file_info_selector(FileSelector("")):
                if PART_NAME.fullmatch(file.base_name) and file.base_name not in names:
                    self._storage.delete_file(file.base_name)

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        """It is no plant's fault."""
        try:
            with reaching(Lake(self._uri)):
                yield
        except LakeError as error:
            raise SetupError(
                f"{error}\nThat is where Trino keeps head office's tables. The command has to "
                "read and write there too, at the same address."
            ) from error


class Trino(Engine):
    def prepare(self, schemas: Collection[tuple[str, str]]) -> None:
        super().prepare(schemas)
        self._found = {
            quoted(*schema, name)
            for schema in schemas
            for name in self._tables(*schema)
            if OURS.fullmatch(name)
        }
        self._restore_marts()

    def open_parts(self, sources: Sequence[Source], afresh: bool) -> set[str]:
        self._kept: dict[Source, KeptTable] = {}
        for source in sources:
            table = _kept_name(source)
            if afresh:
                self.sql(f"drop table if exists {table}")
            if afresh or table not in self._found:
                columns = (f"{quoted(name)} {kind}" for name, kind in kept_types(source).items())
                self.sql(f"create table {table} ({', '.join(columns)})")
            (row,) = self.sql(f"show create table {table}")
            if not (location := LOCATION.search(row["Create Table"])):
                raise SetupError(f"The catalog {source.database} has to be one of Delta Lake.")
            self._kept[source] = KeptTable(location[1].replace("''", "'"))
        return {name for table in self._kept.values() for name in table.names}

    def put(self, source: Source, name: str, content: bytes) -> None:
        self._kept[source].put(name, content)

    def rows_of(self, source: Source, names: Collection[str]) -> str:
        self._kept[source].commit(names)
        return _kept_name(source)

    def tidy(self, names: Collection[str]) -> None:
        for table in self._kept.values():
            table.tidy(names)
        for name in self._found - set(map(_kept_name, self._kept)):
            self.sql(f"drop table {name}")

    @property
    def place(self) -> str:
        credentials = self.dbt.credentials
        return f"{credentials.database}.{credentials.schema} on Trino"

    def _restore_marts(self) -> None:
        """dbt swaps a table in by two renames. After a kill between them it drops the old one."""
        models = [x for x in self.dbt.manifest.nodes.values() if x.resource_type == "model"]
        for database, schema in {(x.database, x.schema) for x in models}:
            names = self._tables(database, schema)
            for name in names:
                if (mart := name.removesuffix(BACKUP)) not in names:
                    old, new = quoted(database, schema, name), quoted(database, schema, mart)
                    self.sql(f"alter table {old} rename to {new}")

    def _tables(self, database: str, schema: str) -> set[str]:
        query = f"select table_name from {quoted(database)}.information_schema.tables"
        rows = self.sql(f"{query} where table_schema = ?", [schema.lower()])
        return {row["table_name"] for row in rows}


def _kept_name(source: Source) -> str:
    """Other columns in lake.yml make it another table."""
    digest = hashlib.sha256(ascii((source.name, kept_types(source))).encode()).hexdigest()
    return quoted(source.database, source.schema.lower(), f"_kept_{digest[:12]}")
