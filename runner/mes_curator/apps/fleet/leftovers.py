"""Drops the table of a model or seed that has left the project.

dbt would leave it, to look current and to keep names that plants erase. Only a table that each run
made anew is dropped, since it holds nothing that the lake and the project cannot give again.
"""

import logging

from mes_curator.apps.fleet.columns import quoted
from mes_curator.apps.fleet.engine import Engine
from mes_curator.apps.fleet.outline import Outline

log = logging.getLogger(__name__)

RECORD = "_remade_tables"
COLUMNS = {"schema_name": "varchar", "table_name": "varchar"}


def drop_leftovers(engine: Engine, outline: Outline) -> None:
    """Before the build, so that the record also has the tables of one that fails."""
    database, own_schema = outline["database"], outline["listing"][1]
    record = quoted(database, own_schema, RECORD)
    engine.sql(f"create schema if not exists {quoted(database, own_schema)}")
    columns = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
    engine.sql(f"create table if not exists {record} ({columns})")
    recorded = {tuple(row.values()) for row in engine.sql(f"select * from {record}")}
    named, remade = (set(map(tuple, tables)) for tables in (outline["named"], outline["remade"]))
    for table in sorted(recorded - named):
        log.info("Dropping %s, which no model builds any more.", ".".join(table))
        engine.sql(f"drop table if exists {quoted(database, *table)}")
    if recorded != remade:
        engine.replace_table(record, COLUMNS, sorted(remade))
