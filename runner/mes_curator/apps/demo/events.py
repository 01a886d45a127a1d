"""What happens in the demo's MES between cycles, and where to look for the outcome."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from mes_curator.apps.demo import catalog, redo_stand_in
from mes_curator.apps.demo.catalog import GLASS_LINE, Reason
from mes_curator.apps.demo.mes import Row
from mes_curator.apps.demo.plant import SHIFT, Plant
from mes_curator.core.store.clock import utc_now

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
    readings: dict[str, str]


def first_load(types: int) -> Event:
    return Event(
        "The first load",
        f"The curator copies all history of {types} types from MES (schema dbo) to its own "
        "(schema curated).",
        {
            f"{table}: rows {place}": f"select count(*) from {schema}.{table}"
            for table in ("util_history", "item_prod")
            for place, schema in (("in MES", "dbo"), ("curated", "curated"))
        },
    )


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
    stop = next(row for row in _events(plant, day=PURGED_DAYS) if row["reas_pending"])
    _give_reason(plant, stop, Reason.CLEANING)
    return Event(
        "An edit",
        f"A supervisor explains a stop of the {GLASS_LINE.name}, {_age(stop['event_time_utc'])}: "
        "it was planned cleaning.",
        _reason_of(stop) | _oee_of_shift(plant, stop["event_time_utc"]),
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
    stop, pause = next(
        (stop, pause)
        for stop, pause in pairwise(_events(plant, day=PURGED_DAYS))
        if Reason(stop["reas_cd"]).is_downtime and pause["reas_cd"] == Reason.BREAK
    )
    minutes = (pause["event_time_utc"] - stop["event_time_utc"]).total_seconds() / 60
    _give_reason(plant, stop, Reason.BREAK)
    plant.mes.delete("util_history", pause, CLIENT)
    return Event(
        "A merge of utilization events",
        f"A stop of {minutes:.0f} minutes, {_age(stop['event_time_utc'])}, "
        "was really an early start of the break after it. "
        "MES corrects the first event, and deletes the second.",
        {
            **_reason_of(stop),
            f"util_history {pause['log_id']}: is_deleted": "select is_deleted "
            f"from curated.util_history where log_id = {pause['log_id']}",
            **_oee_of_shift(plant, stop["event_time_utc"]),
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
            **_oee_of_shift(plant, plant.start, "a purged shift"),
        },
    )


EVENTS = (shift_change, edit, reclassification, merge, purge)
REDO = Event(
    f"A redo drain ({redo_stand_in.LABEL})",
    f"{redo_stand_in.QUEUED} messages, one of them bad, arrive in a redo queue. The drain is the "
    "real one. Senzing's engine needs a licence, so a stand-in that resolves nothing takes them.",
    {"staging_redo_failure: rows": "select count(*) from curated.staging_redo_failure"},
)


def _events(plant: Plant, day: int) -> list[Row]:
    """The glass line's utilization events, from that day of the history on."""
    since = plant.start + timedelta(days=day)
    return [
        row
        for row in plant.mes.rows("util_history")
        if row["ent_id"] == GLASS_LINE.ent_id and row["event_time_utc"] >= since
    ]


def _give_reason(plant: Plant, event: Row, reason: Reason) -> None:
    values = {"reas_cd": reason.value, "state_cd": reason.state, "reas_pending": False}
    plant.mes.update("util_history", event, CLIENT, **values)


def _reason_of(event: Row) -> dict[str, str]:
    return {
        f"util_history {event['log_id']}: reason": "select reas_desc from curated.util_history "
        f"join curated.util_reas using (reas_cd) where log_id = {event['log_id']}"
    }


def _oee_of_shift(plant: Plant, time: datetime, which: str = "that shift") -> dict[str, str]:
    start = plant.start + (time - plant.start) // SHIFT * SHIFT
    return {
        f"fct_oee_shift: oee of {which}": (
            f"select printf('%.2f%%', 100 * oee) from curated_marts.fct_oee_shift "
            f"where ent_id = {GLASS_LINE.ent_id} and shift_start_utc = '{start}'"
        )
    }


def _age(time: datetime) -> str:
    return f"{(utc_now() - time).days} days ago"
