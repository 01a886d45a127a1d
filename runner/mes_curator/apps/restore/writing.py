"""Writes rows to the copy a batch at a time, in each driver's quickest way."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa
from pyarrow import csv

from mes_curator.apps.lake.exact import as_text
from mes_curator.apps.restore.plan import Column

# SQL Server locks a whole table once a statement has 5,000 locks, and logs each row.
SQL_SERVER_BATCH_ROWS = 4_000
COPY_BYTES = 1 << 20

Batch: TypeAlias = pa.Table | pa.Buffer


def run(connection: sa.Connection, statements: Iterable[str]) -> None:
    for statement in filter(str.strip, statements):
        connection.exec_driver_sql(statement, execution_options={"no_parameters": True})


def batches(database: str, rows: pa.Table) -> list[Batch]:
    """One for each transaction. This needs no connection, so it can run while another is sent."""
    if database == "mssql":
        starts = range(0, len(rows), SQL_SERVER_BATCH_ROWS)
        return [rows.slice(start, SQL_SERVER_BATCH_ROWS) for start in starts]
    if database == "duckdb":
        return [rows]
    arrays = [
        as_text(a.combine_chunks()) if pa.types.is_binary(a.type) else a for a in rows.columns
    ]
    text = pa.BufferOutputStream()
    csv.write_csv(pa.table(arrays, rows.column_names), text, csv.WriteOptions(include_header=False))
    return [text.getvalue()]


def insert(
    connection: sa.Connection, relation: str, columns: Sequence[Column], batch: Batch
) -> None:
    into = f"{relation} ({', '.join(column['sql'] for column in columns)})"
    cursor: Any = connection.connection.cursor()
    try:
        if connection.dialect.name == "postgresql":
            copy = f"copy {into} from stdin (format csv, encoding utf8)"
            cursor.copy_expert(copy, pa.BufferReader(batch), COPY_BYTES)
        elif connection.dialect.name == "duckdb":
            cursor.register("curator_batch", batch)
            cursor.execute(f"insert into {into} select * from curator_batch")
            cursor.unregister("curator_batch")
        else:
            _insert_many(cursor, into, columns, batch)
    except connection.dialect.loaded_dbapi.Error as error:
        raise sa.exc.DBAPIError(None, None, error) from error


def _insert_many(cursor: Any, into: str, columns: Sequence[Column], rows: pa.Table) -> None:
    # For a parameter that is always null, the driver would ask the server for its type. That
    # fails for a temporary table, and an error can end the transaction.
    is_sent = [array.null_count < len(array) for array in rows.columns]
    values = ", ".join(
        _parameter(column) if sent else "null"
        for column, sent in zip(columns, is_sent, strict=True)
    )
    columns = list(compress(columns, is_sent))
    rows = rows.select(list(compress(range(len(is_sent)), is_sent)))
    if hasattr(cursor, "fast_executemany"):
        # pyodbc cannot ask the server for the types of a temporary table's parameters.
        cursor.fast_executemany = True
        cursor.setinputsizes(list(_sizes(columns, rows)))
    by_row = zip(*(array.to_pylist() for array in rows.columns), strict=True)
    cursor.executemany(f"insert into {into} values ({values})", list(by_row))


def _is_bytes(column: Column) -> bool:
    return "binary" in column["type"] or column["type"] == "image"


def _sizes(columns: Sequence[Column], rows: pa.Table) -> Iterator[tuple[int, int, int]]:
    """ODBC's SQL_VARBINARY or SQL_WVARCHAR. A size of 0 is (max), which is sent more slowly."""
    for column, values in zip(columns, rows.columns, strict=True):
        longest = pc.max(pc.binary_length(values)).as_py() or 1
        yield -3 if _is_bytes(column) else -9, longest if longest <= 4000 else 0, 0


def _parameter(column: Column) -> str:
    """Each is text or bytes. A cast to a type of text would cut a long value short in silence."""
    kind = column["type"]
    if _is_bytes(column):
        return "convert(varbinary(max), ?)"
    if kind in ("geography", "geometry", "hierarchyid", "sql_variant"):
        return f"convert(varbinary({8000 if kind == 'sql_variant' else 'max'}), ?, 1)"
    return "cast(? as datetime2(7))" if kind in ("datetime", "smalldatetime") else "?"
