"""Finds a table or a column by its name as a person types it."""

import difflib
import re
from collections.abc import Sequence

from mes_curator.base.errors import SetupError
from mes_curator.ops.adding.catalog import Catalog, Column, Table

PART = r'\[(?:[^\]]|\]\])+\]|"(?:[^"]|"")+"|[^.\["]+'


def find_table(catalog: Catalog, typed: str) -> Table:
    """Takes `orders`, `dbo.orders`, `MES.dbo.orders` and `[Order Line]`, in any letter case."""
    tables = {table.name: table for table in catalog.tables}
    if found := _matches(list(tables), typed):
        return tables[_only(found, typed)]
    *place, name = _parts(typed)
    expected = [catalog.database.lower(), catalog.schema.lower()]
    if place and [part.lower() for part in place] != expected[-len(place) :]:
        raise SetupError(
            f"'{typed}' is not in {catalog.database}.{catalog.schema}, the only schema that "
            "`curator add` reads. The vars mes_database and mes_schema say where MES is."
        )
    if found := _matches(list(tables), name):
        return tables[_only(found, typed)]
    raise SetupError(
        f"MES has no table '{name}' in {catalog.database}.{catalog.schema}. "
        f"{_suggestion(list(tables), name)}{where_to_look(catalog)}"
    )


def where_to_look(catalog: Catalog) -> str:
    rights = (
        " SQL Server also hides each table on which this login has no right. Use a login that can "
        f"read MES, or have a DBA grant this one VIEW DEFINITION on the schema {catalog.schema}."
    )
    where = "The vars mes_database and mes_schema say where MES is."
    return where + (rights if catalog.hides_tables else "")


def find_column(table: Table, typed: str, option: str) -> Column:
    columns = {column.name: column for column in table.columns}
    found = _matches(list(columns), typed) or _matches(list(columns), _unquoted(typed))
    if not found:
        raise SetupError(
            f"{option}: {table.name} has no column '{typed}'. Its columns: {', '.join(columns)}."
        )
    return columns[_only(found, typed)]


def find_columns(table: Table, typed: Sequence[str], option: str) -> tuple[Column, ...]:
    """Each of `typed` is a name, or several with commas between them."""
    names = [column.name for column in table.columns]
    words = [
        word
        for text in typed
        for word in ([text] if _matches(names, _unquoted(text)) else text.split(","))
    ]
    return tuple(dict.fromkeys(find_column(table, word, option) for word in words))


def _matches(names: list[str], typed: str) -> list[str]:
    exact = [name for name in names if name in (typed, typed.strip())]
    return exact[:1] or [name for name in names if name.lower() == typed.strip().lower()]


def _only(found: list[str], typed: str) -> str:
    if len(found) > 1:
        raise SetupError(f"'{typed}' could be {' or '.join(found)}. Give it in its letter case.")
    return found[0]


def _parts(typed: str) -> list[str]:
    text = typed.strip()
    if not re.fullmatch(rf"(?:{PART})(?:\.(?:{PART}))*", text):
        return [text]
    return [_unquoted(part) for part in re.findall(PART, text)]


def _unquoted(typed: str) -> str:
    text = typed.strip()
    if len(text) > 2 and text[0] + text[-1] in ("[]", '""'):
        return text[1:-1].replace(text[-1] * 2, text[-1])
    return text


def _suggestion(names: list[str], typed: str) -> str:
    by_lower = {name.lower(): name for name in names}
    close = difflib.get_close_matches(typed.lower(), by_lower, 1, 0.7)
    return f"Did you mean '{by_lower[close[0]]}'? " if close else ""
