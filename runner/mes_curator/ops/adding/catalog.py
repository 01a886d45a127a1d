"""MES's tables, as its catalog gives them. macros/tools/add/catalog.sql is the other half."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.core.dbt.client import Dbt
from mes_curator.ops.adding.inventory import Place, Source

log = logging.getLogger(__name__)

# The key of a bag of rows.
ROW_KEY = "curator_row_key"


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    is_time: bool = False
    is_nullable: bool = False
    comment: str | None = None


@dataclass(frozen=True)
class UniqueIndex:
    name: str
    columns: tuple[Column, ...]
    is_primary: bool = False


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]
    indexes: tuple[UniqueIndex, ...] = ()
    # None where the catalog has no statistics.
    rows: int | None = None
    is_view: bool = False
    can_read: bool = True
    comment: str | None = None
    # The table that this one is a partition of.
    parent: str | None = None


@dataclass(frozen=True)
class Catalog:
    database: str
    schema: str
    tables: tuple[Table, ...]
    delete_log: Place
    longest_name: int
    is_case_sensitive: bool
    # Whether it leaves out the tables on which this login has no right.
    hides_tables: bool = False
    # The var of that name.
    change_columns: Mapping[str, str] = field(default_factory=dict)
    # The curator's own names. A MES column that has one is curated as mes_<name>.
    renamed_columns: Collection[str] = ()
    # The columns that stand beside the key in a table of departures.
    departure_columns: Collection[str] = ()

    def curated_name(self, column: Column, is_bag: bool) -> str:
        lower = column.name.lower()
        is_renamed = lower in self.renamed_columns or (is_bag and lower == ROW_KEY)
        return f"mes_{lower}" if is_renamed else column.name

    def table_at(self, place: Place) -> Table | None:
        """The table that the database would read for `place`, if that is one of these."""
        fold = str if self.is_case_sensitive else str.lower
        if (fold(place.database), fold(place.schema)) != (fold(self.database), fold(self.schema)):
            return None
        alike = [table for table in self.tables if fold(table.name) == fold(place.table)]
        return min(alike, key=lambda table: table.name != place.table, default=None)


def read_catalog(dbt: Dbt, beside: Source | None) -> Catalog:
    """The schema that the source `beside` is in, or else the one that the vars name."""
    place = (
        {"in_database": beside.place.database, "in_schema": beside.place.schema} if beside else {}
    )
    try:
        answer = dbt.ask("mes_catalog", **place)
    except CuratorError as error:
        raise SetupError(f"Cannot read MES's catalog. {error}") from error
    tables = _tables(answer.pop("found"))
    return Catalog(tables=tables, delete_log=Place(*answer.pop("delete_log")), **answer)


def with_counted_rows(dbt: Dbt, catalog: Catalog, tables: list[Table], most: int) -> list[Table]:
    """Count those that have no statistics. A size only sets a default, so a count may fail."""
    names = [table.name for table in tables if table.rows is None and table.can_read]
    place = {"in_database": catalog.database, "in_schema": catalog.schema}
    try:
        counts = dbt.ask("count_mes_rows", names=names, most=most, **place) if names else []
    except CuratorError as error:
        log.warning("Cannot count the rows of the tables that have no statistics: %s", error)
        return tables
    counted = dict(zip(names, counts, strict=True))
    return [replace(table, rows=counted.get(table.name, table.rows)) for table in tables]


def _tables(found: dict[str, Any]) -> tuple[Table, ...]:
    columns: dict[str, list[Column]] = defaultdict(list)
    for table, name, data_type, is_nullable, comment in found["columns"]:
        is_time = data_type in found["time_types"]
        columns[table].append(Column(name, data_type, is_time, bool(is_nullable), comment))

    parts: dict[tuple[str, str, bool], list[Column | None]] = defaultdict(list)
    for table, index, is_primary, name in found["keys"]:
        parts[table, index, bool(is_primary)].append(_indexed_column(columns[table], name))
    indexes: dict[str, list[UniqueIndex]] = defaultdict(list)
    for (table, index, is_primary), key in parts.items():
        if all(key):
            indexes[table].append(UniqueIndex(index, tuple(filter(None, key)), is_primary))

    return tuple(
        Table(
            name,
            tuple(columns[name]),
            tuple(indexes[name]),
            rows,
            is_view=kind == "view",
            can_read=bool(can_read),
            comment=comment,
            parent=parent,
        )
        for name, kind, rows, can_read, comment, parent in sorted(found["tables"])
    )


def _indexed_column(columns: list[Column], name: str | None) -> Column | None:
    """None for an expression. DuckDB gives a name in the case that the index was typed in."""
    return next((each for each in columns if name and each.name.lower() == name.lower()), None)
