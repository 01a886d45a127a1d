"""Lots that MES has under one item when they arrive, and under another when they leave."""

from collections.abc import Iterator

from mes_curator.apps.trace.records import Records
from mes_curator.apps.trace.rows import Job, Lot, grouped


def renames(records: Records, names: set[str]) -> Iterator[tuple[Lot, Lot]]:
    """A lot that was made or received, and one of its name that was only used or sent out.

    A job that gives its product the name of its material does not supply that material.
    """
    transfers = records.transfers(names)
    arrivals: list[tuple[Lot, Job | None]] = [(x.lot, None) for x in transfers if x.is_in]
    made = records.outputs("lot_no", names)
    arrivals += [(Lot(x.lot_no, x.item_id), x.job) for x in made if x.lot_no]
    departures: list[tuple[Lot, Job | None]] = [(x.lot, None) for x in transfers if x.is_out]
    departures += [(x.material, x.job) for x in records.uses("lot_no", names) if x.material]
    arrived = {lot for lot, _ in arrivals}
    by_name = grouped((lot.lot_no, (lot, job)) for lot, job in arrivals)
    for lot, jobs in grouped(x for x in departures if x[0] not in arrived).items():
        sources = {x for x, job in by_name.get(lot.lot_no, ()) if not job or job not in jobs}
        yield from ((source, lot) for source in sources)
