"""Which tables become types, which are passed over, and which cannot be curated."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from mes_curator.base.errors import SetupError
from mes_curator.ops.adding import choices
from mes_curator.ops.adding.catalog import ROW_KEY, Catalog, Column, Table
from mes_curator.ops.adding.choices import Choice, Overrides
from mes_curator.ops.adding.inventory import Inventory, Node, Source
from mes_curator.ops.adding.lookup import find_table, where_to_look
from mes_curator.ops.adding.names import Names, naming_order

SOURCE = "mes"
# The name of the delete log's source entry, and by default of its table.
DELETE_LOG = "staging_db_deleted_log"


@dataclass(frozen=True)
class NewType:
    table: Table
    name: str
    # Why the name is not simply the table's.
    name_reason: str | None
    key: Choice[tuple[Column, ...]]
    change_column: Choice[Column | None]
    event_column: Column | None
    folder: Choice[str]
    frequency: Choice[int]
    # The two arguments of source().
    source: tuple[str, str]
    is_source_declared: bool

    @property
    def has_watermark(self) -> bool:
        return bool(self.key.value and self.change_column.value)


@dataclass
class Additions:
    types: list[NewType] = field(default_factory=list)
    # {table: the type that reads it}
    curated: dict[str, Node] = field(default_factory=dict)
    # {table: why}
    passed_over: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)


def mes_source(inventory: Inventory) -> Source | None:
    """An entry in the schema where most of the source `mes` is. New entries are written like it."""
    entries = [each for each in inventory.sources if each.source_name == SOURCE]
    schemas = Counter(each.place[:2] for each in entries)
    return max(entries, key=lambda each: schemas[each.place[:2]], default=None)


def select_tables(
    catalog: Catalog, inventory: Inventory, typed: Sequence[str]
) -> tuple[list[Table], Additions]:
    """The tables to add, and what becomes of the others. With none typed, all are meant."""
    if not catalog.tables and not typed:
        raise SetupError(
            f"{catalog.database}.{catalog.schema} has no tables. {where_to_look(catalog)}"
        )
    wanted = dict.fromkeys(find_table(catalog, text) for text in typed) or catalog.tables
    readers, own = _readers(catalog, inventory), _own_tables(catalog, inventory)
    tables, others = [], Additions()
    for table in wanted:
        if table.name in own:
            others.passed_over[table.name] = own[table.name]
        elif table.name in readers:
            others.curated[table.name] = readers[table.name]
        elif table.parent and typed:
            others.refused[table.name] = f"It is a partition. Add its table, {table.parent}."
        elif table.parent:
            others.passed_over[table.name] = f"a partition of {table.parent}"
        elif table.is_view and not typed:
            others.passed_over[table.name] = "a view, which is added only by name"
        elif fault := _table_fault(table, catalog):
            others.refused[table.name] = fault
        else:
            tables.append(table)
    return tables, others


def _readers(catalog: Catalog, inventory: Inventory) -> dict[str, Node]:
    """A type that has a source of its own name only joins its others, and does not curate them."""
    readers = {}
    for node in sorted(inventory.nodes, key=lambda node: node.is_enabled):
        main = [source for source in node.sources if source.name == node.name]
        for source in (main or node.sources) if node.is_type else ():
            if table := catalog.table_at(source.place):
                readers[table.name] = node
    return readers


def _own_tables(catalog: Catalog, inventory: Inventory) -> dict[str, str]:
    own = {table.name: "the delete log" for table in catalog.tables if table.name == DELETE_LOG}
    places = {node.place: "built by this project" for node in inventory.nodes}
    for place, reason in (places | {catalog.delete_log: "the delete log"}).items():
        if table := catalog.table_at(place):
            own[table.name] = reason
    return own


def _table_fault(table: Table, catalog: Catalog) -> str | None:
    through_view = "Make a view of it in MES with other names, and add that."
    if '"' in table.name:
        return f"Its name has a double quote, which dbt does not escape. {through_view}"
    if not table.columns:
        return "It has no columns."
    seen: dict[str, str] = {}
    for column in table.columns:
        curated_as = catalog.curated_name(column, is_bag=True).lower()
        if (other := seen.setdefault(curated_as, column.name)) != column.name:
            is_twin = other.lower() == column.name.lower()
            clash = "differ only in letter case" if is_twin else f"would both be {curated_as}"
            return f"Its columns {other} and {column.name} {clash}. {through_view}"
    return None


def _key_fault(key: tuple[Column, ...], catalog: Catalog) -> str | None:
    fix = "Give another key with --key, or use --no-key."
    for column in key:
        if column.name.lower() in {ROW_KEY, *catalog.renamed_columns, *catalog.departure_columns}:
            return f"Its key column {column.name} has one of the curator's own names. {fix}"
        if column.name != column.name.strip():
            return f"The name of its key column '{column.name}' starts or ends with a space. {fix}"
    return None


def plan_types(
    tables: Sequence[Table],
    catalog: Catalog,
    inventory: Inventory,
    names: Names,
    overrides: Overrides,
) -> tuple[list[NewType], dict[str, str]]:
    """The new types, and {table: why} for those that cannot be curated as they were asked for."""
    types, refused = [], {}
    entries = {each.name.lower() for each in inventory.sources if each.source_name == SOURCE}
    declared = _declared_sources(catalog, inventory)
    for table in sorted(tables, key=lambda table: naming_order(table.name)):
        try:
            types.append(_new_type(table, catalog, names, overrides, declared, entries))
        except SetupError as error:
            refused[table.name] = str(error)
        else:
            entries.add(types[-1].source[1].lower())
    return sorted(types, key=lambda new: new.name), refused


def _declared_sources(catalog: Catalog, inventory: Inventory) -> dict[str, Source]:
    """Of two entries for one table, that of the source `mes`."""
    return {
        table.name: source
        for source in sorted(inventory.sources, key=lambda each: each.source_name == SOURCE)
        if source.is_enabled and (table := catalog.table_at(source.place))
    }


def _new_type(
    table: Table,
    catalog: Catalog,
    names: Names,
    overrides: Overrides,
    declared: dict[str, Source],
    entries: set[str],
) -> NewType:
    key = choices.choose_key(table, overrides)
    if fault := _key_fault(key.value, catalog):
        raise SetupError(fault)
    if overrides.name is None:
        name, name_reason = names.take_for(table.name)
    else:
        name, name_reason = names.take_given(overrides.name), None
    change = choices.choose_change_column(table, name, overrides, catalog)
    event = None
    if overrides.event_column is not None:
        event = choices.time_column(table, overrides.event_column, "--event-column")
    folder = choices.choose_folder(table, change.value, overrides)
    has_watermark = bool(key.value and change.value)
    frequency = choices.choose_frequency(table, has_watermark, folder.value, overrides)
    if entry := declared.get(table.name):
        source = (entry.source_name, entry.name)
    else:
        source = (SOURCE, next(each for each in _entry_names(name) if each not in entries))
    return NewType(
        table, name, name_reason, key, change, event, folder, frequency, source, bool(entry)
    )


def _entry_names(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}_{number}" for number in count(2))
