"""A trace as text for a terminal, as JSON and as CSV."""

import csv
import io
import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from mes_curator.apps.trace.content import Trace, TracedLot
from mes_curator.base.printing import duration, printable, quantity, table

INFERRED = (
    "Inferred: MES does not name a link on the way to this lot, so it may or may not be affected."
)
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
            whereabouts(lot) or "-",
            trace.via(lot),
            "inferred" if lot.is_inferred else "",
        )
        for lot in trace.lots
    )
    return "\n\n".join(
        (printable(trace.headline), table(header, rows), "\n".join(map(printable, _notes(trace))))
    )


def _notes(trace: Trace) -> Iterator[str]:
    if any(lot.is_inferred for lot in trace.lots):
        yield INFERRED
    yield from (f"{lot.lot_no}: {note}" for lot in trace.lots for note in lot.notes)
    if through := trace.current_through:
        age = duration((trace.read_at - through).total_seconds())
        yield f"The copy has what MES had at {through:%Y-%m-%d %H:%M} UTC, {age} ago."
    yield from (f"CAUTION: {caution}" for caution in trace.cautions)


def whereabouts(lot: TracedLot) -> str:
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
    }
    return json.dumps(answer, default=_for_json)


def _for_json(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    return vars(value)


def as_csv(trace: Trace) -> bytes:
    """Every row has the cautions, so that no sorting or filtering loses them."""
    rows = [
        {
            "traced_lot_no": trace.lots[0].lot_no,
            "direction": _direction(trace),
            **vars(lot),
            "wo_ids": ", ".join(lot.wo_ids),
            "on_hand": whereabouts(lot),
            "is_inferred": int(lot.is_inferred),
            "notes": " ".join(lot.notes),
            "caution": " ".join(trace.cautions),
        }
        for lot in trace.lots
    ]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(rows[0])
    writer.writerows([_cell(value) for value in row.values()] for row in rows)
    # Without the byte order mark, Excel reads the machine's code page.
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    return ("'" if NOT_READ_AS_TEXT.match(value) else "") + INNER_FORMULA.sub("'", value)


def _direction(trace: Trace) -> str:
    return "back" if trace.question.is_back else "forward"
