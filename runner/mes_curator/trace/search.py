"""Follows lots a level at a time, and meets each once, so that a cycle ends. No I/O.

A recursive query could not do that on SQL Server, where it has to follow every path.
The links are those of the mart fct_lot_genealogy, and a test holds the two equal. Where that mart
has a link with no end, this looks further, since a recall that stopped there would be too short.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol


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


class Output(NamedTuple):
    job: Job
    item_id: str | None
    lot_no: str | None
    qty: float
    rejected_qty: float


class Records(Protocol):
    """MES's rows. Names that MES takes for equal come in one spelling."""

    def uses_of(self, lot_nos: Collection[str]) -> Iterable[Use]: ...
    def uses_into(self, lot_nos: Collection[str]) -> Iterable[Use]: ...
    def unnamed_uses(self, wo_ids: Collection[str]) -> Iterable[Use]: ...
    def outputs_of_lots(self, lot_nos: Collection[str]) -> Mapping[str, Sequence[Output]]: ...
    def outputs_of_orders(self, wo_ids: Collection[str]) -> Mapping[str, Sequence[Output]]: ...
    def lots_named(self, lot_nos: Collection[str]) -> Mapping[str, Collection[Lot]]: ...


class Links(NamedTuple):
    """Each of `near` is linked to each of `far`. A job can have a thousand of both."""

    near: list[Lot]
    far: list[Lot]
    is_inferred: bool


class Place(NamedTuple):
    depth: int
    # A lot that is linked to this one, and is one level nearer.
    via: Lot | None


@dataclass
class Found:
    places: dict[Lot, Place]
    # The lots to which there is a way with no inferred link.
    certain: set[Lot] = field(default_factory=set)
    # Where MES gives no lot to follow, in sentences.
    notes: dict[Lot, set[str]] = field(default_factory=lambda: defaultdict(set))
    is_cut: bool = False


def search(records: Records, start: Collection[Lot], is_back: bool, most_lots: int) -> Found:
    found = Found({lot: Place(0, None) for lot in start})
    walk = _Walk(records, found.notes)
    named: dict[Lot, list[Lot]] = defaultdict(list)
    level, depth = set(start), 0
    while level and not found.is_cut:
        depth += 1
        nearer: dict[Lot, Lot] = {}
        for near, far, is_inferred in walk.back(level) if is_back else walk.forward(level):
            for lot in () if is_inferred else near:
                named[lot] += far
            for lot in far:
                if lot not in found.places and (lot not in nearer or not is_inferred):
                    nearer[lot] = near[0]
        room = max(most_lots - len(found.places), 0)
        found.is_cut = len(nearer) > room
        level = set(sorted(nearer, key=in_order)[:room] if found.is_cut else nearer)
        found.places |= {lot: Place(depth, nearer[lot]) for lot in level}

    reached = list(start)
    while reached:
        if (lot := reached.pop()) not in found.certain:
            found.certain.add(lot)
            reached += named.get(lot, ())
    return found


def in_order(lot: Lot) -> tuple[str, str]:
    return lot.lot_no, lot.item_id or ""


class _Walk:
    """Gives the links from one level."""

    def __init__(self, records: Records, notes: dict[Lot, set[str]]) -> None:
        self._records, self._notes = records, notes

    def forward(self, level: set[Lot]) -> Iterator[Links]:
        uses = self._records.uses_of({lot.lot_no for lot in level})
        uses = [use for use in uses if use.material in level]
        for named, product, is_inferred in self._named_ends(uses):
            yield Links(_materials(named), [product], is_inferred)
        for job, (unnamed, outputs) in self._unnamed_ends(uses).items():
            if not outputs or not all(output.lot_no for output in outputs):
                order = f"Work order {job.wo_id}" if job.wo_id else "A job with no work order"
                what = "output with no lot" if outputs else "no output yet"
                for lot in _materials(unnamed):
                    self._notes[lot].add(f"{order} used it, and has reported {what}.")
            yield Links(_materials(unnamed), _lots(outputs), True)

    def back(self, level: set[Lot]) -> Iterator[Links]:
        records, names = self._records, {lot.lot_no for lot in level}
        for named, product, is_inferred in self._named_ends(records.uses_into(names)):
            if product in level:
                yield self._back_to(named, [product], is_inferred)
        made_by = records.outputs_of_lots(names)
        orders = {x.job.wo_id for lot in level for x in made_by[lot.lot_no] if x.job.wo_id}
        for unnamed, outputs in self._unnamed_ends(records.unnamed_uses(orders)).values():
            if products := [lot for lot in _lots(outputs) if lot in level]:
                yield self._back_to(unnamed, products, True)

    def _back_to(self, uses: list[Use], products: list[Lot], is_inferred: bool) -> Links:
        for use in uses:
            for lot in () if use.material else products:
                self._notes[lot].add(f"{use.item_id or 'A material'} went into it with no lot.")
        return Links(products, _materials(uses), is_inferred)

    def _named_ends(self, uses: Iterable[Use]) -> Iterator[tuple[list[Use], Lot, bool]]:
        """MES names the lot that materials went into, but not that lot's item.

        It is what the job reported under that name, or else its work order. Failing both, it can
        be any lot of that name, and is inferred if there are several.
        """
        named: dict[tuple[Job, str], list[Use]] = defaultdict(list)
        for use in uses:
            if use.into:
                named[use.job, use.into].append(use)
        made_by, unmade = self._records.outputs_of_lots({name for _, name in named}), []
        for (job, name), own_uses in named.items():
            of_order = [x for x in made_by[name] if job.wo_id and x.job.wo_id == job.wo_id]
            for lot in _lots([x for x in of_order if x.job == job] or of_order):
                yield own_uses, lot, False
            if not of_order:
                unmade.append((name, own_uses))
        known = self._records.lots_named({name for name, _ in unmade})
        for name, own_uses in unmade:
            for lot in known[name] or [Lot(name, None)]:
                yield own_uses, lot, len(known[name]) > 1

    def _unnamed_ends(self, uses: Iterable[Use]) -> dict[Job, tuple[list[Use], list[Output]]]:
        """By job, the uses that name no lot, and the output that they can be in.

        That is the job's own. If it has reported no lot, as a first operation often has not, it is
        its work order's.
        """
        unnamed: dict[Job, list[Use]] = defaultdict(list)
        for use in uses:
            if not use.into:
                unnamed[use.job].append(use)
        orders = self._records.outputs_of_orders({job.wo_id for job in unnamed if job.wo_id})
        ends = {}
        for job, own_uses in unnamed.items():
            whole = orders[job.wo_id] if job.wo_id else ()
            own = [output for output in whole if output.job == job]
            if not _lots(own):
                own = [output for output in whole if output.lot_no] or list(whole)
            ends[job] = (own_uses, own)
        return ends


def _materials(uses: Iterable[Use]) -> list[Lot]:
    return [use.material for use in uses if use.material]


def _lots(outputs: Iterable[Output]) -> list[Lot]:
    return [Lot(output.lot_no, output.item_id) for output in outputs if output.lot_no]
