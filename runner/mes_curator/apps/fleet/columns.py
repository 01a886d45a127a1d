"""The tables of lake.yml, and SQL that gives each plant's their columns and types."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import pyarrow as pa

from mes_curator.apps.lake.location import LakeError
from mes_curator.base.errors import SetupError
from mes_curator.core.dbt.client import Dbt

# An id is kept in two columns: as a bigint, or else as text in the one whose name ends like this.
AS_TEXT = "__text"
SQL_TYPES = {
    **{name: name for name in ("varchar", "bigint", "double", "boolean", "date")},
    **{"timestamp": "timestamp(6)", "id": "varchar"},
}


class Column(NamedTuple):
    name: str
    data_type: str
    is_optional: bool


class Sums(NamedTuple):
    """A table of lake_sums.yml."""

    name: str
    # In lower case.
    columns: tuple[str, ...]
    where: str


class Source(NamedTuple):
    database: str
    schema: str
    table: str
    columns: tuple[Column, ...]
    is_optional: bool
    sums: Sums | None = None

    @property
    def name(self) -> str:
        """That of the view which models read."""
        return self.sums.name if self.sums else self.table


def quoted(*names: str) -> str:
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


def literal(text: str) -> str:
    """For a statement that can have no parameters, such as a view."""
    return "'" + text.replace("'", "''") + "'"


def source_nodes(dbt: Dbt, source_name: str) -> list[Any]:
    nodes = [x for x in dbt.manifest.sources.values() if x.source_name == source_name]
    if not nodes:
        raise SetupError(
            f"The project in {dbt.project_dir} has no source {source_name}. Take it from "
            "the models/lake.yml that `curator init --fleet DIR` writes."
        )
    return nodes


def declared_source(node: Any) -> Source:
    columns = tuple(
        Column(column.name, (column.data_type or "").strip().lower(), _is_optional(column))
        for column in node.columns.values()
        if column.name.lower() != "plant_id"
    )
    if not columns:
        raise SetupError(f"List the columns of {node.identifier} that models read, in lake.yml.")
    for column in columns:
        if column.data_type not in SQL_TYPES:
            raise SetupError(
                f"In lake.yml, {node.identifier}.{column.name} has the data_type "
                f"'{column.data_type}'. Give one of {', '.join(SQL_TYPES)}."
            )
    return Source(node.database, node.schema, node.identifier, columns, _is_optional(node))


def summed_source(node: Any, listed: Mapping[str, Source]) -> Source:
    """`listed` has the tables of lake.yml, by their names."""
    meta = _meta(node)
    if (source := listed.get(str(meta.get("sums_of")))) is None:
        raise SetupError(f"In lake_sums.yml, give {node.name} a table of lake.yml as its sums_of.")
    given = meta.get("sum")
    names = tuple(str(x).strip().lower() for x in (given if isinstance(given, list) else [given]))
    numbers = {x.name.lower() for x in source.columns if x.data_type in ("bigint", "double")}
    if not names or not numbers.issuperset(names):
        raise SetupError(
            f"In lake_sums.yml, the sum of {node.name} has to list columns of {source.table} that "
            "lake.yml gives as bigint or double."
        )
    sums = Sums(node.identifier, names, str(meta.get("where") or "true"))
    return source._replace(database=node.database, schema=node.schema, sums=sums)


def published_fields(
    source: Source, schema: pa.Schema, may_lack: bool = False
) -> dict[str, pa.Field]:
    """{declared name: the plant's column}, in whatever letter case the plant has it."""
    fields = {field.name.lower(): field for field in schema}
    found = {x.name: fields[x.name.lower()] for x in source.columns if x.name.lower() in fields}
    lacking = [x.name for x in source.columns if x.name not in found and not x.is_optional]
    if lacking and not may_lack:
        raise LakeError(f"it has no column {', '.join(lacking)}")
    return found


def kept_types(source: Source) -> dict[str, str]:
    """The columns of a part, in lower case as Trino has them."""
    types = {"plant_id": "varchar"}
    for column in source.columns:
        name = column.name.lower()
        if column.data_type == "id":
            types |= {name: "bigint", name + AS_TEXT: "varchar"}
        else:
            types[name] = SQL_TYPES[column.data_type]
    return types


def kept_columns(plant_id: str, source: Source, fields: Mapping[str, pa.Field]) -> str:
    """DuckDB's SQL for those columns, from a plant's."""
    values = [literal(plant_id)]
    for column in source.columns:
        field = fields.get(column.name)
        values += _id(column, field) if column.data_type == "id" else [_typed(column, field)]
    names = map(quoted, kept_types(source))
    return ", ".join(f"{value} as {name}" for value, name in zip(values, names, strict=True))


def part_query(plant_id: str, source: Source, fields: Mapping[str, pa.Field]) -> str:
    """DuckDB's SQL for the rows of a part, from those of a file that is named `published`."""
    rows = f"select {kept_columns(plant_id, source, fields)} from published"
    if not (sums := source.sums):
        return rows
    columns = (
        f"cast(sum({quoted(name)}) as {kind}) as {quoted(name)}"
        if name in sums.columns
        else quoted(name)
        for name, kind in kept_types(source).items()
    )
    return f"select {', '.join(columns)} from ({rows}) where (\n{sums.where}\n) group by all"


def text_ids_query(source: Source, rows: str) -> str:
    """For each column of ids, it counts those that are no whole numbers. Empty if it has none."""
    ids = [column.name for column in source.columns if column.data_type == "id"]
    counts = (f"count({quoted(name + AS_TEXT)}) as {quoted(name)}" for name in ids)
    return f"select {', '.join(counts)} from {rows}" if ids and rows else ""


def fleet_view(source: Source, rows: str, text_ids: Collection[str]) -> str:
    """`rows` is empty when no plant has any."""
    columns = (
        f"coalesce({quoted(column.name + AS_TEXT)}, cast({name} as varchar)) as {name}"
        if column.data_type == "id" and column.name.lower() in text_ids
        else name
        for column in source.columns
        for name in [quoted(column.name)]
    )
    rows = rows or f"(select {kept_columns('', source, {})} where false)"
    return (
        f"create or replace view {quoted(source.database, source.schema, source.name)} as "
        f"select plant_id, {', '.join(columns)} from {rows} as plants"
    )


def _meta(node: Any) -> dict[str, Any]:
    return {**node.meta, **node.config.meta}


def _is_optional(node: Any) -> bool:
    return _meta(node).get("optional") is True


def _id(column: Column, field: pa.Field | None) -> list[str]:
    if field is not None and pa.types.is_signed_integer(field.type):
        return [f"cast({quoted(field.name)} as bigint)", "cast(null as varchar)"]
    text = _typed(column, field)
    number = f"try_cast({text} as bigint)"
    # 01 is not 1.
    is_whole = f"cast({number} as varchar) = {text}"
    return [f"if({is_whole}, {number}, null)", f"if({is_whole}, null, {text})"]


def _typed(column: Column, field: pa.Field | None) -> str:
    wanted = SQL_TYPES[column.data_type]
    if field is None:
        return f"cast(null as {wanted})"
    value, kind = quoted(field.name), field.type
    is_fraction = pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    if pa.types.is_timestamp(kind) and kind.tz:
        value = f"make_timestamp(epoch_us({value}))"
    elif is_fraction and wanted == "varchar":
        # The code 7.0 in one table is the code 7 in another.
        whole = f"cast(cast({value} as decimal(38, 0)) as varchar)"
        return f"case when {value} = floor({value}) then {whole} else cast({value} as varchar) end"
    value = f"cast({value} as {wanted})"
    # As in a plant's marts, NaN and absurd numbers read as null.
    return f"case when abs({value}) < 1e30 then {value} end" if wanted == "double" else value
