"""The rows of MES that a trace goes by."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Lot(NamedTuple):
    lot_no: str
    # None when MES has the lot only as the name of what a material went into.
    item_id: str | None


class Job(NamedTuple):
    wo_id: str | None
    oper_id: str | None
    seq_no: int | None


class Use(NamedTuple):
    """A job consumed a material. `into` is the lot that it went into, where MES names one."""

    job: Job
    item_id: str | None
    # None for a material that has no lot.
    material: Lot | None
    into: str | None
    qty: float


class Output(NamedTuple):
    job: Job
    item_id: str | None
    lot_no: str | None
    qty: float
    rejected_qty: float
    is_byproduct: bool


class Stock(NamedTuple):
    lot: Lot
    ent_id: int | None
    status: str | None
    grade: str | None
    is_on_hold: bool
    qty: float


class Transfer(NamedTuple):
    lot: Lot
    # None is outside the plant.
    from_ent_id: int | None
    to_ent_id: int | None
    at: datetime | None
    qty: float

    @property
    def is_out(self) -> bool:
        return self.to_ent_id is None

    @property
    def is_in(self) -> bool:
        return self.from_ent_id is None and not self.is_out


class Item(NamedTuple):
    item_id: str | None
    description: str | None = None
    unit: str | None = None
    # Both by its class, and None without one.
    is_produced: int | None = None
    is_consumed: int | None = None


def materials_of(uses: Iterable[Use]) -> list[Lot]:
    return [use.material for use in uses if use.material]


def lots_of(outputs: Iterable[Output]) -> list[Lot]:
    return [Lot(output.lot_no, output.item_id) for output in outputs if output.lot_no]


def added(quantities: Iterable[float]) -> float:
    """Without the trace that adding decimals leaves."""
    total = sum(quantities)
    return round(total, 9 if abs(total) > 1e-6 else 6) + 0.0


def in_order(lot: Lot) -> tuple[str, str]:
    return lot.lot_no, lot.item_id or ""


def grouped(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    groups: dict[Key, list[Value]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups
