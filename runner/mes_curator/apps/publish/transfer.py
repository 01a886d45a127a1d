"""Brings one table of the lake up to date, in one commit."""

import logging
from dataclasses import dataclass, replace
from typing import cast

import pyarrow as pa

from mes_curator.apps.lake.location import LakeError
from mes_curator.apps.publish import changes
from mes_curator.apps.publish.changes import COPY, DIGEST, SHAPE, STAMP, Changes, Position
from mes_curator.apps.publish.lake_table import LakeTable
from mes_curator.apps.publish.merge import Merge, Rules
from mes_curator.apps.publish.results import TableResult
from mes_curator.apps.publish.spool import spooled
from mes_curator.apps.publish.tables import CopyTable, describe
from mes_curator.apps.publish.values import Misfit
from mes_curator.base.errors import CuratorError
from mes_curator.core.store.session import Session

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Transfer:
    session: Session
    plant_id: str
    table: CopyTable
    in_lake: LakeTable
    # The lake's marks. They were read before `now`, so a second publisher's are never later.
    since: dict[str, int | None]
    now: Position
    is_repair: bool = False
    # The columns that have turned out to need text, in lower case.
    as_text: frozenset[str] = frozenset()

    @property
    def is_same_shape(self) -> bool:
        return all(self.since[name] == self.now.marks[name] for name in (COPY, SHAPE))

    @property
    def schema(self) -> pa.Schema:
        keeps_columns = self.table.stamp or self.is_same_shape
        return self.table.schema(self.in_lake.schema if keeps_columns else None, self.as_text)

    def changes(self) -> Changes | None:
        """None if the whole table has to be compared."""
        is_same = self.is_same_shape and self.schema == self.in_lake.schema
        if not (is_same and self.now.is_followed) or self.is_repair:
            return None
        if self.since == self.now.marks:
            return Changes([])
        since = cast(dict[str, int], self.since)
        return changes.changes_since(self.session, self.table, since, self.now, self.schema)

    def send(self) -> TableResult:
        try:
            found = self.changes()
            if found and self.since == self.now.marks:
                return TableResult(self.table.name)
            return self._send(found)
        except Misfit as misfit:
            if misfit.column.lower() in self.as_text:
                raise
            if self.table not in describe(self.session):
                raise CuratorError(
                    "Its columns have just changed. The next pass sends it."
                ) from None
            log.warning("%s: %s The column is published as text.", self.table.name, misfit)
            return replace(self, as_text=self.as_text | {misfit.column.lower()}).send()

    def _send(self, found: Changes | None) -> TableResult:
        table, in_lake, schema = self.table, self.in_lake, self.schema
        rules = self._rules(found, schema)
        statements = found.statements if found else [changes.whole_table(self.session, table)]
        with spooled(self.session.engine, table, statements, schema, self.plant_id) as spool:
            marks, merge = dict(self.now.marks), Merge(in_lake, spool, rules, self.plant_id)
            is_sent = False
            if not table.key:
                marks[DIGEST] = spool.digest
                is_sent = self.is_same_shape and in_lake.marks([DIGEST])[DIGEST] == spool.digest
            if self.is_repair or not is_sent:
                in_lake.add_columns(schema)
                merge.run()
        has_changed = bool(merge.added or merge.removed) or schema != in_lake.schema
        if has_changed or self.since != self.now.marks:
            in_lake.commit(schema, merge.added, merge.removed, marks)
            tidy(in_lake)
        return TableResult(
            table.name,
            "published" if has_changed else "unchanged",
            read="changes" if found else "whole",
            rows=spool.rows,
            bytes=sum(file.size for file in merge.added),
        )

    def _rules(self, found: Changes | None, schema: pa.Schema) -> Rules:
        table, names = self.table, {name.lower(): name for name in schema.names}
        key = [names[column.name.lower()] for column in table.key]
        if found:
            return Rules(key, stale_keys=found.stale_keys)
        if not table.stamp:
            return Rules(key, drops_others=True, drops_damaged=self.is_repair)
        if (self.since[STAMP] or 0) > self.now.marks[STAMP] and table.described["kind"] == "type":
            log.warning(
                "%s is older than what was published, as after a restore. The lake keeps the rows "
                "that are newer there. `curator publish --verify` lists them.",
                table.name,
            )
        is_new = self.in_lake.schema is None
        former = None if is_new else changes.former_keys(self.session, table, 0, self.now, schema)
        keeps_later = not self.is_repair and self.since[COPY] == self.now.marks[COPY]
        return Rules(key, False, former, table.stamp.name if keeps_later else None, self.is_repair)


def tidy(table: LakeTable) -> None:
    """The rows are safe by now, and a login may lack the right to delete."""
    try:
        table.tidy_if_due()
    except LakeError as error:
        log.warning("Old files were not removed, and will be tried again later. %s", error)
