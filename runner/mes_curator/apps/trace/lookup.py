"""Looks names up in the indexes of the facts, a batch at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import chain
from typing import Any, NamedTuple

import sqlalchemy as sa

from mes_curator.apps.pages.exact_text import UNREADABLE
from mes_curator.apps.pages.marts import Query
from mes_curator.apps.trace.names import Lowered, key, spaced
from mes_curator.apps.trace.readers import Readers
from mes_curator.base.errors import CuratorError

Row = Sequence[Any]
# The indexed column by which each kind of name is found.
KEYS = {"wo_id": "wo_key", "lot_no": "lot_key", "fg_lot_no": "fg_lot_key"}
# A server reads the whole table for a long list, and DuckDB does for any.
NAMES_A_QUERY = {"mssql": 500, "postgresql": 500, "duckdb": 20_000}


class Separators(NamedTuple):
    of_rows: str
    of_values: str


# The second are for names that contain one of the first.
SEPARATORS = (Separators("~", "|"), Separators("<row 7f3a9c1e>", "<value 7f3a9c1e>"))


class Lookup:
    def __init__(self, readers: Readers, hint: str) -> None:
        self.engine, self._readers, self._hint = readers.engine, readers, hint
        # Several facts are asked for the same names.
        self._batches = lru_cache(1)(partial(_batches, self.engine))

    def read(self, query: Query) -> Sequence[Row]:
        with self._readers.connection() as connection:
            return connection.execute(query.suffix_with(self._hint)).all()

    def rows(
        self, mart: sa.FromClause, query: Query, by: str, names: frozenset[str]
    ) -> Iterator[Row]:
        """The rows with those names, and with any others that have the same keys."""
        read = partial(_rows, self._with_keys(mart, query, by))
        return chain.from_iterable(self._readers.each(read, self._batches(names)))

    def packed_rows(
        self,
        mart: sa.FromClause,
        groups: Query,
        by: str,
        names: frozenset[str],
        packed: Sequence[str],
        unpack: Callable[..., object],
    ) -> Iterator[Row]:
        """As `rows`, each with one more value: what `unpack` makes of its distinct members.

        `unpack` is given the columns `packed` as text, which is empty for null. They travel as one
        text for each group, since a row for each member takes far longer to read.
        """
        columns: list[sa.ColumnElement[Any]] = [mart.c[name] for name in packed]
        if self.engine == "mssql":
            # It refuses to join texts of two collations, or over 8,000 bytes unless they are (max).
            columns = [sa.cast(x, sa.Unicode()).collate("database_default") for x in columns]
        ways = [
            (
                separators,
                self._with_keys(mart, _packing(groups, columns, separators), by),
                cache(lambda text, at=separators.of_values: unpack(*text.split(at))),
            )
            for separators in SEPARATORS
        ]

        def read(connection: sa.Connection, keys: list[str]) -> tuple[Sequence[Row], str, Any]:
            for separators, query, member in ways:
                rows = _rows(query, connection, keys)
                if _come_apart(rows, separators, len(packed)):
                    return rows, separators.of_rows, member
            raise CuratorError(
                f"A trace cannot read a name in {', '.join(packed)} of consumption, so it "
                "could miss links. Look for one that is not valid text, and correct it in MES."
            )

        # `unpack` stays in this thread, since it notes the first spelling of each name.
        for rows, separator, member in self._readers.each(read, self._batches(names)):
            for row in rows:
                yield *row[:-2], list(set(map(member, row[-1].split(separator))))

    def _with_keys(self, mart: sa.FromClause, query: Query, by: str) -> Query:
        column = mart.c[KEYS[by]]
        if self.engine == "mssql":
            is_wanted = column.in_(sa.bindparam("keys", expanding=True, type_=Lowered()))
            return query.where(is_wanted).suffix_with(self._hint)
        return query.where(column == sa.any_(sa.bindparam("keys")))


def _rows(query: Query, connection: sa.Connection, keys: list[str]) -> Sequence[Row]:
    return connection.execute(query, {"keys": keys}).all()


def _batches(engine: str, names: frozenset[str]) -> list[list[str]]:
    if engine == "mssql" and (broken := [name for name in names if UNREADABLE in name]):
        raise CuratorError(
            f"A trace cannot look up {min(broken)!r}, so it could miss links. That name is not "
            "valid text. Correct it in MES."
        )
    keys = sorted(set(map(spaced if engine == "mssql" else key, names)))
    size = NAMES_A_QUERY[engine]
    return [keys[start : start + size] for start in range(0, len(keys), size)]


def _packing(groups: Query, columns: Sequence[sa.ColumnElement[Any]], way: Separators) -> Query:
    of_rows, of_values = (sa.literal_column(f"'{each}'", sa.Unicode()) for each in way)
    member = sa.func.concat(*[part for column in columns for part in (of_values, column)][1:])
    return groups.add_columns(sa.func.count(), sa.func.string_agg(member, of_rows))


def _come_apart(rows: Sequence[Row], separators: Separators, width: int) -> bool:
    """Whether the texts have just the separators that the database put in."""
    return all(
        row[-1].count(separators.of_rows) == row[-2] - 1
        and row[-1].count(separators.of_values) == row[-2] * (width - 1)
        for row in rows
    )
