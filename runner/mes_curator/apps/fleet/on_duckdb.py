"""On DuckDB the parts are in a folder beside the database, where one that is deleted is gone.

Parquet does not notice damage, so the name of each file starts with its checksum. That also shows
a file that a crash has cut short, so none is flushed.
"""

import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from mes_curator.apps.fleet.columns import Source, literal, quoted
from mes_curator.apps.fleet.engine import Engine
from mes_curator.apps.fleet.parts import PART_NAME
from mes_curator.apps.lake.location import Lake
from mes_curator.base.errors import SetupError
from mes_curator.core.dbt.client import Dbt
from mes_curator.core.dbt.connections import once_free
from mes_curator.core.project.record import write_whole

SETTINGS = {
    "autoinstall_known_extensions": "false",
    # Either would make memory follow the size of a table.
    "enable_external_file_cache": "false",
    "preserve_insertion_order": "false",
}


class DuckDb(Engine):
    def __init__(self, dbt: Dbt, lake: Lake) -> None:
        super().__init__(dbt, lake)
        path = dbt.recalled_target and dbt.recalled_target.bare_path
        # dbt's adapter takes long to import. If it comes later, it shares the open database.
        self._bare_file = path if path and Path(path).is_file() else None
        self._handle: Any = None
        # By the name of each part that is whole.
        self._files: dict[str, Path] = {}

    def connect(self) -> Any:
        if file := self._bare_file:
            return once_free(lambda: duckdb.connect(file))
        return super().connect()

    def close(self) -> None:
        if self._handle:
            self._handle.close()
        if self.dbt.is_parsed or not self._bare_file:
            super().close()

    def prepare(self, schemas: Collection[tuple[str, str]]) -> None:
        # Keeps the database open, with what is attached, under a profile that has no keep_open.
        # Its lock also keeps a second run out of the folder.
        self._handle = self.connect()
        for name, value in SETTINGS.items():
            self.sql(f"set global {name} = {value}")
        for database, _ in schemas:
            self.sql(f"attach if not exists ':memory:' as {quoted(database)}")
        super().prepare(schemas)
        is_file = Path(self.place).is_file()
        self._folder = Path(f"{self.place}.sources") if is_file else self.dbt.scratch_dir / "parts"

    def open_parts(self, sources: Sequence[Source], afresh: bool) -> set[str]:
        with self._writing():
            write_whole(self._folder / ".gitignore", b"*\n")
            for file in () if afresh else self._folder.glob("*-*.parquet"):
                name = file.name.partition("-")[2]
                if file == self._file_of(name, file.read_bytes()):
                    self._files[name] = file
        return set(self._files)

    def put(self, source: Source, name: str, content: bytes) -> None:
        with self._writing():
            self._files[name] = self._file_of(name, content)
            self._files[name].write_bytes(content)

    def rows_of(self, source: Source, names: Collection[str]) -> str:
        files = ", ".join(literal(str(self._files[name])) for name in sorted(names))
        return f"read_parquet([{files}], hive_partitioning = false)" if names else ""

    def tidy(self, names: Collection[str]) -> None:
        needed = {self._files[name] for name in names}
        with self._writing():
            for file in self._folder.iterdir():
                if PART_NAME.fullmatch(file.name) and file not in needed:
                    file.unlink()

    @property
    def place(self) -> str:
        return str(Path(self._bare_file or self.dbt.credentials.path).resolve())

    def _file_of(self, name: str, content: bytes) -> Path:
        return self._folder / f"{zlib.crc32(content):08x}-{name}"

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise SetupError(f"Cannot write in {self._folder}: {error}.") from error
