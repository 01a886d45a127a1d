"""Which of MES's tables the project copies, by MES's catalog."""

from dataclasses import dataclass

from mes_curator.core.store.session import Session
from mes_curator.ops.adding.catalog import Catalog, read_catalog
from mes_curator.ops.adding.inventory import Node, Place, take_inventory


@dataclass(frozen=True)
class Coverage:
    # The tables that no type copies.
    without_type: list[str]
    # The types whose model dbt has disabled, though MES has their table and no other type has.
    turned_off: list[str]
    # The types whose table MES is known not to have.
    absent: list[str]
    # The catalog leaves out the tables on which this login has no right.
    hides_tables: bool


def read_coverage(session: Session) -> Coverage:
    inventory = take_inventory(session.dbt.manifest)
    catalog = read_catalog(session.dbt, inventory.mes_source)
    places = [(n, place) for n in inventory.nodes if n.is_type and (place := _copied_table(n))]
    tables = [(node, table) for node, place in places if (table := catalog.table_at(place))]
    copied = {table for node, table in tables if node.is_enabled}
    known = {catalog.table_at(catalog.delete_log), *(table for _, table in tables)}
    return Coverage(
        without_type=[t.name for t in catalog.tables if not (t in known or t.is_view or t.parent)],
        turned_off=sorted({node.name for node, table in tables if table not in copied}),
        absent=[node.name for node, place in places if node.is_enabled and _lacks(catalog, place)],
        hides_tables=catalog.hides_tables,
    )


def _copied_table(node: Node) -> Place | None:
    """Of several sources, the one that has the type's name. The others are only joined."""
    sources = [each for each in node.sources if each.name != "staging_db_deleted_log"]
    main = [each for each in sources if each.name == node.name] or sources
    return main[0].place if main else None


def _lacks(catalog: Catalog, place: Place) -> bool:
    is_listed = place[:2] == (catalog.database, catalog.schema) and not catalog.hides_tables
    return is_listed and bool(catalog.tables) and catalog.table_at(place) is None
