"""Which lots MES links to which, and where it leaves that open.

The links are those of the mart fct_lot_genealogy, and a test holds the two equal. Where that mart
has a link with no end, this looks further, since a recall that stopped there would be too short.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from mes_curator.apps.trace.records import Records
from mes_curator.apps.trace.renames import renames
from mes_curator.apps.trace.rows import Book, Job, Lot, Output, Use, grouped, lots_of, materials_of

MOST_NAMED = 5


class Links(NamedTuple):
    """Each of `near` is linked to each of `far`. A job can have a thousand of both."""

    near: list[Lot]
    far: list[Lot]
    is_inferred: bool


class _Doubt(NamedTuple):
    """The lots `near` and `far` met in one work order, and MES does not link them."""

    wo_id: str
    verb: str
    near: list[Lot]
    far: list[Lot]


class Walk:
    """Gives the links from one level of lots at a time."""

    def __init__(self, records: Records) -> None:
        # In sentences, the materials that went into a lot and are not known to come in lots.
        self.lotless: dict[Lot, set[str]] = defaultdict(set)
        self._dead_ends: dict[Lot, set[str]] = defaultdict(set)
        self._doubts: list[_Doubt] = []
        self._records = records

    def forward(self, level: set[Lot]) -> Iterator[Links]:
        books = self._records.books({lot.lot_no for lot in level})
        for source, renamed in renames(books):
            if source in level:
                yield Links([source], [renamed], True)
        uses = []
        for use, product in self._with_only_products(_uses_of(x for x in books if x.lot in level)):
            if product:
                yield Links(use.materials, [product], not use.into)
            else:
                uses.append(use)
        for named, product, is_inferred in self._named_ends(uses):
            yield Links(materials_of(named), [product], is_inferred)
        for job, own_uses, outputs in self._byproducts(uses):
            if not all(output.lot_no for output in outputs):
                note = f"Work order {job.wo_id} used it, and has reported a by-product with no lot."
                for lot in materials_of(own_uses):
                    self._dead_ends[lot].add(note)
            yield Links(materials_of(own_uses), lots_of(outputs), False)
        for job, unnamed, outputs in self._unnamed_ends(uses):
            if not outputs or not all(output.lot_no for output in outputs):
                order = f"Work order {job.wo_id}" if job.wo_id else "A job with no work order"
                what = "output with no lot" if outputs else "no output yet"
                for lot in materials_of(unnamed):
                    self._dead_ends[lot].add(f"{order} used it, and has reported {what}.")
            yield Links(materials_of(unnamed), lots_of(outputs), True)
        for wo_id, materials, products in chain(self._may_be_linked(uses), self._unfed(uses)):
            self._doubts.append(_Doubt(wo_id, "reported", materials, products))

    def back(self, level: set[Lot]) -> Iterator[Links]:
        records, names = self._records, {lot.lot_no for lot in level}
        books = records.books(names)
        for source, renamed in renames(books):
            if renamed in level:
                yield Links([renamed], [source], True)
        for named, product, is_inferred in self._named_ends(records.uses("fg_lot_no", names)):
            if product in level:
                yield self._back_to(named, [product], is_inferred)
        orders = {x.job.wo_id for y in books if y.lot in level for x in y.outputs if x.job.wo_id}
        paired = self._with_only_products(records.uses("wo_id", orders))
        uses = [use for use, product in paired if not (product and use.into)]
        for _, own_uses, outputs in self._byproducts(uses):
            if products := [lot for lot in lots_of(outputs) if lot in level]:
                yield self._back_to(own_uses, products, False)
        for _, unnamed, outputs in self._unnamed_ends(uses):
            if products := [lot for lot in lots_of(outputs) if lot in level]:
                yield self._back_to(unnamed, products, True)
        for wo_id, materials, products in chain(self._may_be_linked(uses), self._unfed(uses)):
            near = [lot for lot in products if lot in level]
            self._doubts.append(_Doubt(wo_id, "used", near, materials))

    def gaps(self, found: Container[Lot]) -> dict[Lot, set[str]]:
        """In sentences, where more can be affected. A lot that was found leaves no doubt."""
        others: dict[tuple[Lot, str, str], set[str]] = defaultdict(set)
        for wo_id, verb, near, far in self._doubts:
            if names := {lot.lot_no for lot in far if lot not in found}:
                for lot in near:
                    others[lot, wo_id, verb] |= names
        gaps = defaultdict(set, {lot: set(notes) for lot, notes in self._dead_ends.items()})
        for (lot, wo_id, verb), names in others.items():
            gaps[lot].add(f"Work order {wo_id} also {verb} {some_of(names)}, with no link to it.")
        return gaps

    def _back_to(self, uses: list[Use], products: list[Lot], is_inferred: bool) -> Links:
        materials = materials_of(uses)
        for item in {item for use in uses for item in use.lotless}:
            has_lots = any(x.item_id == item for x in materials) or (
                item in self._records.items_stocked_in_lots
            )
            notes = self._dead_ends if has_lots else self.lotless
            for lot in products:
                notes[lot].add(f"{item or 'A material'} went into it with no lot.")
        return Links(products, materials, is_inferred)

    def _with_only_products(self, uses: list[Use]) -> Iterator[tuple[Use, Lot | None]]:
        """Each use, with its job's lot if the work order made nothing else and it names no other.

        Most uses are such. The rules below would find only that link, and no doubt.
        """
        made = self._records.outputs_by_order({x.job.wo_id for x in uses if x.job.wo_id})
        for use in uses:
            product = None
            if use.job.wo_id and len(outputs := made[use.job.wo_id]) == 1:
                job, item_id, lot_no, _, _, is_byproduct = outputs[0]
                if lot_no and job == use.job and use.into in (lot_no, None) and not is_byproduct:
                    product = Lot(lot_no, item_id)
            yield use, product

    def _named_ends(self, uses: Iterable[Use]) -> Iterator[tuple[list[Use], Lot, bool]]:
        """MES names the lot that materials went into, but not that lot's item.

        It is what the job reported under that name, or else its work order. Failing both, it can
        be any lot of that name, and is inferred if there are several.
        """
        named = grouped(((use.job, use.into), use) for use in uses if use.into)
        books = self._records.books({name for _, name in named})
        by_order = grouped(((x.job.wo_id, x.lot_no), x) for book in books for x in book.outputs)
        unmade = []
        for (job, name), own_uses in named.items():
            if job.wo_id and (of_order := by_order.get((job.wo_id, name))):
                for lot in lots_of([x for x in of_order if x.job == job] or of_order):
                    yield own_uses, lot, False
            else:
                unmade.append((name, own_uses))
        known = self._records.lots_named({name for name, _ in unmade})
        for name, own_uses in unmade:
            for lot in known[name]:
                yield own_uses, lot, len(known[name]) > 1

    def _byproducts(self, uses: Iterable[Use]) -> Iterator[tuple[Job, list[Use], list[Output]]]:
        """By job, the uses and the by-products, which are made of them whichever lot they name."""
        by_job = grouped((use.job, use) for use in uses)
        made = self._records.outputs({job.wo_id for job in by_job if job.wo_id})
        for job, outputs in grouped((x.job, x) for x in made if x.is_byproduct).items():
            if job in by_job:
                yield job, by_job[job], outputs

    def _unnamed_ends(self, uses: Iterable[Use]) -> Iterator[tuple[Job, list[Use], list[Output]]]:
        """By job, the uses that name no lot, and the output that they can be in.

        That is the job's own. If it has reported no lot, as a first operation often has not, it is
        its work order's. A by-product does not count as that lot.
        """
        unnamed = grouped((use.job, use) for use in uses if not use.into)
        made = self._records.outputs({job.wo_id for job in unnamed if job.wo_id})
        by_job = grouped((output.job, output) for output in made if not output.is_byproduct)
        by_order = grouped((output.job.wo_id, output) for output in made)
        for job, own_uses in unnamed.items():
            if not lots_of(outputs := by_job.get(job, [])):
                whole = by_order.get(job.wo_id, [])
                main = [output for output in whole if not output.is_byproduct]
                outputs = [output for output in whole if output.lot_no] if lots_of(main) else main
            yield job, own_uses, outputs

    def _may_be_linked(self, uses: Sequence[Use]) -> Iterator[tuple[str, list[Lot], list[Lot]]]:
        """A work order, some of its materials, and lots that they may have gone on into.

        Those are the lots of its other operations, which can take over what one has made with no
        row of consumption. Where a use names a lot that the order has not reported, as after a
        typing error, they are all its lots. Where another job reported that lot, they include the
        order's by-products.
        """
        by_order = grouped((use.job.wo_id, use) for use in uses if use.job.wo_id)
        made = self._records.outputs(set(by_order))
        reported = {(output.job, output.lot_no) for output in made}
        for wo_id, outputs in grouped((x.job.wo_id, x) for x in made if x.job.wo_id).items():
            reporting = grouped((x.lot_no, x.job.oper_id) for x in outputs if x.lot_no)
            by_linked: dict[tuple[tuple[str | None, ...], bool], list[Use]] = defaultdict(list)
            for use in by_order[wo_id]:
                is_known = not use.into or use.into in reporting
                linked = (use.job.oper_id, *reporting.get(use.into or "", ())) if is_known else ()
                by_linked[linked, bool(use.into) and (use.job, use.into) not in reported].append(
                    use
                )
            for (linked, is_handed_on), own_uses in by_linked.items():
                if products := lots_of(
                    x
                    for x in outputs
                    if x.job.oper_id not in linked or (is_handed_on and x.is_byproduct)
                ):
                    yield wo_id, materials_of(own_uses), products

    def _unfed(self, uses: Sequence[Use]) -> Iterator[tuple[str, list[Lot], list[Lot]]]:
        """A work order, materials that name a lot, and the order's lots that no use names."""
        by_order = grouped((use.job.wo_id, use) for use in uses if use.job.wo_id and use.into)
        named = {(use.job.wo_id, use.into) for use in uses}
        made = self._records.outputs(set(by_order))
        made = [x for x in made if not x.is_byproduct and (x.job.wo_id, x.lot_no) not in named]
        others = self._records.uses("wo_id", {x.job.wo_id for x in made if x.job.wo_id})
        named = {(use.job.wo_id, use.into) for use in others}
        unfed = (x for x in made if (x.job.wo_id, x.lot_no) not in named)
        for wo_id, outputs in grouped((x.job.wo_id, x) for x in unfed if x.job.wo_id).items():
            yield wo_id, materials_of(by_order[wo_id]), lots_of(outputs)


def _uses_of(books: Iterable[Book]) -> list[Use]:
    """Each with only these lots as its materials."""
    materials = defaultdict(list)
    for book in books:
        for end in book.ends:
            materials[end].append(book.lot)
    return [Use(end.job, end.into, lots) for end, lots in materials.items()]


def some_of(names: set[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(sorted(names)[:MOST_NAMED]) + more
