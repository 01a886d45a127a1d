"""Makes the tables that the models read as their sources."""

import logging
from collections.abc import Sequence

from mes_curator.apps.fleet.columns import fleet_view, quoted, text_ids_query
from mes_curator.apps.fleet.engine import Engine
from mes_curator.apps.fleet.outline import Outline, sources_of
from mes_curator.apps.fleet.plants import Plant, find_plants, read_plants
from mes_curator.base.errors import CuratorError
from mes_curator.base.printing import printable

log = logging.getLogger(__name__)

OWN_COLUMNS = {
    "plant_id": "varchar",
    "read_at_utc": "timestamp(6)",
    "read_error": "varchar",
    "missing_tables": "varchar",
}
PUBLISHERS_COLUMNS = {
    "time_zone": "varchar",
    "published_at_utc": "timestamp(6)",
    "current_through_utc": "timestamp(6)",
    "problem": "varchar",
}


def make_sources(engine: Engine, outline: Outline, afresh: bool) -> bool:
    """Whether every plant could be read."""
    sources, listing = sources_of(outline), outline["listing"]
    names = find_plants(engine.lake, sources)
    engine.check_connection()
    engine.prepare({(x.database, x.schema) for x in sources} | {(listing[0], listing[1])})
    plants = read_plants(engine, names, sources, afresh)
    for plant in plants:
        _log_faults(plant)
    if all(plant.error for plant in plants):
        raise CuratorError("No plant can be read, so the marts and the page are as they were.")

    parts = {x: {name for plant in plants for name in plant.parts.get(x, ())} for x in sources}
    rows = {source: engine.rows_of(source, parts[source]) for source in sources}
    queries = filter(None, (text_ids_query(*each) for each in rows.items()))
    text_ids = {name.lower() for x in queries for name, count in engine.sql(x)[0].items() if count}
    for source in sources:
        engine.sql(fleet_view(source, rows[source], text_ids))
    engine.tidy({name for names in parts.values() for name in names})
    _list_plants(engine, quoted(*listing), plants)
    return not any(plant.error for plant in plants)


def _log_faults(plant: Plant) -> None:
    if plant.error:
        log.error("The plant %s cannot be read. %s", plant.plant_id, plant.error)
    if plant.missing_tables:
        tables = ", ".join(plant.missing_tables)
        log.warning("The plant %s has not published %s.", plant.plant_id, tables)
    if plant.row and plant.row.plant_id != plant.plant_id:
        log.warning(
            "The folder %s was published as %s. If it is a copy, move it out of the lake, or that "
            "plant counts twice.",
            plant.plant_id,
            printable(str(plant.row.plant_id)),
        )


def _list_plants(engine: Engine, table: str, plants: Sequence[Plant]) -> None:
    rows = [
        (
            *(plant.plant_id, plant.read_at_utc, plant.error),
            ", ".join(plant.missing_tables) or None,
            *(plant.row and getattr(plant.row, name) for name in PUBLISHERS_COLUMNS),
        )
        for plant in plants
    ]
    engine.replace_table(table, OWN_COLUMNS | PUBLISHERS_COLUMNS, rows)
