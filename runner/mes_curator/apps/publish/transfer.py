"""Brings one table of the lake up to date, in one commit."""

import logging
from typing import cast

import pyarrow as pa

from mes_curator.apps.publish import changes
from mes_curator.apps.publish.changes import COPY, DIGEST, SHAPE, STAMP, Changes
from mes_curator.apps.publish.lake_table import LakeTable
from mes_curator.apps.publish.merge import Merge, Rules
from mes_curator.apps.publish.results import TableResult
from mes_curator.apps.publish.spool import spooled
from mes_curator.apps.publish.tables import CopyTable, describe
from mes_curator.apps.publish.values import Misfit
from mes_curator.base.errors import CuratorError

log = logging.getLogger(__name__)


class Transfer:
    def __init__(self, table: CopyTable, in_lake: LakeTable, copy_id: str) -> None:
        self.table, self.in_lake = table, in_lake
        # The lake's table was opened before this, so a second publisher's marks are never later.
        self.now, self._is_followed = changes.position(table, copy_id)
        self.since = in_lake.marks(self.now)
        self.is_same_shape = all(self.since[name] == self.now[name] for name in (COPY, SHAPE))
        # The columns that have turned out to need text, in lower case.
        self._as_text: set[str] = set()

    @property
    def schema(self) -> pa.Schema:
        keeps_columns = self.table.stamp or self.is_same_shape
        return self.table.schema(self.in_lake.schema if keeps_columns else None, self._as_text)

    def changes(self) -> Changes | None:
        """None if the whole table has to be compared."""
        if not (self._is_followed and self.is_same_shape and self.schema == self.in_lake.schema):
            return None
        if self.since == self.now:
            return Changes([])
        since = cast(dict[str, int], self.since)
        return changes.changes_since(self.table, since, self.now, self.schema)

    def send(self, is_repair: bool) -> TableResult:
        table = self.table
        try:
            return self._send(is_repair)
        except Misfit as misfit:
            if misfit.column.lower() in self._as_text:
                raise
            if table.described not in [each.described for each in describe(table.session)]:
                raise CuratorError(
                    "Its columns have just changed. The next pass sends it."
                ) from None
            log.warning("%s: %s The column is published as text.", table.name, misfit)
            self._as_text.add(misfit.column.lower())
            return self.send(is_repair)

    def _send(self, is_repair: bool) -> TableResult:
        table, in_lake, schema = self.table, self.in_lake, self.schema
        found = None if is_repair else self.changes()
        if found and self.since == self.now:
            return TableResult(table.name)
        rules = self._rules(found, schema, is_repair)
        statements = found.statements if found else [changes.select(table)]
        with spooled(table, statements, schema, in_lake.plant_id) as spool:
            marks, merge, is_sent = dict(self.now), Merge(in_lake, spool, rules), False
            if not table.key:
                marks[DIGEST] = spool.digest
                is_sent = self.is_same_shape and in_lake.marks([DIGEST])[DIGEST] == spool.digest
            if is_repair or not is_sent:
                in_lake.add_columns(schema)
                merge.run()
        has_changed = bool(merge.added or merge.removed) or schema != in_lake.schema
        if has_changed or self.since != self.now:
            in_lake.commit(schema, merge.added, merge.removed, marks)
        return TableResult(
            table.name,
            "published" if has_changed else "unchanged",
            read="changes" if found else "whole",
            rows=spool.rows,
            bytes=sum(file.size for file in merge.added),
        )

    def _rules(self, found: Changes | None, schema: pa.Schema, is_repair: bool) -> Rules:
        table, names = self.table, {name.lower(): name for name in schema.names}
        key = [names[column.name.lower()] for column in table.key]
        if found:
            return Rules(key, stale_keys=found.stale_keys)
        if not table.stamp:
            return Rules(key, drops_others=True, drops_damaged=is_repair)
        if (self.since[STAMP] or 0) > self.now[STAMP] and table.described["kind"] == "type":
            log.warning(
                "%s is older than what was published, as after a restore. The lake keeps the rows "
                "that are newer there. `curator publish --verify` lists them.",
                table.name,
            )
        is_new = self.in_lake.schema is None
        former = None if is_new else changes.former_keys(table, 0, self.now[STAMP], schema)
        keeps_later = not is_repair and self.since[COPY] == self.now[COPY]
        stamp = table.stamp.name if keeps_later else None
        return Rules(key, stale_keys=former, unless_later=stamp, drops_damaged=is_repair)
