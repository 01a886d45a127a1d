"""Makes the tables that the models read as their sources."""

from collections.abc import Sequence

from mes_curator.apps.fleet.columns import fleet_view, quoted
from mes_curator.apps.fleet.engine import Engine
from mes_curator.apps.fleet.plants import Plant
from mes_curator.apps.fleet.project import Source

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


def unite_plants(engine: Engine, sources: Sequence[Source], plants: Sequence[Plant]) -> None:
    text_ids = {name for plant in plants for name in plant.text_ids}
    for source in sources:
        parts = [plant.parts[source] for plant in plants if source in plant.parts]
        engine.sql(fleet_view(source, engine.rows_of(parts) if parts else "", text_ids))
    engine.tidy([part for plant in plants for part in plant.parts.values()])


def list_plants(engine: Engine, source: Source, plants: Sequence[Plant]) -> None:
    table = quoted(source.database, source.schema, source.table)
    types = OWN_COLUMNS | PUBLISHERS_COLUMNS
    row = f"({', '.join(f'cast(? as {kind})' for kind in types.values())})"
    values = [
        value
        for plant in plants
        for value in (
            *(plant.plant_id, plant.read_at_utc, plant.error),
            ", ".join(plant.missing_tables) or None,
            *(plant.row and getattr(plant.row, name) for name in PUBLISHERS_COLUMNS),
        )
    ]
    rows = f"(values {', '.join([row] * len(plants))}) as plants ({', '.join(types)})"
    engine.sql(f"drop table if exists {table}")
    engine.sql(f"create table {table} as select * from {rows}", values)
