"""What a trace reads of the marts. Each query looks some names up in one index."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, Literal

import sqlalchemy as sa

from mes_curator.apps.pages.marts import Marts, Query
from mes_curator.apps.trace.rows import Job, Lot, Output, Stock, Use, grouped, lots_of
from mes_curator.base.errors import CuratorError

JOB = ("wo_id", "oper_id", "seq_no")
# The facts, then the names. Each with the columns that a trace reads of it.
FACTS = {
    "fct_consumption": [*JOB, "item_id", "lot_no", "fg_lot_no"],
    "fct_production": [*JOB, "item_id", "lot_no", "qty_prod", "rejected_qty"],
    "fct_inventory_on_hand": ["item_id", "lot_no", "ent_id", "qty_left"],
}
COLUMNS = FACTS | {
    "dim_item": ["item_id", "item_desc", "uom_abbreviation"],
    "dim_entity": ["ent_id", "ent_name", "ent_path"],
}
# A server reads the whole table for a long list, and DuckDB does for any.
NAMES_A_QUERY = {"mssql": 500, "postgresql": 500, "duckdb": 20_000}


class Records:
    """MES's rows, for one trace. It reads each lot's output and stock once.

    Names that MES takes for equal come in one spelling.
    """

    def __init__(self, connection: sa.Connection, marts: Marts, hint: str) -> None:
        self._connection, self._hint = connection, hint
        self._used, self._made, self._stock = (marts[name] for name in FACTS)
        self._items = marts["dim_item"]
        self._outputs: dict[tuple[str, str], list[Output]] = defaultdict(list)
        self._stocks: dict[str, list[Stock]] = defaultdict(list)
        self._ignores_case, ignores_spaces = self._is_equal("A"), self._is_equal("a ")
        self._spelt = spelt = _Spellings(self._ignores_case, ignores_spaces)
        # Many rows have the same job, or the same lot.
        self._job = cache(lambda wo, operation, number: Job(spelt[wo], spelt[operation], number))
        self._lot = cache(
            lambda lot, item: Lot(name, spelt[item]) if (name := spelt[lot]) else None
        )

    def uses(self, by: Literal["lot_no", "fg_lot_no", "wo_id"], names: set[str]) -> list[Use]:
        rows = self._look_up(sa.select(self._used).distinct(), by, names)
        spelt, job, material = self._spelt, self._job, self._lot
        return [
            Use(job(wo, operation, number), spelt[item], material(lot, item), spelt[into])
            for _, (wo, operation, number, item, lot, into) in rows
        ]

    def outputs(self, by: Literal["lot_no", "wo_id"], names: set[str]) -> list[Output]:
        made, spelt = self._made.c, self._spelt
        keys = made[*JOB, "item_id", "lot_no"]
        sums = (sa.func.sum(made[name]).label(name) for name in ("qty_prod", "rejected_qty"))
        unread = {name for name in names if (by, name) not in self._outputs}
        for name, row in self._look_up(sa.select(*keys, *sums).group_by(*keys), by, unread):
            wo, operation, number, item, lot, qty, rejected = row
            job = self._job(wo, operation, number)
            output = Output(job, spelt[item], spelt[lot], qty or 0.0, rejected or 0.0)
            self._outputs[by, name].append(output)
        return [output for name in names for output in self._outputs[by, name]]

    def orders_in_steps(self, wo_ids: Collection[str]) -> set[str]:
        """Those of which more than one operation has reported output."""
        made = self._made.c
        is_several = sa.func.min(made.oper_id) != sa.func.max(made.oper_id)
        query = sa.select(made.wo_id).group_by(made.wo_id).having(is_several)
        return {name for name, _ in self._look_up(query, "wo_id", wo_ids)}

    def stocks(self, lot_nos: set[str]) -> list[Stock]:
        keys = self._stock.c["item_id", "lot_no", "ent_id"]
        query = sa.select(*keys, sa.func.sum(self._stock.c.qty_left).label("qty")).group_by(*keys)
        unread = {name for name in lot_nos if name not in self._stocks}
        for name, (item, _, ent_id, qty) in self._look_up(query, "lot_no", unread):
            self._stocks[name].append(Stock(Lot(name, self._spelt[item]), ent_id, qty))
        return [stock for name in lot_nos for stock in self._stocks[name]]

    def lots_named(self, lot_nos: set[str]) -> dict[str, list[Lot]]:
        """The lots of each name that were made, are in stock or were used. Or one with no item."""
        query = sa.select(*self._used.c["item_id", "lot_no"]).distinct()
        used = self._look_up(query, "lot_no", lot_nos)
        lots = {Lot(name, self._spelt[item]) for name, (item, _) in used}
        lots |= set(lots_of(self.outputs("lot_no", lot_nos)))
        lots |= {stock.lot for stock in self.stocks(lot_nos)}
        known = grouped((lot.lot_no, lot) for lot in lots)
        return {name: known.get(name, [Lot(name, None)]) for name in lot_nos}

    def spellings_of(self, typed: str) -> set[str]:
        """The lots that have the typed name. With none, those that differ in case or spaces."""
        columns = [x.c.lot_no for x in (self._made, self._stock, self._used)]
        columns.append(self._used.c.fg_lot_no)
        tests: list[Callable[[Any], Any]] = [lambda name: name.in_([typed, typed.strip()])]
        # This reads whole tables, and a database that ignores case has no need of it.
        if not self._ignores_case:
            plain = sa.func.lower(sa.literal(typed.strip(), sa.Unicode))
            tests.append(lambda name: sa.func.lower(sa.func.ltrim(sa.func.rtrim(name))) == plain)
        for test in tests:
            queries = (sa.select(each).where(test(_text(each))).distinct() for each in columns)
            found = (self._spelt[row[0]] for query in queries for row in self._read(query))
            if names := set(filter(None, found)):
                return names
        return set()

    def items(self, item_ids: Collection[str]) -> dict[str, Sequence[Any]]:
        """Each item's id, description and unit."""
        return dict(self._look_up(sa.select(self._items), "item_id", item_ids))

    def _look_up(
        self, query: Query, by: str, names: Collection[str]
    ) -> Iterator[tuple[str, Sequence[Any]]]:
        """The rows whose column `by` has one of the names, each with that name."""
        place = query.selected_columns.keys().index(by)
        size = NAMES_A_QUERY[self._connection.engine.name]
        column, ordered = _text(query.selected_columns[by]), sorted(names)
        query = query.where(column.in_(sa.bindparam("names", expanding=True)))
        for start in range(0, len(ordered), size):
            for row in self._read(query, names=ordered[start : start + size]):
                name = self._spelt[row[place]]
                if name is None or name not in names:
                    raise CuratorError(
                        f"The database takes the {by} {row[place]!r} for the same as one that is "
                        "spelt otherwise, beyond letter case and spaces at its end. A trace could "
                        "miss its links. Correct the spelling in MES."
                    )
                yield name, row

    def _is_equal(self, other: str) -> bool:
        """Whether a lot named `a` is the lot named `other`, by the collation of MES."""
        no_lot = sa.select(_text(self._used.c.lot_no)).where(sa.false()).scalar_subquery()
        is_equal = sa.case((sa.func.coalesce(no_lot, "a") == other, 1), else_=0)
        return any(row[0] for row in self._read(sa.select(is_equal.label("is_equal"))))

    def _read(self, query: Query, **values: object) -> Iterable[Sequence[Any]]:
        return self._connection.execute(query.suffix_with(self._hint), values).all()


class _Spellings(dict[str | None, str | None]):
    """Gives the first spelling seen of each name, and None for a blank one."""

    def __init__(self, ignores_case: bool, ignores_spaces: bool) -> None:
        self._ignores_case, self._ignores_spaces = ignores_case, ignores_spaces
        self._first: dict[str, str] = {}

    def __missing__(self, text: str | None) -> str | None:
        name = None
        if text is not None and str(text).strip(" "):
            name = str(text).rstrip(" ") if self._ignores_spaces else str(text)
            name = self._first.setdefault(name.lower(), name) if self._ignores_case else name
        self[text] = name
        return name


def _text(column: sa.ColumnElement[Any]) -> sa.ColumnElement[str]:
    """For a comparison, so that the names are sent as Unicode."""
    return sa.type_coerce(column, sa.Unicode)
