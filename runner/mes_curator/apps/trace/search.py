"""Follows lots a level at a time, and meets each once, so that a cycle ends.

A recursive query could not do that on SQL Server, where it has to follow every path.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from mes_curator.apps.trace.links import Walk
from mes_curator.apps.trace.records import Records
from mes_curator.apps.trace.rows import Lot, in_order


class Place(NamedTuple):
    depth: int
    # A lot that is linked to this one, and is one level nearer.
    via: Lot | None


@dataclass(frozen=True)
class Found:
    places: dict[Lot, Place]
    # The lots to which there is a way with no inferred link.
    certain: set[Lot]
    # Both as Walk gives them.
    gaps: Mapping[Lot, set[str]]
    lotless: Mapping[Lot, set[str]]
    is_cut: bool


def search(records: Records, start: Collection[Lot], is_back: bool, most_lots: int) -> Found:
    walk, places = Walk(records), {lot: Place(0, None) for lot in start}
    certain = set(start)
    # The links that MES names, from lots that a longer way can yet make certain.
    named: dict[Lot, list[Lot]] = defaultdict(list)
    level, depth, is_cut = set(start), 0, False
    while level and not is_cut:
        depth += 1
        nearer: dict[Lot, Lot] = {}
        for near, far, is_inferred in walk.back(level) if is_back else walk.forward(level):
            if not is_inferred and certain.isdisjoint(near):
                for lot in near:
                    named[lot] += far
            elif not is_inferred:
                certain.update(far)
            for lot in far:
                if lot not in places and (lot not in nearer or not is_inferred):
                    nearer[lot] = near[0]
        room = max(most_lots - len(places), 0)
        is_cut = len(nearer) > room
        level = set(sorted(nearer, key=in_order)[:room] if is_cut else nearer)
        places |= {lot: Place(depth, nearer[lot]) for lot in level}
    return Found(places, _reached(certain, named), walk.gaps(places), walk.lotless, is_cut)


def _reached(start: Collection[Lot], links: Mapping[Lot, list[Lot]]) -> set[Lot]:
    reached, waiting = set(), list(start)
    while waiting:
        if (lot := waiting.pop()) not in reached:
            reached.add(lot)
            waiting += links.get(lot, ())
    return reached
