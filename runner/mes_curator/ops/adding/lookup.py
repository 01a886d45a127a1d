"""Finds a table or a column by its name as a person types it."""

import difflib
import re
from collections.abc import Sequence
from typing import TypeVar

from mes_curator.base.errors import SetupError
from mes_curator.ops.adding.catalog import Catalog, Column, Table

Named = TypeVar("Named", Table, Column)
PART = r'\[(?:[^\]]|\]\])+\]|"(?:[^"]|"")+"|[^.\["]+'


def find_table(catalog: Catalog, typed: str) -> Table:
    """Takes `orders`, `dbo.orders`, `MES.dbo.orders` and `[Order Line]`, in any letter case."""
    if table := _find(catalog.tables, typed):
        return table
    *place, name = _parts(typed)
    expected = [catalog.database.lower(), catalog.schema.lower()]
    if place and [part.lower() for part in place] != expected[-len(place) :]:
        raise SetupError(
            f"'{typed}' is not in {catalog.database}.{catalog.schema}, the only schema that "
            "`curator add` reads. The vars mes_database and mes_schema say where MES is."
        )
    if table := _find(catalog.tables, name):
        return table
    by_lower = {table.name.lower(): table.name for table in catalog.tables}
    close = difflib.get_close_matches(name.lower(), by_lower, 1, 0.7)
    guess = f"Did you mean '{by_lower[close[0]]}'? " if close else ""
    raise SetupError(
        f"MES has no table '{name}' in {catalog.database}.{catalog.schema}. "
        f"{guess}{where_to_look(catalog)}"
    )


def where_to_look(catalog: Catalog) -> str:
    rights = (
        " SQL Server also hides each table on which this login has no right. Use a login that can "
        f"read MES, or have a DBA grant this one VIEW DEFINITION on the schema {catalog.schema}."
    )
    where = "The vars mes_database and mes_schema say where MES is."
    return where + (rights if catalog.hides_tables else "")


def find_column(table: Table, typed: str, option: str) -> Column:
    if column := _find(table.columns, typed) or _find(table.columns, _unquoted(typed)):
        return column
    names = ", ".join(column.name for column in table.columns)
    raise SetupError(f"{option}: {table.name} has no column '{typed}'. Its columns: {names}.")


def find_columns(table: Table, typed: Sequence[str], option: str) -> tuple[Column, ...]:
    """Each of `typed` is a name, or several with commas between them."""
    words = []
    for text in typed:
        words += [text] if _find(table.columns, _unquoted(text)) else text.split(",")
    return tuple(dict.fromkeys(find_column(table, word, option) for word in words))


def _find(things: Sequence[Named], typed: str) -> Named | None:
    for each in things:
        if each.name in (typed, typed.strip()):
            return each
    alike = [each for each in things if each.name.lower() == typed.strip().lower()]
    if len(alike) > 1:
        names = " or ".join(each.name for each in alike)
        raise SetupError(f"'{typed}' could be {names}. Give it in its letter case.")
    return alike[0] if alike else None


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
