"""What head office's page says, as read from the marts. Every figure is a mart's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from mes_curator.apps.fleet.engine import Engine, EngineError, Row
from mes_curator.apps.pages.entities import Entity, labels
from mes_curator.apps.pages.totals import Period
from mes_curator.base.errors import CuratorError

PLANTS = """
    select
        plants.plant_id, plants.status, oee_rank, first_day, last_day, planned_seconds,
        unrated_seconds, seconds_without_oee, availability, performance, quality, oee,
        lag_seconds, current_through_utc, read_at_utc, last_active_day, time_zone,
        stale_cause, publisher_problem, missing_tables, read_error
    from {fleet_oee_plant} as plants
    inner join {fleet_freshness} as freshness on plants.plant_id = freshness.plant_id
    order by oee_rank nulls last, lower(plants.plant_id), plants.plant_id
"""
DAYS = """
    select plant_id, shift_day, oee
    from {fleet_oee_plant_day}
    inner join {fleet_period} on shift_day between first_day and last_day
"""
LINES = """
    select
        plant_id, ent_id, ent_name, ent_path, target_oee, planned_seconds, downtime_seconds,
        availability, performance, quality, oee
    from {fleet_oee_line}
    order by oee nulls last, ent_id
"""
REASONS = """
    select plant_id, ent_id, reas_cd, reas_desc, sum(downtime_seconds) as seconds
    from {fleet_downtime_day}
    inner join {fleet_period} on shift_day between first_day and last_day
    group by plant_id, ent_id, reas_cd, reas_desc
    order by seconds desc, reas_cd
"""


@dataclass(frozen=True)
class Line:
    name: str
    target: float | None
    # A row of LINES, and its rows of REASONS.
    figures: Row
    reasons: list[Row]


@dataclass(frozen=True)
class Plant:
    # A row of PLANTS.
    figures: Row
    oee_by_day: dict[date, float | None]
    # The lowest OEE first.
    lines: list[Line]


@dataclass(frozen=True)
class Fleet:
    read_at: datetime
    period: Period
    # By rank, and then those that have none.
    plants: list[Plant]
    cautions: list[str]


def read_fleet(engine: Engine, relations: Mapping[str, str], cautions: list[str]) -> Fleet:
    try:
        plants, days, lines, reasons = (
            engine.sql(query.format_map(relations)) for query in (PLANTS, DAYS, LINES, REASONS)
        )
    except (KeyError, EngineError) as error:
        cause = f"there is no model {error}" if isinstance(error, KeyError) else error
        raise CuratorError(
            f"The marts are built, but the page cannot read them: {cause}"
        ) from error
    if not plants:
        raise CuratorError("The marts are built, but fleet_oee_plant has no rows for the page.")
    days_of, lines_of, reasons_of = (_by(rows, "plant_id") for rows in (days, lines, reasons))
    return Fleet(
        max(row["read_at_utc"] for row in plants),
        Period(plants[0]["first_day"], plants[0]["last_day"]),
        [
            Plant(
                row,
                {day["shift_day"]: day["oee"] for day in days_of[row["plant_id"]]},
                _lines(lines_of[row["plant_id"]], reasons_of[row["plant_id"]]),
            )
            for row in plants
        ],
        cautions,
    )


def _lines(rows: Sequence[Row], reasons: Sequence[Row]) -> list[Line]:
    entities = [
        Entity(x["ent_id"], x["ent_name"], None, x["ent_path"], x["target_oee"]) for x in rows
    ]
    names, reasons_of = labels(entities), _by(reasons, "ent_id")
    return [
        Line(names[entity.ent_id], entity.target, row, reasons_of[entity.ent_id])
        for entity, row in zip(entities, rows, strict=True)
    ]


def _by(rows: Sequence[Row], column: str) -> dict[object, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups
