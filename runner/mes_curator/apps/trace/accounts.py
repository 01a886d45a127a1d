"""Where each lot's quantity is.

What was made or received is rejected, in stock, in production, used, sent out or unaccounted for.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from mes_curator.apps.pages.entities import Entity
from mes_curator.apps.trace.content import InStock, Move, Portion, Shipment, TracedLot
from mes_curator.apps.trace.records import Records
from mes_curator.apps.trace.rows import (
    Book,
    Books,
    Item,
    Lot,
    Output,
    Stock,
    Transfer,
    added,
    grouped,
)
from mes_curator.apps.trace.search import Found


class Accounts:
    def __init__(self, records: Records, found: Found, places: Mapping[int, str]) -> None:
        self._records, self._found, self._places = records, found, places
        books = records.books({lot.lot_no for lot in found.places})
        self._books = Books({book.lot: book for book in books})
        shares = records.shares({x.lot for x in books if x.has_reversal})
        # Of the lots with a reversal, those of which some stays in another.
        self._passed_on = {x.lot for x in shares if x.qty > 0 and x.into != x.lot.lot_no}
        self._items, self._running = records.items(), records.running_jobs()
        uses = records.uses("wo_id", {job.wo_id for job in self._running if job.wo_id})
        # By name, the lines that put materials into a lot now.
        self._begun = grouped(
            (x.into, self._running[x.job]) for x in uses if x.job in self._running
        )

    def lots(self) -> dict[Lot, TracedLot]:
        """Nearest first."""
        places = self._found.places
        order = sorted(
            (
                depth,
                self._records.shown(lot.lot_no),
                self._item(lot).item_id or "",
                number,
                lot,
                via,
            )
            for number, (lot, (depth, via)) in enumerate(places.items())
        )
        return {lot: self._lot(lot, shown, depth, via) for depth, shown, _, _, lot, via in order}

    def _lot(self, lot: Lot, shown: str, depth: int, via: Lot | None) -> TracedLot:
        """Most lots have no stock and no transfer, and a large trace is quick by skipping those."""
        found, item, book = self._found, self._item(lot), self._books[lot]
        made, used = book.outputs, added((book.qty_used,))
        qty_made, rejected = _qty_made(made), added([x.rejected_qty for x in made])
        in_stock, by_place, on_hand, on_hold = [], [], 0.0, 0.0
        if book.stocks:
            in_stock = self._in_stock(book.stocks)
            places = grouped(((x.ent_id, x.location), x.qty) for x in in_stock)
            by_place = [Portion(*place, added(each)) for place, each in places.items()]
            on_hand = added(x.qty for x in in_stock)
            on_hold = added(x.qty for x in in_stock if x.is_on_hold)
        shipments, shipped, received = [], 0.0, 0.0
        if book.transfers:
            shipments = self._shipments(book.transfers)
            shipped = added(x.qty for x in shipments)
            received = _qty_received(book.transfers, bool(made))
        rest = added((qty_made, received, -rejected, -on_hand, -used, -shipped))
        # Rejects that were used count as both. MES shows that only by the surplus.
        if reworked := max(min(rejected, used, -rest), 0.0) + 0.0:
            rest = added((rest, reworked))
        on_lines, unaccounted = 0.0, rest
        if in_production := self._in_production(lot, made, rest):
            on_lines = added(x.qty for x in in_production)
            unaccounted = added((rest, -on_lines))
        is_made = bool(made or item.is_produced)
        return TracedLot(
            depth=depth,
            lot_no=shown,
            item_id=item.item_id,
            item_desc=item.description,
            unit=item.unit,
            wo_ids=sorted({each.job.wo_id for each in made if each.job.wo_id}),
            qty_made=qty_made if made else None,
            qty_rejected=rejected if made else None,
            qty_on_hand=on_hand,
            on_hand=by_place,
            is_inferred=lot not in found.certain,
            via_lot_no=self._records.shown(via.lot_no) if via else None,
            via_item_id=self._item(via).item_id if via else None,
            notes=sorted([*found.gaps.get(lot, ()), *found.lotless.get(lot, ())]),
            is_finished_good=is_made and (shipped > 0 or self._is_end_product(book, item)),
            qty_received=received,
            qty_on_hold=on_hold,
            in_stock=in_stock,
            qty_in_production=on_lines,
            in_production=in_production,
            qty_used=used,
            qty_shipped=shipped,
            shipments=shipments,
            qty_unaccounted=unaccounted if made or received else None,
            qty_reworked=reworked,
            last_transfer=(
                self._last_move(book.transfers) if book.transfers and unaccounted > 0 else None
            ),
        )

    def _is_end_product(self, book: Book, item: Item) -> bool:
        if item.is_produced or item.is_consumed:
            return not item.is_consumed
        if book.has_reversal:
            return book.lot not in self._passed_on
        return all(end.into == book.lot.lot_no for end in book.ends)

    def _in_stock(self, stocks: Iterable[Stock]) -> list[InStock]:
        placed = (
            InStock(
                x.ent_id, self._place(x.ent_id), added([x.qty]), x.status, x.grade, x.is_on_hold
            )
            for x in stocks
        )
        return sorted(placed, key=lambda x: (x.location, x.status or "", x.grade or ""))

    def _shipments(self, transfers: Iterable[Transfer]) -> list[Shipment]:
        sent = (
            Shipment(x.from_ent_id, self._place(x.from_ent_id), x.qty, x.at)
            for x in transfers
            if x.is_out
        )
        return sorted(sent, key=lambda x: (x.shipped_at_utc or datetime.min, x.location, x.qty))

    def _last_move(self, transfers: Iterable[Transfer]) -> Move | None:
        """To an entity, which can be a depot or a customer."""
        moves = (
            Move(x.to_ent_id, self._place(x.to_ent_id), x.qty, x.at)
            for x in transfers
            if not x.is_out
        )
        return max(
            moves, key=lambda x: (x.transferred_at_utc or datetime.min, x.location), default=None
        )

    def _in_production(self, lot: Lot, made: Sequence[Output], rest: float) -> list[Portion]:
        """What running jobs have reported of the lot, as far as that is nowhere else."""
        if not made:
            return [
                Portion(x, self._place(x), 0.0)
                for x in dict.fromkeys(self._begun.get(lot.lot_no, ()))
            ]
        if not (running := [x for x in made if x.job in self._running]):
            return []
        by_line = grouped((self._running[x.job], x.qty - x.rejected_qty) for x in running)
        portions = []
        for line in sorted(by_line, key=self._place):
            if (qty := min(added(by_line[line]), rest)) > 0:
                portions.append(Portion(line, self._place(line), qty))
                rest = added((rest, -qty))
        return portions

    def _item(self, lot: Lot) -> Item:
        if not (item := self._items.get(lot.item_id)):
            item = self._items[lot.item_id] = Item(lot.item_id)
        return item

    def _place(self, ent_id: int | None) -> str:
        return "No location" if ent_id is None else self._places.get(ent_id) or Entity(ent_id).name


def _qty_made(outputs: Sequence[Output]) -> float:
    """Each operation of a work order can report the same pieces, so only its largest counts."""
    if len(outputs) == 1:
        return added([outputs[0].qty])
    by_operation: dict[str | None, Counter[str | None]] = {}
    for each in outputs:
        by_operation.setdefault(each.job.wo_id, Counter()).update({each.job.oper_id: each.qty})
    return added(max(totals.values()) for totals in by_operation.values())


def _qty_received(transfers: Sequence[Transfer], is_made: bool) -> float:
    """Of a lot that was made here, only returns count. An earlier receipt books its output in."""
    receipts = [x for x in transfers if x.is_in]
    if is_made and receipts:
        first_sent = min((x.at for x in transfers if x.is_out and x.at), default=datetime.max)
        receipts = [x for x in receipts if x.at and x.at > first_sent]
    return added(x.qty for x in receipts)
