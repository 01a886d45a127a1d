"""The rows of MES that a trace goes by."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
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
    seq_no: str


@dataclass(eq=False, slots=True)
class End:
    """Where a material went: into a job, and into a lot where MES names one."""

    job: Job
    into: str | None


class Share(NamedTuple):
    """How much of a lot went to one end."""

    lot: Lot
    job: Job
    into: str | None
    qty: float


class Use(NamedTuple):
    """A job consumed materials. `into` is the lot that they went into, where MES names one."""

    job: Job
    into: str | None
    materials: list[Lot]
    # The items of the materials that have no lot.
    lotless: Sequence[str | None] = ()


class Output(NamedTuple):
    job: Job
    item_id: str | None
    lot_no: str | None
    qty: float
    rejected_qty: float
    is_byproduct: bool


class Stock(NamedTuple):
    ent_id: int | None
    status: str | None
    grade: str | None
    is_on_hold: bool
    qty: float


class Transfer(NamedTuple):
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


@dataclass(slots=True)
class Book:
    """All that MES has of one lot."""

    lot: Lot
    outputs: list[Output]
    stocks: list[Stock]
    transfers: list[Transfer]
    ends: list[End]
    qty_used: float = 0.0
    # A row of its consumption has no quantity, or a negative one.
    has_reversal: bool = False


class Books(dict[Lot, Book]):
    def __missing__(self, lot: Lot) -> Book:
        self[lot] = book = Book(lot, [], [], [], [])
        return book


class Item(NamedTuple):
    item_id: str | None
    description: str | None = None
    unit: str | None = None
    # Both by its class, and None without one.
    is_produced: int | None = None
    is_consumed: int | None = None


def materials_of(uses: Iterable[Use]) -> list[Lot]:
    return [lot for use in uses for lot in use.materials]


def lots_of(outputs: Iterable[Output]) -> list[Lot]:
    return [Lot(output.lot_no, output.item_id) for output in outputs if output.lot_no]


def added(quantities: Iterable[float]) -> float:
    """Without the trace that adding decimals leaves."""
    total = sum(quantities, 0.0)
    if total.is_integer():
        return total
    return round(total, 9 if abs(total) > 1e-6 else 6) + 0.0


def in_order(lot: Lot) -> tuple[str, str]:
    return lot.lot_no, lot.item_id or ""


def grouped(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    groups: dict[Key, list[Value]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups
