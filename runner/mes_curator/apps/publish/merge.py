"""Which files a commit adds and removes, so that the lake's table has the spool's rows.

The library's own merge holds whole tables in memory when edits are scattered, and moves new rows in
among old ones. Here a file is rewritten only if a row in it differs, and new keys get new files.
"""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, reduce

import pyarrow as pa
import pyarrow.compute as pc
from deltalake.transaction import AddAction

from mes_curator.apps.lake.exact import EXACT
from mes_curator.apps.publish import files
from mes_curator.apps.publish.files import Packer, Summary
from mes_curator.apps.publish.keys import Keys
from mes_curator.apps.publish.lake_table import Damaged, LakeFile, LakeTable, turn
from mes_curator.apps.publish.spool import Part, Spool
from mes_curator.apps.publish.values import conformed

log = logging.getLogger(__name__)

MOST_SMALL_FILES = 16


@dataclass(frozen=True)
class Rules:
    """Each row in the lake that has a key of the spool is replaced. These say what else is."""

    key: list[str]
    # The spool has the whole table, and the lake keeps no other row.
    drops_others: bool = False
    # The rows of these keys go too.
    stale_keys: pa.Table | None = None
    # A row stays if this column is later in the lake, as after a restore of the copy.
    unless_later: str | None = None
    # Every file is read, and one that is damaged leaves the table.
    drops_damaged: bool = False
    # The column that each write raises, if the table has one.
    stamp: str | None = None


@dataclass
class Merge:
    table: LakeTable
    spool: Spool
    rules: Rules
    added: list[AddAction] = field(default_factory=list)
    removed: list[LakeFile] = field(default_factory=list)
    # For a part of the spool, by its start, which rows have been dealt with.
    _placed: dict[int, pa.Array] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._keys = Keys(self.rules.key, self.spool.schema, self.table.schema)

    def run(self) -> None:
        """Uploads the files. The table's rows are as they were until those are committed."""
        self.table.add_columns(self.spool.schema)
        found = self.table.files()
        for file in found:
            if self.rules.key:
                self._rewrite(file)
            else:
                self.removed.append(file)

        gone, packer = {file.path for file in self.removed}, Packer(self._upload)
        small = [file for file in found if not file.summary.is_full and file.path not in gone]
        if len(small) >= MOST_SMALL_FILES - turn(self.table.name, MOST_SMALL_FILES // 2):
            for file in small:
                packer.add(conformed(self.table.read(file), self.spool.schema, self.table.plant_id))
            self.removed += small
        for part in self.spool.parts:
            if part.start in self._placed:
                packer.add(self.spool.read(part).filter(pc.invert(self._placed[part.start])))
            else:
                self._upload(self.spool.content(part), part.summary)
        packer.finish()

    def _rewrite(self, file: LakeFile) -> None:
        rules, is_retyped = self.rules, self.table.needs_rewrite(self.spool.schema)
        summary = Summary(0, {}, False) if is_retyped else file.summary
        parts = [part for part in self.spool.parts if self._may_share_keys(part, summary)]
        stale = rules.stale_keys
        reads_all = is_retyped or rules.drops_others or rules.drops_damaged
        if not (parts or reads_all or _may_hold(summary, stale)):
            return
        try:
            found = self.table.read(file)
        except Damaged:
            if not rules.drops_damaged:
                raise
            log.warning("The damaged file %s is dropped. The copy's rows replace it.", file.path)
            self.removed.append(file)
            return

        if rules.stamp and self._keys.were_text:
            found = found.filter(pc.is_in(self._keys.spellings(found), self._spellings))
        # A value has to fit its column's new type only if its row stays.
        schema, deciding = self.spool.schema, {rules.unless_later}
        narrow = pa.schema(each for each in schema if each.name in deciding or not is_retyped)
        old = conformed(found, narrow, self.table.plant_id)
        keys = self._keys.of(found)
        leaves = pa.repeat(rules.drops_others, len(found))
        if stale is not None:
            leaves = pc.or_(leaves, pc.is_in(keys, self._keys.of(stale)))
        fresh: list[pa.Table] = []
        for part in parts:
            replaced, rows = self._place(part, old, keys, _has_room(fresh))
            leaves = pc.or_(leaves, replaced)
            fresh.append(rows)
        new = pa.concat_tables([schema.empty_table(), *fresh])
        if not is_retyped and _are_same(old.filter(leaves), new):
            return
        self.removed.append(file)
        packer = Packer(self._upload)
        staying = conformed(found.filter(pc.invert(leaves)), schema, self.table.plant_id)
        packer.add(pa.concat_tables([staying, new]))
        packer.finish()

    @cached_property
    def _spellings(self) -> pa.Array:
        def readable() -> Iterator[pa.Table]:
            for file in self.table.files():
                # _rewrite() meets the damage too.
                with suppress(Damaged):
                    yield self.table.read(file)

        return self._keys.latest_spellings(readable(), str(self.rules.stamp))

    def _place(
        self, part: Part, old: pa.Table, keys: pa.Array, has_room: bool
    ) -> tuple[pa.Array, pa.Table]:
        """Which of a file's `old` rows the part replaces, and the rows that take their place."""
        rows = self.spool.read(part)
        fresh_keys = self._keys.of(rows)
        placed = self._placed.get(part.start, pa.repeat(False, len(rows)))
        places = pc.index_in(keys, fresh_keys)
        replaced, belongs = places.is_valid(), pc.is_in(fresh_keys, keys)
        if stamp := self.rules.unless_later:
            is_later = pc.greater(old[stamp], rows[stamp].take(places)).fill_null(False)
            replaced = pc.and_not(replaced, is_later)
            placed = pc.or_(placed, pc.is_in(fresh_keys, keys.filter(is_later)))
        comes = pc.and_(pc.and_not(belongs, placed), has_room)
        if pc.any(placed := pc.or_(placed, comes)).as_py():
            self._placed[part.start] = placed
        return replaced, rows.filter(comes)

    def _may_share_keys(self, part: Part, file: Summary) -> bool:
        key = self.rules.key
        if not all(part.summary.span(name).meets(file.span(name)) for name in key):
            return False
        return _may_hold(file, self.spool.read(part, key))

    def _upload(self, content: bytes, summary: Summary) -> None:
        self.added.append(self.table.upload(content, summary))


def _has_room(fresh: list[pa.Table]) -> bool:
    """Rows can grow, and one key of a mart can have any number. The rest get new files."""
    rows, size = sum(map(len, fresh)), sum(each.nbytes for each in fresh)
    return rows <= 2 * files.FILE_ROWS and size <= 1.5 * files.FILE_BYTES


def _may_hold(file: Summary, keys: pa.Table | None) -> bool:
    if keys is None:
        return False
    within = (file.span(name).holds(keys[name]) for name in keys.column_names if name != EXACT)
    return bool(pc.any(reduce(pc.and_, within)).as_py())


def _are_same(one: pa.Table, other: pa.Table) -> bool:
    if len(one) != len(other) or one.equals(other):
        return len(one) == len(other)
    order = [(pc.field(place), "ascending") for place in range(one.num_columns)]
    return bool(one.sort_by(order).equals(other.sort_by(order)))
