"""What a trace says, apart from where it is read and how it is shown."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from mes_curator.apps.pages.clock import Clock
from mes_curator.base.errors import CuratorError, SetupError

MOST_LOTS = 100_000
LONGEST_NAME = 254


class UnknownLot(CuratorError):
    pass


@dataclass(frozen=True)
class Question:
    lot_no: str
    is_back: bool = False
    item_id: str | None = None
    most_lots: int = MOST_LOTS

    def __post_init__(self) -> None:
        for what, name in (("lot", self.lot_no), ("item", self.item_id)):
            if name is None:
                continue
            # A surrogate is how Python passes on a byte that is no text.
            is_text = not any(x == "\0" or "\ud800" <= x <= "\udfff" for x in name)
            if not (name.strip() and len(name) <= LONGEST_NAME and is_text):
                raise SetupError(
                    f"Give the {what}'s name as text of 1 to {LONGEST_NAME} characters."
                )


@dataclass
class Portion:
    ent_id: int | None
    location: str
    qty: float


@dataclass
class InStock(Portion):
    status: str | None
    grade: str | None
    is_on_hold: bool


@dataclass
class Shipment(Portion):
    shipped_at_utc: datetime | None


@dataclass
class Move(Portion):
    """The place is where the goods went."""

    transferred_at_utc: datetime | None


@dataclass
class Total:
    """The finished goods of one item, each counted once."""

    item_id: str | None
    item_desc: str | None
    unit: str | None
    lots: int
    qty_made: float
    qty_received: float
    qty_rejected: float
    qty_on_hand: float
    qty_on_hold: float
    qty_in_production: float
    qty_used: float
    qty_shipped: float
    qty_unaccounted: float


@dataclass
class TracedLot:
    """docs/reference/output.md explains each field, since these are the names in the JSON."""

    depth: int
    lot_no: str
    item_id: str | None
    item_desc: str | None
    unit: str | None
    wo_ids: list[str]
    qty_made: float | None
    qty_rejected: float | None
    qty_on_hand: float
    on_hand: list[Portion]
    is_inferred: bool
    via_lot_no: str | None
    via_item_id: str | None
    notes: list[str]
    is_finished_good: bool
    qty_received: float
    qty_on_hold: float
    in_stock: list[InStock]
    qty_in_production: float
    in_production: list[Portion]
    qty_used: float
    qty_shipped: float
    shipments: list[Shipment]
    qty_unaccounted: float | None
    qty_reworked: float
    last_transfer: Move | None


@dataclass(frozen=True)
class Trace:
    question: Question
    # Nearest first.
    lots: list[TracedLot]
    read_at: datetime
    # The copy has what MES had at this time. None when that is unknown.
    current_through: datetime | None
    is_cut: bool
    # Why the list can be too short.
    cautions: list[str]
    # Why it cannot say where some goods are. The list of lots is none the shorter.
    remarks: list[str]
    finished_goods: list[Total]
    clock: Clock

    def via(self, lot: TracedLot) -> str:
        """With its item, where the name alone is that of several lots."""
        is_shared = self._lots_by_name[lot.via_lot_no] > 1
        return f"{lot.via_lot_no} ({lot.via_item_id})" if is_shared else lot.via_lot_no or "-"

    @cached_property
    def _lots_by_name(self) -> Counter[str | None]:
        return Counter(lot.lot_no for lot in self.lots)

    @property
    def headline(self) -> str:
        asked = [lot for lot in self.lots if not lot.depth]
        names = ", ".join(dict.fromkeys(lot.lot_no for lot in asked))
        count, levels = len(self.lots) - len(asked), self.lots[-1].depth
        others = f"{count:,} other lot{'s' * (count > 1)}" if count else "no other lot"
        others = f"at least {others}" if self.cautions and count else others
        subject = f"{others.capitalize()} went into {names}"
        sentence = subject if self.question.is_back else f"{names} went into {others}"
        sentence += f", in {levels} levels" if levels > 1 else ""
        sentence += ", as far as this list goes." if self.cautions and not count else "."
        shared = f" {len(asked)} lots have that name, and all are followed."
        return sentence + (shared if len(asked) > 1 else "")
