"""Reads the board, or one shift, from the marts."""

from dataclasses import replace
from datetime import date, datetime

import sqlalchemy as sa

from mes_curator.apps.pages.entities import Entity, labels
from mes_curator.apps.pages.events import MOST_SPANS, event_kind, reason_name
from mes_curator.apps.pages.marts import Marts
from mes_curator.apps.pages.totals import totals_of
from mes_curator.apps.serve import queries
from mes_curator.apps.serve.content import LOSSES, Board, Event, LostTime, Run, Shift
from mes_curator.core.store.session import Session
from mes_curator.ops.checks.currency import Currency, MartProgress, read_currency


class BoardReader:
    def __init__(self) -> None:
        self._marts: Marts | None = None
        # For each mart, the last poll of MES that it was seen to have read.
        self._caught_up: dict[str, datetime] = {}

    def board(self, session: Session) -> Board:
        marts, currency = self._begin(session)
        return _read(marts, queries.newest_shifts(marts, currency.now), currency)

    def shift(self, session: Session, ent_id: int, when: date | datetime) -> Board | None:
        marts, currency = self._begin(session)
        board = _read(marts, queries.first_shift(marts, ent_id, when), currency)
        if not board.shifts:
            return None
        (neighbours,) = marts.read(queries.neighbours(marts, ent_id, board.shifts[0].start))
        return replace(board, **neighbours)

    def _begin(self, session: Session) -> tuple[Marts, Currency]:
        """After an idle hour, a mart that has a new row to read is not an hour behind."""
        self._marts = self._marts or Marts(session, queries.COLUMNS, "The board")
        currency, progress = read_currency(session, queries.FACTS), {}
        for name, (built_at, is_behind) in currency.marts.items():
            if currency.polled_at and not is_behind:
                self._caught_up[name] = currency.polled_at
            current_at = max(built_at, self._caught_up.get(name, built_at))
            progress[name] = MartProgress(current_at, is_behind)
        return self._marts, replace(currency, marts=progress)


def _read(marts: Marts, chosen: sa.Subquery, currency: Currency) -> Board:
    entities = marts.entities()
    rows = marts.read(marts.in_shifts("fct_oee_shift", chosen))
    lines = [entities.get(row["ent_id"]) or Entity(row["ent_id"]) for row in rows]
    names = labels(lines)
    shifts = {
        _key(row): _shift(row, replace(line, ent_name=names[line.ent_id]))
        for row, line in zip(rows, lines, strict=True)
    }
    # A cycle can add a shift between two of these queries.
    events = marts.read(marts.newest_events(chosen))
    for row in reversed(events[:MOST_SPANS]):
        if shift := shifts.get(_key(row)):
            shift.events.append(_event(row))
    for row in marts.read(queries.runs(marts, chosen)):
        if shift := shifts.get(_key(row)):
            item = row["item_desc"] or row["item_id"]
            shift.runs.append(Run(row["wo_id"], item, row["start_utc"], row["end_utc"]))
    for row in marts.read(queries.losses(marts, chosen)):
        if shift := shifts.get(_key(row)):
            _add_loss(shift, row)

    if through := currency.through:
        # An open shift's last event ends at the marts' last build, which a poll does not show.
        built = (x.events[-1].end for x in shifts.values() if x.events and x.is_open(through))
        through = min(through, max(built, default=through))
    ordered = sorted(shifts.values(), key=lambda x: (x.entity.name.casefold(), x.entity.ent_id))
    is_cut = len(events) > MOST_SPANS
    return Board(currency.now, through, currency.faults, list(entities.values()), ordered, is_cut)


def _key(row: sa.RowMapping) -> tuple[int, datetime]:
    return row["ent_id"], row["shift_start_utc"]


def _shift(row: sa.RowMapping, line: Entity) -> Shift:
    start, local = row["shift_start_utc"], row["shift_start_local"]
    return Shift(
        entity=line,
        name=(row["shift_desc"] or "").strip() or "Shift",
        day=row["shift_day"],
        start=start,
        end=row["shift_end_utc"],
        utc_offset=local - start if local else None,
        totals=totals_of(row),
        losses={loss: LostTime(*look) for loss, look in LOSSES.items()},
    )


def _event(row: sa.RowMapping) -> Event:
    return Event(
        began=row["event_time_utc"],
        start=row["start_utc"],
        end=row["end_utc"],
        kind=event_kind(row),
        reason=reason_name(row),
        is_runtime=bool(row["is_runtime"]),
        is_pending=bool(row["is_reason_pending"]),
    )


def _add_loss(shift: Shift, row: sa.RowMapping) -> None:
    loss = shift.losses.setdefault(row["loss"], LostTime(row["loss"], LOSSES["unknown"][1]))
    loss.seconds += row["seconds"]
    if row["reas_cd"] is not None:
        name = reason_name({**row, "reas_desc": row["utilization"] or row["item"]})
        loss.by_reason[name] = loss.by_reason.get(name, 0) + row["seconds"]
