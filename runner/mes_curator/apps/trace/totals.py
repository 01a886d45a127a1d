"""The finished goods of a trace, summed so that no goods count twice and none hide."""

from collections.abc import Mapping

from mes_curator.apps.trace.content import Total, TracedLot
from mes_curator.apps.trace.records import Records
from mes_curator.apps.trace.rows import Lot, added, grouped


def finished_goods(records: Records, lots: Mapping[Lot, TracedLot]) -> list[Total]:
    """By item, since units differ. What went into another of these lots counts only there."""
    finished = {lot: traced for lot, traced in lots.items() if traced.is_finished_good}
    ends = {
        (wo_id, into)
        for lot, traced in finished.items()
        for wo_id in traced.wo_ids
        for into in (lot.lot_no, None)
    }
    books = (x for x in records.books({lot.lot_no for lot in finished}) if x.lot in finished)
    shares = records.shares(
        {book.lot for book in books if any((x.job.wo_id, x.into) in ends for x in book.ends)}
    )
    repacked = grouped((x.lot, x.qty) for x in shares if (x.job.wo_id, x.into) in ends)
    by_item = grouped(
        ((x.item_id, x.item_desc, x.unit), _part(x, added(repacked.get(lot, ()))))
        for lot, x in finished.items()
    )
    totals = []
    for (item_id, description, unit), parts in by_item.items():
        sums = {name: added(x[name] for x in parts) for name in parts[0]}
        totals.append(Total(item_id, description, unit, len(parts), **sums))
    return sorted(totals, key=lambda total: total.item_id or "")


def _part(lot: TracedLot, repacked: float) -> dict[str, float]:
    made = lot.qty_made or 0.0
    repacked = min(repacked, made)
    return {
        "qty_made": made - repacked,
        "qty_received": lot.qty_received,
        "qty_rejected": (lot.qty_rejected or 0.0) - lot.qty_reworked,
        "qty_on_hand": lot.qty_on_hand,
        "qty_on_hold": lot.qty_on_hold,
        "qty_in_production": lot.qty_in_production,
        "qty_used": lot.qty_used - repacked,
        "qty_shipped": lot.qty_shipped,
        # One lot's surplus does not find another's goods.
        "qty_unaccounted": max(lot.qty_unaccounted or 0.0, 0.0),
    }
