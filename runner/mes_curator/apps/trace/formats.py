"""A trace as text for a terminal, as JSON and as CSV."""

import csv
import io
import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from mes_curator.apps.pages.clock import Local
from mes_curator.apps.trace.content import InStock, Total, Trace, TracedLot
from mes_curator.apps.trace.rows import added
from mes_curator.base.printing import duration, printable, quantity, table

INFERRED = (
    "Inferred: MES does not name a link on the way to this lot, so it may or may not be affected."
)
COUNTED_ONCE = "Goods that were repacked or reworked into another finished lot count only there."
MOST_SHIPMENTS_SHOWN = 5
TOTALS = {
    "Made": "qty_made",
    "Returned or received": "qty_received",
    "Rejected": "qty_rejected",
    "In stock": "qty_on_hand",
    "Of that on hold": "qty_on_hold",
    "In production": "qty_in_production",
    "Used": "qty_used",
    "Sent out": "qty_shipped",
    "Unaccounted": "qty_unaccounted",
}
# A sheet can refer to the CSV's columns by their places.
BEFORE_CAUTION = (
    *("depth", "lot_no", "item_id", "item_desc", "unit", "wo_ids", "qty_made", "qty_rejected"),
    *("qty_on_hand", "on_hand", "is_inferred", "via_lot_no", "via_item_id", "notes"),
)
IN_WHEREABOUTS = {"in_stock", "in_production", "shipments", "last_transfer"}
# A spreadsheet reads such a cell as a formula, a number, a date or a truth value.
NOT_READ_AS_TEXT = re.compile(
    r"[\W\d_]|(true|false)\s*$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d",
    re.IGNORECASE,
)
# Where a spreadsheet that splits at semicolons or tabs would begin a formula.
INNER_FORMULA = re.compile(r"(?<=[;\t\r\n])(?=[\s\"]*[=+\-@])")


def as_text(trace: Trace) -> str:
    header = ("depth", "lot", "item", "work order", "made", "on hand", "where", "via", "")
    rows = (
        (
            lot.depth,
            lot.lot_no,
            lot.item_id or "?",
            ", ".join(lot.wo_ids) or "-",
            "-" if lot.qty_made is None else quantity(lot.qty_made, lot.unit),
            quantity(lot.qty_on_hand, lot.unit),
            "; ".join(account(trace, lot, MOST_SHIPMENTS_SHOWN)) or "-",
            trace.via(lot),
            ", ".join(marks(lot)),
        )
        for lot in trace.lots
    )
    parts = [printable(trace.headline)]
    if trace.finished_goods:
        totals = ((x.item_id or "?", x.lots, *figures(x).values()) for x in trace.finished_goods)
        labels = ("finished goods", "lots", *map(str.lower, TOTALS))
        parts.append(f"{table(labels, totals)}\n{COUNTED_ONCE}")
    return "\n\n".join((*parts, table(header, rows), "\n".join(map(printable, _notes(trace)))))


def marks(lot: TracedLot) -> list[str]:
    return ["inferred"] * lot.is_inferred + ["finished good"] * lot.is_finished_good


def figures(total: Total) -> dict[str, str]:
    return {label: quantity(getattr(total, name), total.unit) for label, name in TOTALS.items()}


def account(trace: Trace, lot: TracedLot, most_shipments: int | None = None) -> list[str]:
    """Where the lot's quantity is, in phrases."""
    return [f"{qty} {words}" for qty, words in _entries(trace, lot, most_shipments)]


def _entries(
    trace: Trace, lot: TracedLot, most_shipments: int | None = None
) -> list[tuple[str, str]]:
    shown, others = (
        lot.shipments[:most_shipments],
        lot.shipments[most_shipments or len(lot.shipments) :],
    )
    parts = [
        *((x.qty, f"in stock at {x.location}{_state(x)}") for x in lot.in_stock),
        *((x.qty, f"in production on {x.location}") for x in lot.in_production),
        *(
            (x.qty, f"sent out from {x.location}{_on(trace, x.shipped_at_utc, x.ent_id)}")
            for x in shown
        ),
    ]
    sums = {
        f"sent out in {len(others):,} more, which the CSV lists": sum(x.qty for x in others),
        "received" if lot.qty_made is None else "returned": lot.qty_received,
        "used in other lots": added((lot.qty_used, -lot.qty_reworked)),
        "rejected, then used in other lots": lot.qty_reworked,
        "rejected": added((lot.qty_rejected or 0, -lot.qty_reworked)),
        f"unaccounted for{_last_transfer(trace, lot)}": max(lot.qty_unaccounted or 0, 0),
        "more than was made or received": max(-(lot.qty_unaccounted or 0), 0),
    }
    parts += [(qty, words) for words, qty in sums.items() if qty]
    return [(quantity(qty, lot.unit), words) for qty, words in parts]


