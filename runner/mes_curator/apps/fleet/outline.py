"""What a run has to know of the project, in a form that can be kept as JSON."""

from typing import Any, TypedDict

from mes_curator.apps.fleet.columns import (
    Column,
    Source,
    Sums,
    declared_source,
    source_nodes,
    summed_source,
)
from mes_curator.apps.fleet.seeds import unknown_plants_queries
from mes_curator.core.dbt.client import Dbt


class Outline(TypedDict):
    # The fields of each Source.
    sources: list[Any]
    # The database, schema and name of the table that lists the plants.
    listing: tuple[str, str, str]
    # Each model's table, by the model's name.
    relations: dict[str, str]
    # By the name of each map's file, a query for its misspelt plants.
    unknown_plants: dict[str, str]
    # The profile's database. Of its tables, those that the project names and those that each run
    # makes anew, as schema and name in lower case.
    database: str
    named: list[tuple[str, str]]
    remade: list[tuple[str, str]]


def outline_of(dbt: Dbt) -> Outline:
    listing = source_nodes(dbt, "fleet_run")[0]
    nodes = list(dbt.manifest.nodes.values())
    models = [x for x in nodes if x.resource_type == "model"]
    return Outline(
        sources=_needed_sources(dbt),
        listing=(listing.database, listing.schema, listing.identifier),
        relations={model.name: model.relation_name for model in models},
        unknown_plants=unknown_plants_queries(dbt, listing.relation_name),
        database=dbt.credentials.database,
        named=_tables(dbt, [*nodes, *dbt.manifest.sources.values()]),
        remade=_tables(dbt, [x for x in nodes if x.config.materialized in ("table", "seed")]),
    )


def sources_of(outline: Outline) -> list[Source]:
    return [
        x._replace(
            columns=tuple(map(Column._make, x.columns)),
            sums=x.sums and Sums(x.sums[0], tuple(x.sums[1]), x.sums[2]),
        )
        for x in (Source(*fields) for fields in outline["sources"])
    ]


def _tables(dbt: Dbt, nodes: list[Any]) -> list[tuple[str, str]]:
    return [
        (node.schema.lower(), node.identifier.lower())
        for node in nodes
        if node.relation_name and node.database.lower() == dbt.credentials.database.lower()
    ]


def _needed_sources(dbt: Dbt) -> list[Source]:
    """Of a table that has sums, the rows are kept too only if something can read them."""
    manifest, nodes = dbt.manifest, source_nodes(dbt, "lake")
    used = {name for node in manifest.nodes.values() for name in node.depends_on_nodes}
    listed = {node.name: declared_source(node) for node in nodes}
    sums = [
        summed_source(node, listed)
        for node in manifest.sources.values()
        if node.source_name == "lake_sums" and node.unique_id in used
    ]
    # On Trino the views outlast the run, and anybody may query them.
    summed = {x.table for x in sums} if dbt.credentials.type == "duckdb" else set()
    rows = [listed[x.name] for x in nodes if x.unique_id in used or x.identifier not in summed]
    return rows + sums
