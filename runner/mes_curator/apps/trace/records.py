"""What a trace reads of the marts."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import Any, Literal

import sqlalchemy as sa

from mes_curator.apps.pages.marts import DIMENSIONS, Marts, Query
from mes_curator.apps.trace.lookup import KEYS, Lookup, Row
from mes_curator.apps.trace.names import SPACES, Spellings, plain, spaced
from mes_curator.apps.trace.readers import Readers
from mes_curator.apps.trace.rows import (
    Book,
    Books,
    End,
    Item,
    Job,
    Lot,
    Output,
    Share,
    Stock,
    Transfer,
    Use,
    Value,
    grouped,
)
from mes_curator.base.errors import CuratorError

JOB = ("wo_id", "oper_id", "seq_no")
LOT = ("item_id", "lot_no")
END = (*JOB, "fg_lot_no")
OUTPUT = (*JOB, *LOT, "is_byproduct")
STOCK = (*LOT, "ent_id", "item_status_desc", "item_grade_desc", "is_on_hold")
TRANSFER = (*LOT, "from_ent_id", "to_ent_id", "transfer_time_utc", "qty_txd")
# The facts, then the names. Each with the columns that a trace reads of it.
FACTS = {
    "fct_consumption": [*END, *LOT, "qty_cons", *KEYS.values()],
    "fct_production": [*OUTPUT, "qty_prod", "rejected_qty", "wo_key", "lot_key"],
    "fct_inventory_status": [*STOCK, "qty_left", "lot_key"],
    "fct_transfer": [*TRANSFER, "lot_key"],
    "fct_running_job": [*JOB, "ent_id"],
}
COLUMNS = FACTS | {
    "dim_item": ["item_id", "item_desc", "uom_abbreviation", "is_produced", "is_consumed"],
    "dim_entity": ["ent_id", "ent_name", "ent_path"],
    "dim_shift": DIMENSIONS["dim_shift"],
}


class Records:
    """MES's rows, for one trace. It reads each once, and gives each name in one spelling."""

    def __init__(self, readers: Readers, marts: Marts, hint: str) -> None:
        self._lookup = Lookup(readers, hint)
        self._used, self._made, self._stock, self._moved, self._running = (marts[x] for x in FACTS)
        self._items = marts["dim_item"]
        self._lot_no, self._item, self._order, self._operation = (Spellings() for _ in range(4))
        self._spelt_as_made: dict[str, str] = {}
        self._books: dict[str, list[Book]] = {}
        self._outputs: dict[str, list[Output]] = {}
        self._uses: dict[str, dict[str, list[Use]]] = {"fg_lot_no": {}, "wo_id": {}}

    def books(self, lot_nos: set[str]) -> list[Book]:
        """Of the lots of those names that MES has any row of."""
        known = _filled(self._books, lot_nos, self._read_books)
        return [book for name in lot_nos for book in known[name]]

    def lots_named(self, lot_nos: set[str]) -> dict[str, list[Lot]]:
        """The lots of each name that MES has any row of. Or one with no item."""
        known = grouped((book.lot.lot_no, book.lot) for book in self.books(lot_nos))
        return {name: known.get(name, [Lot(name, None)]) for name in lot_nos}

    def outputs_by_order(self, wo_ids: set[str]) -> Mapping[str, list[Output]]:
        """It has at least those orders."""
        return _filled(self._outputs, wo_ids, partial(self._read_outputs, "wo_id"))

    def outputs(self, wo_ids: set[str]) -> list[Output]:
        known = self.outputs_by_order(wo_ids)
        return [output for name in wo_ids for output in known[name]]

    def uses(self, by: Literal["fg_lot_no", "wo_id"], names: set[str]) -> list[Use]:
        known = _filled(self._uses[by], names, partial(self._read_uses, by))
        return [use for name in names for use in known[name]]

    def shares(self, lots: Collection[Lot]) -> Iterator[Share]:
        """A row for each link, so ask only for the few lots whose Book does not say enough."""
        query = _sums(self._used, (*END, *LOT), "qty_cons")
        names = frozenset(lot.lot_no for lot in lots)
        for name, row in self._named(self._used, query, "lot_no", names):
            wo, operation, number, into, item, _, qty = row
            if (lot := Lot(name, self._item[item])) in lots:
                yield Share(lot, self._job(wo, operation, number), self._lot_no[into], qty or 0.0)

    @cached_property
    def items_stocked_in_lots(self) -> set[str | None]:
        """No fact has an index by item, and only the stock is small enough to read whole."""
        stock = self._stock.c
        query = sa.select(stock.item_id, sa.func.max(stock.lot_no)).group_by(stock.item_id)
        return {self._item[item] for item, lot in self._lookup.read(query) if spaced(lot or "")}

    def running_jobs(self) -> dict[Job, int | None]:
        """Each with its line."""
        jobs = self._running
        rows = self._lookup.read(sa.select(*_columns(jobs, jobs.c.keys())).order_by(jobs.c.ent_id))
        return {self._job(wo, step, number): ent_id for wo, step, number, ent_id in rows if wo}

    def spellings_of(self, typed: str) -> set[str]:
        """The lots that have the typed name, as MES spells it."""
        wanted = frozenset((typed.strip(SPACES), typed.strip()))
        columns = [(x, "lot_no") for x in (self._made, self._stock, self._used, self._moved)]
        found = (
            row[0]
            for mart, by in (*columns, (self._used, "fg_lot_no"))
            for row in self._lookup.rows(mart, sa.select(mart.c[by]).distinct(), by, wanted)
        )
        same = (name for name in found if plain(name) in map(plain, wanted))
        return set(filter(None, (self._lot_no[name] for name in same)))

    def shown(self, lot_no: str) -> str:
        """As the job that made the lot spelt it."""
        return self._spelt_as_made.get(lot_no, lot_no).strip(SPACES)

    def items(self) -> dict[str | None, Item]:
        rows = self._lookup.read(sa.select(self._items))
        return {self._item[row[0]]: Item(*row) for row in rows}

    def _read_books(self, names: frozenset[str]) -> Iterator[tuple[str, Book]]:
        books = Books()
        self._enter_uses(books, names)
        for name, output in self._read_outputs("lot_no", names):
            books[Lot(name, output.item_id)].outputs.append(output)
        query = _sums(self._stock, STOCK, "qty_left")
        for name, row in self._named(self._stock, query, "lot_no", names):
            item, _, ent_id, status, grade, is_on_hold, qty = row
            stock = Stock(ent_id, status, grade, is_on_hold == 1, qty)
            books[Lot(name, self._item[item])].stocks.append(stock)
        query = sa.select(*self._moved.c[TRANSFER])
        for name, row in self._named(self._moved, query, "lot_no", names):
            item, _, source, to, at, qty = row
            books[Lot(name, self._item[item])].transfers.append(
                Transfer(source, to, at, qty or 0.0)
            )
        return ((lot.lot_no, book) for lot, book in books.items())

    def _enter_uses(self, books: Books, names: frozenset[str]) -> None:
        def end(wo: str, operation: str, number: str, into: str) -> End:
            return End(self._job(wo, operation, number), self._lot_no[into])

        least = sa.func.min(sa.func.coalesce(self._used.c.qty_cons, sa.literal_column("0")))
        query = _sums(self._used, LOT, "qty_cons").add_columns(least)
        rows = self._lookup.packed_rows(self._used, query, "lot_no", names, END, end)
        for name, (item, _, qty, least_qty, ends) in self._among(rows, query, "lot_no", names):
            book = books[Lot(name, self._item[item])]
            book.ends += ends
            book.qty_used += qty or 0.0
            book.has_reversal |= least_qty <= 0

    def _read_uses(
        self, by: Literal["fg_lot_no", "wo_id"], names: frozenset[str]
    ) -> Iterator[tuple[str, Use]]:
        def material(item: str, lot: str) -> Lot:
            return Lot(self._lot_no[lot] or "", self._item[item])

        query = _sums(self._used, END)
        rows = self._lookup.packed_rows(self._used, query, by, names, LOT, material)
        for name, (wo, operation, number, into, found) in self._among(rows, query, by, names):
            lots, lotless = [x for x in found if x.lot_no], [x[1] for x in found if not x.lot_no]
            yield name, Use(self._job(wo, operation, number), self._lot_no[into], lots, lotless)

    def _read_outputs(
        self, by: Literal["lot_no", "wo_id"], names: frozenset[str]
    ) -> Iterator[tuple[str, Output]]:
        query = _sums(self._made, OUTPUT, "qty_prod", "rejected_qty")
        for name, row in self._named(self._made, query, by, names):
            wo, operation, number, item, lot, is_byproduct, qty, rejected = row
            job, lot_no = self._job(wo, operation, number), self._lot_no[lot]
            if lot_no and self._spelt_as_made.setdefault(lot_no, lot) > lot:
                self._spelt_as_made[lot_no] = lot
            quantities = qty or 0.0, rejected or 0.0
            yield name, Output(job, self._item[item], lot_no, *quantities, is_byproduct == 1)

    def _job(self, wo: str | None, operation: str | None, number: str) -> Job:
        return Job(self._order[wo], self._operation[operation], number)

    def _named(
        self, mart: sa.FromClause, query: Query, by: str, names: frozenset[str]
    ) -> Iterator[tuple[str, Row]]:
        return self._among(self._lookup.rows(mart, query, by, names), query, by, names)

    def _among(
        self, rows: Iterable[Row], query: Query, by: str, names: frozenset[str]
    ) -> Iterator[tuple[str, Row]]:
        """The rows whose column `by` has one of the names, each with that name."""
        place = query.selected_columns.keys().index(by)
        spelt = self._order if by == "wo_id" else self._lot_no
        for row in rows:
            if (name := spelt[row[place]]) and name in names:
                yield name, row
            elif name and self._lookup.engine == "mssql":
                raise CuratorError(
                    f"The database takes the {by} {row[place]!r} for the same as one that is "
                    "spelt otherwise, beyond letter case and spaces around it. A trace could "
                    "miss its links. Correct the spelling in MES."
                )


def _filled(
    known: dict[str, list[Value]],
    names: set[str],
    read: Callable[[frozenset[str]], Iterable[tuple[str, Value]]],
) -> dict[str, list[Value]]:
    """`known`, once it has the names. `read` gives each row with its name."""
    if unread := frozenset(names.difference(known)):
        found: dict[str, list[Value]] = {name: [] for name in unread}
        for name, row in read(unread):
            found[name].append(row)
        known |= found
    return known


def _sums(mart: sa.FromClause, by: tuple[str, ...], *summed: str) -> Query:
    sums = (sa.func.sum(mart.c[name]).label(name) for name in summed)
    return sa.select(*_columns(mart, by), *sums).group_by(*mart.c[by])


def _columns(mart: sa.FromClause, names: Iterable[str]) -> list[sa.ColumnElement[Any]]:
    """A job's number comes as the text that it has in a packed row, whatever its type."""
    number = sa.func.concat(mart.c.get("seq_no"), sa.literal_column("''")).label("seq_text")
    return [number if name == "seq_no" else mart.c[name] for name in names]
