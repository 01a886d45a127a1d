"""DuckDB reads Delta Lake only through an extension, which it would have to download.

So deltalake streams the listed columns of each table into a temporary Parquet file. The models then
read exactly the rows that were found readable, however the lake moves on.
"""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from uuid import uuid4

from deltalake import DeltaTable

from mes_curator.apps.fleet.columns import Source, literal, quoted, typed_columns
from mes_curator.apps.fleet.engine import Engine, EngineError, Fields
from mes_curator.base.errors import SetupError
from mes_curator.base.messages import scratch_problem
from mes_curator.core.dbt.connections import open_handle

SETTINGS = {
    "autoinstall_known_extensions": "false",
    # Either would make memory follow the size of a table.
    "enable_external_file_cache": "false",
    "preserve_insertion_order": "false",
}
OUR_OWN_DISK = re.compile(r"could not write file|no space left|quota exceeded", re.IGNORECASE)


class DuckDb(Engine):
    def prepare(self, schemas: Collection[tuple[str, str]]) -> None:
        # Keeps the database open, with what is attached, under a profile that has no keep_open.
        self._handle = open_handle(self.dbt.credentials)
        for name, value in SETTINGS.items():
            self.sql(f"set global {name} = {value}")
        for database, _ in schemas:
            self.sql(f"attach if not exists ':memory:' as {quoted(database)}")
        super().prepare(schemas)

    def take(self, plant_id: str, source: Source, delta: DeltaTable, fields: Fields) -> str:
        file = literal(str(self.dbt.scratch_dir / f"{uuid4().hex}.parquet"))
        columns = typed_columns(plant_id, source, fields)
        try:
            with self.cursor() as cursor:
                cursor.register("published", delta.scan([x.name for x in fields.values()] or None))
                cursor.execute(f"copy (select {columns} from published) to {file}")
        except EngineError as error:
            if OUR_OWN_DISK.search(str(error)):
                raise SetupError(scratch_problem(OSError(str(error)))) from error
            raise
        return file

    def rows_of(self, parts: Sequence[str]) -> str:
        return f"select * from read_parquet([{', '.join(parts)}], hive_partitioning = false)"

    def tidy(self, parts: Sequence[str]) -> None:
        """The files go with dbt's temporary folder."""

    @property
    def place(self) -> str:
        return str(Path(self.dbt.credentials.path).resolve())
