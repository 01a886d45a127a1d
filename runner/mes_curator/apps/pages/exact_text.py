"""Text from SQL Server, whose driver empties a value that has half of a surrogate pair."""

from typing import Any

import sqlalchemy as sa

ENCODING = "utf-16-le"
# What such a half is read as.
UNREADABLE = "\ufffd"
# In characters. A longer type has to be (max), which makes the driver fetch a row at a time.
LONGEST = 4000


class ExactText(sa.TypeDecorator[str]):
    """Travels as bytes, as in the macro text_as_bytes. Only the outermost select has the cast."""

    impl, cache_ok = sa.Unicode, True

    def __init__(self, is_long: bool) -> None:
        super().__init__()
        self.is_long = is_long

    def column_expression(self, colexpr: sa.ColumnElement[Any]) -> sa.ColumnElement[Any]:
        text = sa.cast(colexpr, sa.NVARCHAR(None if self.is_long else LONGEST))
        as_bytes = sa.cast(text, sa.VARBINARY(None if self.is_long else 2 * LONGEST))
        return sa.type_coerce(as_bytes, self)

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> str | None:
        return None if value is None else str(value, ENCODING, "replace")


def typed_columns(engine: sa.Engine, table: sa.FromClause) -> list[sa.ColumnClause[Any]]:
    """The table's columns, of which those of text are read exactly. Fails if it cannot be read."""
    with engine.connect() as connection:
        result = connection.execute(sa.select(table).where(sa.false()))
        described = result.cursor.description or ()
        result.close()
    return [
        sa.column(column.name, ExactText(is_long=not 0 < size <= LONGEST))
        if engine.name == "mssql" and kind is str and size is not None
        else sa.column(column.name)
        for column, (_, kind, _, size, *_) in zip(table.c, described, strict=True)
    ]
