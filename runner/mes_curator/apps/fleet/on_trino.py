"""Trino reads the lake itself, once each plant's tables are registered in its catalog."""

import hashlib
import re
from collections.abc import Collection, Sequence

from deltalake import DeltaTable

from mes_curator.apps.fleet.columns import Source, literal, quoted, typed_columns
from mes_curator.apps.fleet.engine import Engine, Fields
from mes_curator.base.errors import SetupError

OURS = re.compile(r"\w+__[0-9a-f]{16}")
BACKUP = "__dbt_backup"


class Trino(Engine):
    def prepare(self, schemas: Collection[tuple[str, str]]) -> None:
        if self.lake.uri.startswith(("az:", "azure:", "adl:")):
            raise SetupError(
                "Trino needs the storage account in the URI. Give --from as "
                "abfss://container@account.dfs.core.windows.net/path."
            )
        super().prepare(schemas)
        self._registered = {
            (database, schema, name)
            for database, schema in schemas
            for name in self._tables(database, schema)
            if OURS.fullmatch(name)
        }
        self._restore_marts()

    def take(self, plant_id: str, source: Source, delta: DeltaTable, fields: Fields) -> str:
        location = f"{self.lake.uri}/{plant_id}/{source.table}"
        location = f"file://{location}" if self.lake.is_folder else location
        # Trino's names have one letter case, and a table that is created again has another id.
        digest = hashlib.sha256(f"{location} {delta.metadata().id}".encode()).hexdigest()
        words = re.sub("[^a-z0-9]", "_", f"{plant_id}__{source.table}".lower())
        database, schema = source.database, source.schema
        name = f"{words[:100]}__{digest[:16]}"
        if (database, schema, name) in self._registered:
            # It may have been restored to a version that is older than the one in Trino's cache.
            self._call(database, "flush_metadata_cache", schema, table_name=name)
        else:
            self._call(database, "register_table", schema, table_name=name, table_location=location)
            self._registered.add((database, schema, name))
        columns = typed_columns(plant_id, source, fields)
        return f"select {columns} from {quoted(database, schema, name)}"

    def rows_of(self, parts: Sequence[str]) -> str:
        return " union all ".join(parts)

    def tidy(self, parts: Sequence[str]) -> None:
        """Unregistering a table leaves its files alone."""
        in_use = {part.rpartition(" from ")[2] for part in parts}
        for database, schema, name in self._registered:
            if quoted(database, schema, name) not in in_use:
                self._call(database, "unregister_table", schema, table_name=name)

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

    def _call(self, database: str, procedure: str, schema: str, **values: str) -> None:
        """A call takes no parameters."""
        values["schema_name"] = schema.lower()
        arguments = ", ".join(f"{name} => {literal(value)}" for name, value in values.items())
        self.sql(f"call {quoted(database)}.system.{procedure}({arguments})")
