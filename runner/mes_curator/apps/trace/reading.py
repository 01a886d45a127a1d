"""Reads a trace from the marts. It writes nothing."""

import time
from collections.abc import Iterator

from mes_curator.apps.pages.entities import labels
from mes_curator.apps.pages.marts import FOR_SHIFT_DAYS, Marts
from mes_curator.apps.trace.accounts import Accounts
from mes_curator.apps.trace.content import Question, Trace, UnknownLot
from mes_curator.apps.trace.links import some_of
from mes_curator.apps.trace.readers import open_readers
from mes_curator.apps.trace.records import COLUMNS, FACTS, Records
from mes_curator.apps.trace.rows import Lot
from mes_curator.apps.trace.search import search
from mes_curator.apps.trace.totals import finished_goods
from mes_curator.base.garbage import without_garbage_collection
from mes_curator.base.printing import duration
from mes_curator.base.staleness import STALE_AFTER_SECONDS
from mes_curator.core.store.session import Session
from mes_curator.ops.checks.currency import Currency, read_currency

# For the marts, which are behind for a moment in each cycle.
MOST_WAIT_SECONDS, LOOK_EVERY_SECONDS = 15.0, 0.25
# A site can do without these types. No link depends on them, but this does.
ONLY_FOR_ACCOUNTS = {"item_transfer": "what was sent out", "job_history": "what is in production"}


# A large trace makes a million objects.
@without_garbage_collection()
def read_trace(
    session: Session, question: Question, stale_after: float = STALE_AFTER_SECONDS
) -> Trace:
    marts = Marts(session, COLUMNS, "A trace")
    # Before the rows, so that they are at least as new as it says.
    currency = _caught_up(session.with_state_as_found(may_create=False), stale_after)
    cautions = list(_doubts(currency, stale_after))
    places = labels(list(marts.entities().values()))
    with open_readers(session.engine) as readers:
        records = Records(readers, marts, session.plan["sql"]["one_off"])
        start = _lots_asked_about(records, question, cautions)
        found = search(records, start, question.is_back, question.most_lots)
        traced = Accounts(records, found, places).lots()
        lots, totals = list(traced.values()), finished_goods(records, traced)
    if found.is_cut:
        cautions.insert(
            0,
            f"The trace stopped at its limit of lots, {question.most_lots:,}, so this list is not "
            "whole. `curator trace --max-lots` raises the limit.",
        )
    elif found.gaps:
        names = {records.shown(lot.lot_no) for lot in found.gaps}
        cautions.append(
            f"MES leaves open whether more is affected. Read the notes on {some_of(names)}."
        )
    remarks = [
        f"{name} is disabled in staging_type_config, so this does not show {what}."
        for name, what in ONLY_FOR_ACCOUNTS.items()
        if name in currency.disabled
    ]
    now, through = currency.now, currency.through
    times = [x.shipped_at_utc for lot in lots for x in lot.shipments]
    times += [lot.last_transfer.transferred_at_utc for lot in lots if lot.last_transfer]
    first = min([through or now, *(x for x in times if x and x.year >= 1900)])
    clock = marts.clock(first, now)
    return Trace(question, lots, now, through, found.is_cut, cautions, remarks, totals, clock)


def _caught_up(session: Session, stale_after: float) -> Currency:
    """Waits for marts that are behind, unless the list would be in doubt even then."""
    deadline = time.monotonic() + MOST_WAIT_SECONDS
    while True:
        currency = read_currency(session, FACTS, FOR_SHIFT_DAYS)
        if not currency.behind or _causes(currency, stale_after) or time.monotonic() >= deadline:
            return currency
        time.sleep(LOOK_EVERY_SECONDS)


def _causes(currency: Currency, stale_after: float) -> list[str]:
    """Those that waiting does not mend."""
    causes = list(currency.faults)
    if disabled := [name for name in currency.disabled if name not in ONLY_FOR_ACCOUNTS]:
        causes.append(f"Disabled in staging_type_config: {', '.join(disabled)}.")
    lag = (currency.now - (currency.polled_at or currency.now)).total_seconds()
    if lag > stale_after:
        causes.append(f"MES was last read {duration(lag)} ago.")
    return causes


def _doubts(currency: Currency, stale_after: float) -> Iterator[str]:
    causes = _causes(currency, stale_after)
    if currency.behind:
        causes.append("The marts have yet to read the newest rows.")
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
    chosen = {
        lot for lot in lots if (lot.item_id or "").strip().casefold() == typed.strip().casefold()
    }
    if not chosen:
        items = ", ".join(sorted({repr(lot.item_id) for lot in lots if lot.item_id})) or "none"
        unknown = f"The item {typed!r} has no lot {question.lot_no!r}. The items that do: {items}."
        raise UnknownLot(" ".join([unknown, *doubts]))
    return chosen
