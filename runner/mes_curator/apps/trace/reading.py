"""Reads a trace from the marts. It writes nothing."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from mes_curator.apps.pages.entities import Entity, labels
from mes_curator.apps.pages.marts import Marts
from mes_curator.apps.trace.content import OnHand, Question, Trace, TracedLot, UnknownLot
from mes_curator.apps.trace.links import some_of
from mes_curator.apps.trace.records import COLUMNS, FACTS, Records
from mes_curator.apps.trace.rows import Lot, Output, grouped, in_order
from mes_curator.apps.trace.search import Found, search
from mes_curator.base.printing import duration
from mes_curator.core.store.session import Session
from mes_curator.ops.checks.currency import Currency, read_currency
from mes_curator.ops.checks.status import GRACE


def read_trace(session: Session, question: Question) -> Trace:
    marts = Marts(session, COLUMNS, "A trace")
    # Before the rows, so that they are at least as new as it says.
    currency = read_currency(session.with_state_as_found(may_create=False), FACTS)
    cautions, places = list(_doubts(currency)), labels(list(marts.entities().values()))
    with session.engine.connect() as connection:
        records = Records(connection, marts, session.plan["sql"]["one_off"])
        start = _lots_asked_about(records, question, cautions)
        found = search(records, start, question.is_back, question.most_lots)
        lots = _described(records, found, places)
    if found.is_cut:
        cautions.insert(
            0,
            f"The trace stopped at its limit of lots, {question.most_lots:,}, so this list is not "
            "whole. `curator trace --max-lots` raises the limit.",
        )
    elif found.gaps:
        names = {lot.lot_no for lot in found.gaps}
        cautions.append(
            f"MES leaves open whether more is affected. Read the notes on {some_of(names)}."
        )
    return Trace(question, lots, currency.now, currency.through, found.is_cut, cautions)


def _doubts(currency: Currency) -> Iterator[str]:
    causes = list(currency.faults)
    if currency.disabled:
        causes.append(f"Disabled in staging_type_config: {', '.join(currency.disabled)}.")
    if currency.polled_at and (lag := currency.now - currency.polled_at) > GRACE:
        causes.append(f"MES was last read {duration(lag.total_seconds())} ago.")
    if currency.behind:
        causes.append("The marts have yet to read the newest rows, as for a moment in each cycle.")
    if causes:
        yield (
            f"The copy is behind MES, so lots can be missing. {' '.join(causes)} "
            "`curator status` says more."
        )


def _lots_asked_about(records: Records, question: Question, doubts: list[str]) -> set[Lot]:
    named = records.lots_named(records.spellings_of(question.lot_no))
    lots = {lot for known in named.values() for lot in known}
    if not lots:
        unknown = f"No lot {question.lot_no!r} was made, used or is in stock."
        raise UnknownLot(" ".join([unknown, *doubts]))
    if (typed := question.item_id) is None:
        return lots
    chosen = {lot for lot in lots if lot.item_id == typed} or {
        lot for lot in lots if (lot.item_id or "").strip().casefold() == typed.strip().casefold()
    }
    if not chosen:
        items = ", ".join(sorted({repr(lot.item_id) for lot in lots if lot.item_id})) or "none"
        unknown = f"The item {typed!r} has no lot {question.lot_no!r}. The items that do: {items}."
        raise UnknownLot(" ".join([unknown, *doubts]))
    return chosen


def _described(records: Records, found: Found, places: Mapping[int, str]) -> list[TracedLot]:
    names = {lot.lot_no for lot in found.places}
    outputs = grouped(((x.lot_no, x.item_id), x) for x in records.outputs("lot_no", names))
    stocks = grouped((stock.lot, stock) for stock in records.stocks(names))
    items = records.items({lot.item_id for lot in found.places if lot.item_id})
    lots = []
    for lot in sorted(found.places, key=lambda lot: (found.places[lot].depth, in_order(lot))):
        depth, via = found.places[lot]
        made = outputs.get(lot, [])
        on_hand = [
            OnHand(ent_id, _location(ent_id, places), _rounded(qty))
            for _, ent_id, qty in stocks.get(lot, [])
        ]
        _, description, unit = items.get(lot.item_id or "", (None, None, None))
        lots.append(
            TracedLot(
                depth=depth,
                lot_no=lot.lot_no,
                item_id=lot.item_id,
                item_desc=description,
                unit=unit,
                wo_ids=sorted({each.job.wo_id for each in made if each.job.wo_id}),
                qty_made=_qty_made(made) if made else None,
                qty_rejected=_rounded(sum(each.rejected_qty for each in made)) if made else None,
                qty_on_hand=_rounded(sum(each.qty for each in on_hand)),
                on_hand=sorted(on_hand, key=lambda each: each.location),
                is_inferred=lot not in found.certain,
                via_lot_no=via.lot_no if via else None,
                via_item_id=via.item_id if via else None,
                notes=sorted([*found.gaps.get(lot, ()), *found.lotless.get(lot, ())]),
            )
        )
    return lots


def _location(ent_id: int | None, names: Mapping[int, str]) -> str:
    return "No location" if ent_id is None else names.get(ent_id) or Entity(ent_id).name


def _qty_made(outputs: Sequence[Output]) -> float:
    """Each operation of a work order can report the same pieces, so only its largest counts."""
    if len(outputs) == 1:
        return _rounded(outputs[0].qty)
    by_operation: dict[str | None, Counter[str | None]] = {}
    for each in outputs:
        by_operation.setdefault(each.job.wo_id, Counter()).update({each.job.oper_id: each.qty})
    return _rounded(sum(max(totals.values()) for totals in by_operation.values()))


def _rounded(qty: float) -> float:
    """Without the trace that adding decimals leaves."""
    return round(qty, 9) + 0.0
