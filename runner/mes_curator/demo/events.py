"""What happens in the demo's MES between cycles, and where to look for the outcome."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from mes_curator.demo import catalog
from mes_curator.demo.catalog import GLASS_LINE, Reason
from mes_curator.demo.mes import Row
from mes_curator.demo.plant import SHIFT, Plant

CLIENT = "MES Client"
PURGED_DAYS = 3
# The time column by which the purge picks each table's rows.
PURGED_BY = {
    "util_history": "event_time_utc",
    "item_prod": "shift_start_utc",
    "item_cons": "shift_start_utc",
}


@dataclass(frozen=True)
class Event:
    title: str
    story: str
    # A label, and a query for one value, which is read before and after the cycle.
    readings: dict[str, str] = field(default_factory=dict)


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def shift_change(plant: Plant) -> Event:
    plant.run_until(utc_now())
    return Event(
        "A shift change",
        "The plant runs on into the afternoon shift, which MES writes into each line's ent row.",
        {
            f"ent: shift of the {GLASS_LINE.name}": "select shift_desc from curated.ent "
            f"join curated.shift on shift_id = cur_shift_id where ent_id = {GLASS_LINE.ent_id}",
            "shift_history: rows": "select count(*) from curated.shift_history",
            "item_prod: rows": "select count(*) from curated.item_prod",
        },
    )


def edit(plant: Plant) -> Event:
    stop = next(row for row in _events(plant, day=4) if row["reas_pending"])
    reason = Reason.CLEANING
    plant.mes.update(
        "util_history",
        stop,
        CLIENT,
        reas_cd=reason.value,
        state_cd=reason.state,
        reas_pending=False,
    )
    return Event(
        "An edit",
        f"A supervisor explains a stop of the {GLASS_LINE.name}, {_age(stop['event_time_utc'])}: "
        "it was planned cleaning.",
        {
            f"util_history {stop['log_id']}: reason": "select reas_desc from curated.util_history "
            f"join curated.util_reas using (reas_cd) where log_id = {stop['log_id']}",
            **_oee_of_shift(plant, stop["event_time_utc"]),
        },
    )


def reclassification(plant: Plant) -> Event:
    mes, since = plant.mes, plant.start + timedelta(days=11)
    rows = [
        row
        for row in mes.rows("item_prod")
        if row["ent_id"] == GLASS_LINE.ent_id and since <= row["shift_start_utc"] < since + SHIFT
    ]
    rejected = max((row for row in rows if not row["good_prod"]), key=lambda row: row["qty_prod"])
    good = next(row for row in rows if row["good_prod"] and row["lot_no"] == rejected["lot_no"])
    mes.update("item_prod", good, CLIENT, qty_prod=good["qty_prod"] + rejected["qty_prod"])
    mes.delete("item_prod", rejected, CLIENT)
    gone, grown = (f"from curated.item_prod where row_id = {x['row_id']}" for x in (rejected, good))
    return Event(
        "A reclassification",
        f"{rejected['qty_prod']:,} bottles, rejected {_age(since)} "
        f"({catalog.SCRAP_REASONS[rejected['reas_cd']].lower()}), pass a second check. "
        "MES deletes their row and adds them to the good output.",
        {
            f"item_prod {rejected['row_id']}: is_deleted": f"select is_deleted {gone}",
            f"item_prod {good['row_id']}: qty_prod": f"select qty_prod::bigint {grown}",
            **_oee_of_shift(plant, since),
        },
    )


def merge(plant: Plant) -> Event:
    events = _events(plant, day=12)
    stop, restart = next(
        (stop, after)
        for before, stop, after in zip(events, events[1:], events[2:], strict=False)
        if before["reas_cd"] == after["reas_cd"] == Reason.RUNNING
        and stop["reas_cd"] == Reason.CONVEYOR_JAM
    )
    for row in (stop, restart):
        plant.mes.delete("util_history", row, CLIENT)
    minutes = (restart["event_time_utc"] - stop["event_time_utc"]).total_seconds() / 60
    return Event(
        "A merge of utilization events",
        f"A {minutes:.0f}-minute conveyor jam, {_age(stop['event_time_utc'])}, was a false alarm. "
        "MES merges it into the running time around it, and deletes two events.",
        {
            **{
                f"util_history {row['log_id']}: is_deleted": "select is_deleted "
                f"from curated.util_history where log_id = {row['log_id']}"
                for row in (stop, restart)
            },
            **_oee_of_shift(plant, stop["event_time_utc"], "availability"),
        },
    )


def purge(plant: Plant) -> Event:
    cutoff = plant.start + timedelta(days=PURGED_DAYS)
    old = [
        (table, row)
        for table, time in PURGED_BY.items()
        for row in plant.mes.rows(table)
        if row[time] < cutoff
    ]
    for table, row in old:
        plant.mes.delete(table, row, f"{CLIENT} purge")
    return Event(
        "A purge",
        f"MES purges its oldest {PURGED_DAYS} days: {len(old):,} rows of {', '.join(PURGED_BY)}.",
        {
            "item_prod: rows in MES": "select count(*) from dbo.item_prod",
            "item_prod: live curated rows": "select count(*) from curated.item_prod "
            "where not is_deleted",
            **_oee_of_shift(plant, plant.start),
        },
    )


EVENTS = (shift_change, edit, reclassification, merge, purge)


def _events(plant: Plant, day: int) -> list[Row]:
    """The glass line's utilization events, from that day of the history on."""
    since = plant.start + timedelta(days=day)
    return [
        row
        for row in plant.mes.rows("util_history")
        if row["ent_id"] == GLASS_LINE.ent_id and row["event_time_utc"] >= since
    ]


def _oee_of_shift(plant: Plant, time: datetime, factor: str = "oee") -> dict[str, str]:
    return {}


def _age(time: datetime) -> str:
    return f"{(utc_now() - time).days} days ago"
