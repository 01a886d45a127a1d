"""On DuckDB the parts are in a folder beside the database, where one that is deleted is gone."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from mes_curator.apps.fleet.columns import Source, literal, quoted
from mes_curator.apps.fleet.engine import Engine
from mes_curator.apps.fleet.parts import PART_NAME
from mes_curator.base.errors import SetupError
from mes_curator.core.dbt.connections import open_handle
from mes_curator.core.project.record import write_whole

SETTINGS = {
    "autoinstall_known_extensions": "false",
    # Either would make memory follow the size of a table.
    "enable_external_file_cache": "false",
    "preserve_insertion_order": "false",
}


class DuckDb(Engine):
    def prepare(self, schemas: Collection[tuple[str, str]]) -> None:
        # Keeps the database open, with what is attached, under a profile that has no keep_open.
        # Its lock also keeps a second run out of the folder.
        self._handle = open_handle(self.dbt.credentials)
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
            return set() if afresh else {file.name for file in self._folder.iterdir()}

    def put(self, source: Source, name: str, content: bytes) -> None:
        with self._writing():
            write_whole(self._folder / name, content)

    def rows_of(self, source: Source, names: Collection[str]) -> str:
        files = ", ".join(literal(str(self._folder / name)) for name in sorted(names))
        return f"read_parquet([{files}], hive_partitioning = false)" if names else ""

    def tidy(self, names: Collection[str]) -> None:
        with self._writing():
            for file in self._folder.iterdir():
                if PART_NAME.fullmatch(file.name) and file.name not in names:
                    file.unlink()

    @property
    def place(self) -> str:
        return str(Path(self.dbt.credentials.path).resolve())

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise SetupError(f"Cannot write in {self._folder}: {error}.") from error
