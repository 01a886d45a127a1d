"""What a trace reads of the marts. It looks names up in the indexes of the facts."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any, Literal

import sqlalchemy as sa

from mes_curator.apps.pages.marts import DIMENSIONS, Marts, Query
from mes_curator.apps.trace.names import SPACES, Lowered, Spellings, key, plain, spaced
from mes_curator.apps.trace.rows import (
    Item,
    Job,
    Lot,
    Output,
    Stock,
    Transfer,
    Use,
    grouped,
    lots_of,
)
from mes_curator.base.errors import CuratorError

JOB = ("wo_id", "oper_id", "seq_no")
LOT = ("item_id", "lot_no")
USE = (*JOB, *LOT, "fg_lot_no")
OUTPUT = (*JOB, *LOT, "is_byproduct")
STOCK = (*LOT, "ent_id", "item_status_desc", "item_grade_desc", "is_on_hold")
TRANSFER = (*LOT, "from_ent_id", "to_ent_id", "transfer_time_utc", "qty_txd")
# The indexed column by which each kind of name is found.
KEYS = {"wo_id": "wo_key", "lot_no": "lot_key", "fg_lot_no": "fg_lot_key"}
# The facts, then the names. Each with the columns that a trace reads of it.
FACTS = {
    "fct_consumption": [*USE, "qty_cons", *KEYS.values()],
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
# A server reads the whole table for a long list, and DuckDB does for any.
NAMES_A_QUERY = {"mssql": 500, "postgresql": 500, "duckdb": 20_000}


class Records:
    """MES's rows, for one trace. It reads each once, and gives each name in one spelling."""

    def __init__(self, connection: sa.Connection, marts: Marts, hint: str) -> None:
        self._connection, self._hint = connection, hint
        self._used, self._made, self._stock, self._moved, self._running = (marts[x] for x in FACTS)
        self._items = marts["dim_item"]
        self._uses: dict[tuple[str, str], list[Use]] = defaultdict(list)
        self._outputs: dict[tuple[str, str], list[Output]] = defaultdict(list)
        self._stocks: dict[str, list[Stock]] = defaultdict(list)
        self._transfers: dict[str, list[Transfer]] = defaultdict(list)
        self._lot_no, self._item, self._order, operations = (Spellings() for _ in range(4))
        self._spelt_as_made: dict[str, str] = {}
        # Many rows have the same job, or the same lot.
        self._job = cache(lambda wo, step, number: Job(self._order[wo], operations[step], number))
        self._lot = cache(
            lambda lot, item: Lot(name, self._item[item]) if (name := self._lot_no[lot]) else None
        )

    def uses(self, by: Literal["lot_no", "fg_lot_no", "wo_id"], names: set[str]) -> list[Use]:
        unread = {name for name in names if (by, name) not in self._uses}
        for name, row in self._look_up(self._used, _sums(self._used, USE, "qty_cons"), by, unread):
            wo, operation, number, item, lot, into, qty = row
            job, material = self._job(wo, operation, number), self._lot(lot, item)
            use = Use(job, self._item[item], material, self._lot_no[into], qty or 0.0)
            self._uses[by, name].append(use)
        return [use for name in names for use in self._uses[by, name]]

    def outputs(self, by: Literal["lot_no", "wo_id"], names: set[str]) -> list[Output]:
        query = _sums(self._made, OUTPUT, "qty_prod", "rejected_qty")
        unread = {name for name in names if (by, name) not in self._outputs}
        for name, row in self._look_up(self._made, query, by, unread):
            wo, operation, number, item, lot, is_byproduct, qty, rejected = row
            job, lot_no = self._job(wo, operation, number), self._lot_no[lot]
            self._outputs[by, name].append(
                Output(
                    job, self._item[item], lot_no, qty or 0.0, rejected or 0.0, is_byproduct == 1
                )
            )
            if lot_no:
                self._spelt_as_made[lot_no] = min(lot, self._spelt_as_made.get(lot_no, lot))
        return [output for name in names for output in self._outputs[by, name]]

    def stocks(self, lot_nos: set[str]) -> list[Stock]:
        query = _sums(self._stock, STOCK, "qty_left")
        unread = {name for name in lot_nos if name not in self._stocks}
        for name, row in self._look_up(self._stock, query, "lot_no", unread):
            item, _, ent_id, status, grade, is_on_hold, qty = row
            lot = Lot(name, self._item[item])
            self._stocks[name].append(Stock(lot, ent_id, status, grade, is_on_hold == 1, qty))
        return [stock for name in lot_nos for stock in self._stocks[name]]

    def transfers(self, lot_nos: set[str]) -> list[Transfer]:
        query = sa.select(*self._moved.c[TRANSFER])
        unread = {name for name in lot_nos if name not in self._transfers}
        for name, row in self._look_up(self._moved, query, "lot_no", unread):
            item, _, source, to, at, qty = row
            lot = Lot(name, self._item[item])
            self._transfers[name].append(Transfer(lot, source, to, at, qty or 0.0))
        return [transfer for name in lot_nos for transfer in self._transfers[name]]

    @cached_property
    def items_stocked_in_lots(self) -> set[str | None]:
        """No fact has an index by item, and only the stock is small enough to read whole."""
        stock = self._stock.c
        query = sa.select(stock.item_id, sa.func.max(stock.lot_no)).group_by(stock.item_id)
        return {self._item[item] for item, lot in self._read(query) if spaced(lot or "")}

    def running_jobs(self) -> dict[Job, int | None]:
        """Each with its line."""
        rows = self._read(sa.select(self._running).order_by(self._running.c.ent_id))
        return {self._job(wo, step, number): ent_id for wo, step, number, ent_id in rows if wo}

    def lots_named(self, lot_nos: set[str]) -> dict[str, list[Lot]]:
        """The lots of each name that MES has any row of. Or one with no item."""
        lots = {use.material for use in self.uses("lot_no", lot_nos) if use.material}
        lots |= set(lots_of(self.outputs("lot_no", lot_nos)))
        lots |= {each.lot for each in self.stocks(lot_nos)}
        lots |= {each.lot for each in self.transfers(lot_nos)}
        known = grouped((lot.lot_no, lot) for lot in lots)
        return {name: known.get(name, [Lot(name, None)]) for name in lot_nos}

    def spellings_of(self, typed: str) -> set[str]:
        """The lots that have the typed name, as MES spells it."""
        wanted = {typed.strip(SPACES), typed.strip()}
        columns = [(x, "lot_no") for x in (self._made, self._stock, self._used, self._moved)]
        found = (
            row[0]
            for mart, by in (*columns, (self._used, "fg_lot_no"))
            for row in self._with_keys(mart, sa.select(mart.c[by]).distinct(), by, wanted)
        )
        same = (name for name in found if plain(name) in map(plain, wanted))
        return set(filter(None, (self._lot_no[name] for name in same)))

    def shown(self, lot_no: str) -> str:
        """As the job that made the lot spelt it."""
        return self._spelt_as_made.get(lot_no, lot_no).strip(SPACES)

    def items(self) -> dict[str | None, Item]:
        rows = self._read(sa.select(self._items))
        return {self._item[row[0]]: Item(*row) for row in rows}

    def _look_up(
        self, mart: sa.FromClause, query: Query, by: str, names: Collection[str]
    ) -> Iterator[tuple[str, Sequence[Any]]]:
        """The rows whose column `by` has one of the names, each with that name."""
        place = query.selected_columns.keys().index(by)
        spelt = self._order if by == "wo_id" else self._lot_no
        for row in self._with_keys(mart, query, by, names):
            if (name := spelt[row[place]]) and name in names:
                yield name, row
            elif name and self._connection.engine.name == "mssql":
                raise CuratorError(
                    f"The database takes the {by} {row[place]!r} for the same as one that is "
                    "spelt otherwise, beyond letter case and spaces around it. A trace could "
                    "miss its links. Correct the spelling in MES."
                )

    def _with_keys(
        self, mart: sa.FromClause, query: Query, by: str, names: Collection[str]
    ) -> Iterator[Sequence[Any]]:
        """The rows with those names, and with any others that have the same keys."""
        engine = self._connection.engine.name
        keys = sorted(set(map(spaced if engine == "mssql" else key, names)))
        kind = Lowered() if engine == "mssql" else sa.Unicode()
        query = query.where(mart.c[KEYS[by]].in_(sa.bindparam("keys", expanding=True, type_=kind)))
        for start in range(0, len(keys), NAMES_A_QUERY[engine]):
            yield from self._read(query, keys=keys[start : start + NAMES_A_QUERY[engine]])

    def _read(self, query: Query, **values: object) -> Iterable[Sequence[Any]]:
        return self._connection.execute(query.suffix_with(self._hint), values).all()


def _sums(mart: sa.FromClause, by: tuple[str, ...], *summed: str) -> Query:
    sums = (sa.func.sum(mart.c[name]).label(name) for name in summed)
    return sa.select(*mart.c[by], *sums).group_by(*mart.c[by])
