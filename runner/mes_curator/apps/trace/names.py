"""Names that differ only in letter case, or in spaces around them, are one name."""

import re
from typing import Any

import sqlalchemy as sa

NOT_IN_A_KEY = re.compile("[^!-~]")
# A scanner or a spreadsheet adds these. Each counts as a space.
SPACES = " \t\n\r\xa0"
AS_SPACES = str.maketrans(dict.fromkeys(SPACES, " "))


def spaced(name: str) -> str:
    return (name if name.isprintable() else name.translate(AS_SPACES)).strip(" ")


def plain(name: str) -> str:
    return spaced(name).lower()


def key(name: str) -> str:
    """As the macro default__name_key gives it."""
    return NOT_IN_A_KEY.sub("", name).lower()


class Lowered(sa.TypeDecorator[str]):
    """A name that the database turns into a key, as the macro sqlserver__name_key does."""

    impl, cache_ok = sa.Unicode, True

    def bind_expression(self, bindparam: sa.BindParameter[str]) -> sa.ColumnElement[Any]:
        return sa.func.lower(bindparam)


class Spellings(dict[str | None, str | None]):
    """Gives the first spelling seen of each name, and None for a blank one."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def __missing__(self, text: str | None) -> str | None:
        name = "" if text is None else str(text).strip(SPACES)
        self[text] = first = self._first.setdefault(plain(name), name) if name else None
        return first