def _state(stock: InStock) -> str:
    names = ", ".join(filter(None, (stock.status, stock.grade)))
    return (", ON HOLD" if stock.is_on_hold else "") + (f" ({names})" if names else "")


def _last_transfer(trace: Trace, lot: TracedLot) -> str:
    if not (move := lot.last_transfer):
        return ""
    when = _on(trace, move.transferred_at_utc, move.ent_id)
    return f" (last transfer: {quantity(move.qty, lot.unit)} to {move.location}{when})"


def _on(trace: Trace, at: datetime | None, ent_id: int | None) -> str:
    return f" on {trace.clock.text(at, ent_id)}" if at else ""


def _notes(trace: Trace) -> Iterator[str]:
    if any(lot.is_inferred for lot in trace.lots):
        yield INFERRED
    yield from (f"{lot.lot_no}: {note}" for lot in trace.lots for note in lot.notes)
    if through := trace.current_through:
        age = duration((trace.read_at - through).total_seconds())
        yield f"The copy has what MES had at {trace.clock.text(through)}, {age} ago."
    yield from trace.remarks
    yield from (f"CAUTION: {caution}" for caution in trace.cautions)


def _places(lot: TracedLot) -> str:
    if len(lot.on_hand) == 1:
        return lot.on_hand[0].location
    return ", ".join(f"{each.location} ({quantity(each.qty)})" for each in lot.on_hand)


def as_json(trace: Trace) -> str:
    answer = {
        "lot_no": trace.question.lot_no,
        "direction": _direction(trace),
        "is_complete": not trace.cautions,
        "is_cut": trace.is_cut,
        "cautions": trace.cautions,
        "current_through_utc": trace.current_through,
        "lots": trace.lots,
        "finished_goods": trace.finished_goods,
        "remarks": trace.remarks,
    }
    return json.dumps(answer, default=_for_json)


def _for_json(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    return vars(value)


def as_csv(trace: Trace) -> bytes:
    """Every row has the cautions and the time, so that no sorting or filtering loses them."""
    through = trace.current_through
    ending = {
        "remark": " ".join(trace.remarks),
        "current_through": trace.clock.local(through) if through else "Unknown",
        "current_through_utc": through and through.replace(microsecond=0),
    }
    rows = [
        {
            "traced_lot_no": trace.lots[0].lot_no,
            "direction": _direction(trace),
            **{name: getattr(lot, name) for name in BEFORE_CAUTION},
            "caution": " ".join(trace.cautions),
            **{name: value for name, value in vars(lot).items() if name not in IN_WHEREABOUTS},
            "wo_ids": ", ".join(lot.wo_ids),
            "on_hand": _places(lot),
            "is_inferred": int(lot.is_inferred),
            "notes": " ".join(lot.notes),
            "is_finished_good": int(lot.is_finished_good),
            "whereabouts": "; ".join(f"{words}: {qty}" for qty, words in _entries(trace, lot)),
            **ending,
        }
        for lot in trace.lots
    ]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(rows[0])
    writer.writerows([_cell(value) for value in row.values()] for row in rows)
    # Without the byte order mark, Excel reads the machine's code page.
    return text.getvalue().encode("utf-8-sig")


def file_name(trace: Trace) -> str:
    return "trace-" + re.sub(r"[^\w.-]", "", trace.question.lot_no) + ".csv"


def _cell(value: object) -> object:
    if isinstance(value, Local):
        time, zone = value
        return f"{time:%Y-%m-%d %H:%M}{zone}"
    if not isinstance(value, str):
        return value
    return ("'" if NOT_READ_AS_TEXT.match(value) else "") + INNER_FORMULA.sub("'", value)


def _direction(trace: Trace) -> str:
    return "back" if trace.question.is_back else "forward"
