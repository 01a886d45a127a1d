"""Which tables become types, which are passed over, and which cannot be curated."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mes_curator.base.errors import SetupError
from mes_curator.ops.adding import choices
from mes_curator.ops.adding.catalog import ROW_KEY, Catalog, Column, Table
from mes_curator.ops.adding.choices import Choice, Overrides
from mes_curator.ops.adding.inventory import SOURCE, Inventory, Node
from mes_curator.ops.adding.lookup import find_table, where_to_look
from mes_curator.ops.adding.names import Names, naming_order, numbered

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


class Additions:
    """`select` the tables, count their rows, and then `plan` their types."""

    def __init__(self, catalog: Catalog, inventory: Inventory, file_stems: Iterable[str]) -> None:
        self.types: list[NewType] = []
        # {why: tables}
        self.passed_over: dict[str, list[str]] = defaultdict(list)
        # {table: why}
        self.refused: dict[str, str] = {}
        self._catalog, self._inventory = catalog, inventory
        self._names = Names(inventory, file_stems, catalog.longest_name)
        self._entries = {x.name.lower() for x in inventory.sources if x.source_name == SOURCE}
        # Of two entries for one table, that of the source `mes`.
        self._declared = {
            table.name: (source.source_name, source.name)
            for source in sorted(inventory.sources, key=lambda each: each.source_name == SOURCE)
            if source.is_enabled and (table := catalog.table_at(source.place))
        }

    def select(self, typed: Sequence[str]) -> list[Table]:
        """The tables to add. With none typed, all are meant."""
        catalog, tables = self._catalog, []
        if not catalog.tables and not typed:
            raise SetupError(
                f"{catalog.database}.{catalog.schema} has no tables. {where_to_look(catalog)}"
            )
        readers, own = _readers(catalog, self._inventory), _own_tables(catalog, self._inventory)
        for table in dict.fromkeys(find_table(catalog, text) for text in typed) or catalog.tables:
            if table.name in own:
                self.passed_over[own[table.name]].append(table.name)
            elif reader := readers.get(table.name):
                self.passed_over[_already_read(table, reader, not typed)].append(table.name)
            elif table.parent and typed:
                self.refused[table.name] = f"It is a partition. Add its table, {table.parent}."
            elif table.parent:
                self.passed_over[f"a partition of {table.parent}"].append(table.name)
            elif table.is_view and not typed:
                self.passed_over["a view, which is added only by name"].append(table.name)
            elif fault := _table_fault(table, catalog):
                self.refused[table.name] = fault
            else:
                tables.append(table)
        return tables

    def plan(self, tables: Sequence[Table], overrides: Overrides) -> None:
        for table in sorted(tables, key=lambda table: naming_order(table.name)):
            try:
                self.types.append(self._new_type(table, overrides))
            except SetupError as error:
                self.refused[table.name] = str(error)
        self.types.sort(key=lambda new: new.name)

    def _new_type(self, table: Table, overrides: Overrides) -> NewType:
        key = choices.choose_key(table, overrides)
        _check_key(key.value, self._catalog)
        if overrides.name is None:
            name, name_reason = self._names.take_for(table.name)
        else:
            name, name_reason = self._names.take_given(overrides.name), None
        change = choices.choose_change_column(table, name, overrides, self._catalog)
        event = None
        if overrides.event_column is not None:
            event = choices.time_column(table, overrides.event_column, "--event-column")
        folder = choices.choose_folder(table, change.value, overrides)
        has_watermark = bool(key.value and change.value)
        frequency = choices.choose_frequency(table, has_watermark, overrides)
        declared = self._declared.get(table.name)
        source = declared or (SOURCE, next(x for x in numbered(name) if x not in self._entries))
        self._entries.add(source[1].lower())
        return NewType(
            table, name, name_reason, key, change, event, folder, frequency, source, bool(declared)
        )


def _already_read(table: Table, reader: Node, is_all: bool) -> str:
    if not reader.is_enabled:
        return f"already read by the type {reader.name}, which is disabled"
    is_usual = is_all and reader.name == table.name
    return "already curated" if is_usual else f"already read by the type {reader.name}"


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


def _check_key(key: tuple[Column, ...], catalog: Catalog) -> None:
    fix = "Give another key with --key, or use --no-key."
    for name in (column.name for column in key):
        if name.lower() in {ROW_KEY, *catalog.renamed_columns, *catalog.departure_columns}:
            raise SetupError(f"Its key column {name} has one of the curator's own names. {fix}")
        if name != name.strip():
            raise SetupError(f"Its key column '{name}' starts or ends with a space. {fix}")
