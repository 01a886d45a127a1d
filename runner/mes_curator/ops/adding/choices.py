"""How one table is curated: its key, its change column, its folder and its frequency."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from mes_curator.base.errors import SetupError
from mes_curator.ops.adding.catalog import Catalog, Column, Table
from mes_curator.ops.adding.lookup import find_column, find_columns

T = TypeVar("T")

USUAL_CHANGE_COLUMN = "last_edit_at"
# (up to this many rows, minutes between two comparisons of the whole table)
FREQUENCIES = ((10_000, 5), (100_000, 15), (1_000_000, 60), (10_000_000, 360))
LARGEST_FREQUENCY, UNKNOWN_SIZE_FREQUENCY = 1440, 60
FOLDERS = ("reference", "events")
# Counting beyond this would change no choice.
ENOUGH_ROWS = FREQUENCIES[-1][0] + 1

# These match a name in lower case, without its separators. A bare "changed" is left out: in a
# plant, change_time is as likely to be the time of a change of shift, tool or state.
_EDIT = r"(last)?(edit(ed)?|modif(ied|y|ication)|updated?)|last(changed|mod|upd)"
_TIME = r"(at|on|time|date|datetime|timestamp|ts|dt)"
MEANS_LAST_EDIT = rf"(row|record)?(({_EDIT}){_TIME}?|(date|time|datetime)({_EDIT}))(utc)?"
MAY_MEAN_LAST_EDIT = r"(?<!cr)edit|modif|updat|chang"
MEANS_CREATION = r"creat|insert|added"


@dataclass(frozen=True)
class Overrides:
    """The command's options, as they were typed."""

    key: tuple[str, ...] = ()
    no_key: bool = False
    change_column: str | None = None
    no_change_column: bool = False
    event_column: str | None = None
    name: str | None = None
    frequency: int | None = None
    folder: str | None = None


class Choice(NamedTuple, Generic[T]):
    value: T
    reason: str


def choose_key(table: Table, overrides: Overrides) -> Choice[tuple[Column, ...]]:
    if overrides.no_key:
        return Choice((), "--no-key")
    if overrides.key:
        key = find_columns(table, overrides.key, "--key")
        is_sure = any({*index.columns} <= {*key} for index in table.indexes) and _is_stable(key)
        doubt = "; MES does not enforce it, and a build fails if it is null or repeated"
        return Choice(key, "--key" if is_sure else f"--key{doubt}")
    usable = [index for index in table.indexes if index.is_primary or _is_stable(index.columns)]
    if table.is_view and not usable:
        return Choice((), "a view has none of its own; see --key")
    if not usable:
        return Choice((), "no primary key, and no unique index on columns that cannot be null")
    best = min(usable, key=lambda index: (not index.is_primary, len(index.columns), index.name))
    reason = "the primary key" if best.is_primary else f"the unique index {best.name}"
    return Choice(best.columns, reason)


def _is_stable(key: tuple[Column, ...]) -> bool:
    """A rowversion is unique, but each edit gives the row another."""
    return not any(column.is_nullable or column.type == "rowversion" for column in key)


def choose_change_column(
    table: Table, name: str, overrides: Overrides, catalog: Catalog
) -> Choice[Column | None]:
    """`name` is the type's. A wrong column would lose edits, so in doubt this chooses none."""
    given = None
    if overrides.change_column is not None:
        given = time_column(table, overrides.change_column, "--change-column")
    if name in catalog.change_columns:
        in_var = time_column(table, catalog.change_columns[name], "The var change_columns")
        if overrides.no_change_column or given not in (None, in_var):
            raise SetupError(
                f"The var change_columns gives {name} the change column {in_var.name}, and would "
                f"override the option. Take {name} out of the var, or leave out the option."
            )
        return Choice(in_var, "the var change_columns")
    if given or overrides.no_change_column:
        return Choice(given, "--change-column" if given else "--no-change-column")
    return _by_name(table, {column.lower() for column in catalog.change_columns.values()})


def _by_name(table: Table, named_in_var: Collection[str]) -> Choice[Column | None]:
    times = [column for column in table.columns if column.is_time]
    for column in times:
        if column.name.lower() == USUAL_CHANGE_COLUMN:
            return Choice(column, "MES's usual name")
    clear = [
        column
        for column in times
        if _means_last_edit(column)
        or (_may_mean_it(column) and column.name.lower() in named_in_var)
    ]
    if len(clear) == 1:
        return Choice(clear[0], "its name means the time of the last edit")
    if doubtful := clear or [column for column in times if _may_mean_it(column)]:
        names = " or ".join(column.name for column in doubtful)
        return Choice(None, f"{names} may be it, which is not certain; see --change-column")
    for column in filter(_means_last_edit, table.columns):
        return Choice(None, f"{column.name} is of the type {column.type}, and not a date or time")
    return Choice(None, "no date column's name means the time of the last edit")


def _means_last_edit(column: Column) -> bool:
    return bool(re.fullmatch(MEANS_LAST_EDIT, re.sub(r"[\W_]", "", column.name.lower())))


def _may_mean_it(column: Column) -> bool:
    return bool(re.search(MAY_MEAN_LAST_EDIT, column.name.lower()))


def time_column(table: Table, typed: str, option: str) -> Column:
    column = find_column(table, typed, option)
    if not column.is_time:
        times = ", ".join(each.name for each in table.columns if each.is_time) or "none"
        raise SetupError(
            f"{option}: {column.name} of {table.name} is of the type {column.type}, and not a date "
            f"or time. Its date columns: {times}."
        )
    return column


def choose_folder(table: Table, change: Column | None, overrides: Overrides) -> Choice[str]:
    """Every event type waits for the reference types, so only a small list of things is one."""
    if overrides.folder:
        return Choice(overrides.folder, "--folder")
    if overrides.event_column:
        return Choice("events", "it has an event column")
    if table.rows is None or table.rows > FREQUENCIES[0][0]:
        return Choice("events", _size(table))
    for column in table.columns:
        is_bookkeeping = _may_mean_it(column) or re.search(MEANS_CREATION, column.name.lower())
        if column.is_time and column != change and not is_bookkeeping:
            return Choice("events", f"{column.name} looks like the time of an event")
    return Choice("reference", f"{_size(table)}, and no time of an event")


def choose_frequency(table: Table, has_watermark: bool, overrides: Overrides) -> Choice[int]:
    if overrides.frequency is not None:
        return Choice(overrides.frequency, "--frequency")
    if has_watermark:
        return Choice(0, "it has a change column")
    if table.rows is None:
        return Choice(UNKNOWN_SIZE_FREQUENCY, _size(table))
    steps = (minutes for most, minutes in FREQUENCIES if table.rows <= most)
    return Choice(next(steps, LARGEST_FREQUENCY), _size(table))


def _size(table: Table) -> str:
    if table.rows is None:
        return "its size is not known"
    if table.rows >= ENOUGH_ROWS:
        return f"more than {ENOUGH_ROWS - 1:,} rows"
    return "1 row" if table.rows == 1 else f"{table.rows:,} rows"


def how_often(minutes: int) -> str:
    named = {0: "every cycle", 1: "every minute", 60: "every hour", 1440: "once a day"}
    return named.get(minutes, f"every {minutes} minutes")
