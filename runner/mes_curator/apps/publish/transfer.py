"""Brings one table of the lake up to date, in one commit."""

import logging
from collections.abc import Callable
from functools import partial
from typing import cast

import pyarrow as pa

from mes_curator.apps.publish import changes
from mes_curator.apps.publish.changes import COPY, DIGEST, SHAPE, STAMP, Changes
from mes_curator.apps.publish.lake_table import LakeTable
from mes_curator.apps.publish.merge import Merge, Rules
from mes_curator.apps.publish.reading import Statement
from mes_curator.apps.publish.results import TableResult
from mes_curator.apps.publish.spool import spooled
from mes_curator.apps.publish.stages import send_stages
from mes_curator.apps.publish.tables import CopyTable
from mes_curator.apps.publish.values import Misfit, with_exact

log = logging.getLogger(__name__)


class Transfer:
    def __init__(self, table: CopyTable, in_lake: LakeTable, copy_id: str) -> None:
        self.table, self.in_lake = table, in_lake
        # The lake's table was opened before this, so a second publisher's marks are never later.
        self.now, self._is_followed = changes.position(table, copy_id)
        self.since = in_lake.marks(self.now)
        self.is_same_shape = all(self.since[name] == self.now[name] for name in (COPY, SHAPE))
        self._needs_exact = False
        # What the stages of a first publish have sent.
        self._rows = self._bytes = 0

    @property
    def schema(self) -> pa.Schema:
        keeps_columns = self.table.stamp or self.is_same_shape
        schema = self.table.schema(self.in_lake.schema if keeps_columns else None)
        return with_exact(schema) if self._needs_exact else schema

    def changes(self) -> Changes | None:
        """None if the whole table has to be compared."""
        is_rewritten = self.in_lake.needs_rewrite(self.table.schema(self.in_lake.schema))
        if not (self._is_followed and self.is_same_shape) or is_rewritten:
            return None
        if self.since == self.now:
            return Changes([])
        since = cast(dict[str, int], self.since)
        return changes.changes_since(self.table, since, self.now, self.schema)

    def send(self, is_repair: bool, once_read: Callable[[], None]) -> TableResult:
        """`once_read` is called before the rows replace any in the lake. It may raise."""
        try:
            return self._send(is_repair, once_read)
        except Misfit:
            self._needs_exact = True
            return self._send(is_repair, once_read)

    def _send(self, is_repair: bool, once_read: Callable[[], None]) -> TableResult:
        table, in_lake, schema = self.table, self.in_lake, self.schema
        found = None if is_repair else self.changes()
        if found and self.since == self.now:
            return TableResult(table.name)
        rules = self._rules(found, schema, is_repair)
        if found:
            statements = found.statements
        elif is_repair:
            statements = [changes.select(table)]
        else:
            statements = [send_stages(table, in_lake, self.now, partial(self._send_stage, rules))]
        with spooled(table, statements, schema, in_lake.plant_id) as spool:
            once_read()
            marks, merge, is_sent = dict(self.now), Merge(in_lake, spool, rules), False
            if not table.key:
                marks[DIGEST] = spool.digest
                is_sent = self.is_same_shape and in_lake.marks([DIGEST])[DIGEST] == spool.digest
                is_sent &= not in_lake.needs_rewrite(schema)
            if is_repair or not is_sent:
                merge.run()
        has_changed = bool(merge.added or merge.removed) or in_lake.needs_rewrite(schema)
        if has_changed or self.since != self.now:
            in_lake.commit(schema, merge.added, merge.removed, marks)
        return TableResult(
            table.name,
            "published" if has_changed or self._rows else "unchanged",
            read="changes" if found else "whole",
            rows=self._rows + spool.rows,
            bytes=self._bytes + sum(file.size for file in merge.added),
        )

    def _send_stage(self, rules: Rules, statement: Statement, marks: dict[str, int]) -> None:
        with spooled(self.table, [statement], self.schema, self.in_lake.plant_id) as spool:
            (merge := Merge(self.in_lake, spool, rules)).run()
        self.in_lake.commit(spool.schema, merge.added, merge.removed, marks)
        self._rows += spool.rows
        self._bytes += sum(file.size for file in merge.added)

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
                "that are newer there. `curator restore` brings them back.",
                table.name,
            )
        is_new = self.in_lake.schema is None
        former = None if is_new else changes.former_keys(table, 0, self.now[STAMP], schema)
        keeps_later = not is_repair and self.since[COPY] == self.now[COPY]
        stamp = names[table.stamp.name.lower()]
        return Rules(key, False, former, stamp if keeps_later else None, is_repair, stamp)
