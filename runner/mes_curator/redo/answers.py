"""The entities that each message affected, in the curator's table staging_redo_entity.

An answer names a record, which can be personal data, so no part of one is logged.
"""

import json
import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa

from mes_curator.base.errors import CuratorError
from mes_curator.core.store.clock import DATABASE_NOW, Retention, utc_now
from mes_curator.redo.own_table import OwnTable, batches

log = logging.getLogger(__name__)

# The pause between two commits. An answer that is not committed yet dies with the process.
COMMIT_SECONDS = 0.02
# SQL Server locks the whole table for a statement of 5,000 rows.
TRIM_ROWS = 2000
TRIM_SECONDS = 1
SECONDS_BETWEEN_TRIMS = 3600


class Answers(OwnTable):
    purpose = "The table of affected entities"

    def __init__(self, table: sa.Table, database: sa.Engine, keep_days: int) -> None:
        super().__init__(table, database)
        self._retention = Retention(keep_days)
        # Outlasts a drain that could not write, since the engine may not give these answers again.
        self._unsaved: list[dict[str, Any]] = []
        self._writing = threading.Lock()
        self._newest = sa.select(sa.func.max(table.c.change_id))
        # Known only within a drain. Later, old rows may be gone, and the key would refuse nothing.
        self._last_id: int | None = None
        self._unread = 0
        self._next_trim = -math.inf

    def add(self, answer: str) -> None:
        """Any thread may call this, and none waits for the database."""
        now = utc_now()
        self._unsaved.extend([row | {"processed_at_utc": now} for row in _rows_of(answer)])

    def commit(self) -> None:
        """Every answer that was added before this call is on disk when it returns."""
        with self._writing:
            for batch in batches(self._unsaved):
                self._append(batch)
                del self._unsaved[: len(batch)]
                self._unread += sum(row["entity_id"] is None for row in batch)

    @contextmanager
    def committing(self, on_error: Callable[[BaseException], None]) -> Iterator[None]:
        """Commit answers as they come, even while the drain waits for Senzing's database.

        It fails at once if the table cannot be written, before the engine has given an answer.
        """
        self.check_access()
        self.commit()
        self._last_id = self._newest_id()
        ended = threading.Event()

        def keep_committing() -> None:
            try:
                while not ended.wait(COMMIT_SECONDS):
                    self.commit()
            except BaseException as error:
                on_error(error)

        writer = threading.Thread(target=keep_committing, name="answers", daemon=True)
        writer.start()
        try:
            yield
        finally:
            ended.set()
            writer.join()
            with self._writing:
                self._last_id = None
            self.commit()
            if self._unread:
                log.warning(
                    "Senzing's answers that were not understood: %d. They are in unread_answer "
                    "of %s.",
                    self._unread,
                    self.table.name,
                )
                self._unread = 0

    def is_in_use(self) -> bool:
        """Whether a drain has added a row within the time for which rows are kept."""
        newest = sa.select(self.table.c.processed_at_utc).order_by(self.table.c.change_id.desc())
        return any(at > utc_now() - self._retention.period for (at,) in self.read(newest.limit(1)))

    def trim(self) -> None:
        """Delete old rows for a second at most. The newest stays, so that ids never start again.

        A row that follows a young one is young, whatever a slow clock has dated it.
        """
        started, change_id = time.monotonic(), self.table.c.change_id
        processed_at = self.table.c.processed_at_utc
        while self._next_trim <= time.monotonic() < started + TRIM_SECONDS:
            now = sa.literal_column(DATABASE_NOW[self.database.name], sa.DateTime).label("now")
            first = sa.select(change_id, processed_at, now).order_by(change_id).limit(TRIM_ROWS)
            # A row that is dated in the future holds up no other.
            rows = self.read(first.where(processed_at <= utc_now()))
            oldest_kept = self._retention.oldest_kept(rows[0].now if rows else utc_now())
            young = (n for n, row in enumerate(rows) if row.processed_at_utc >= oldest_kept)
            if old := rows[: next(young, None)]:
                end = min(old[-1].change_id + 1, self._newest_id())
                self.run(self.table.delete().where(change_id < end, processed_at < oldest_kept))
            if len(old) < TRIM_ROWS:
                self._next_trim = started + SECONDS_BETWEEN_TRIMS

    def _append(self, rows: list[dict[str, Any]]) -> None:
        """Each id follows one that is committed, so a reader never finds a lower one later.

        That holds with two runners too: the primary key refuses the second, which goes behind.
        """
        last = self._newest_id() if self._last_id is None else self._last_id
        while True:
            try:
                self.insert([row | {"change_id": n} for n, row in enumerate(rows, last + 1)])
                break
            except CuratorError:
                if (newest := self._newest_id()) <= last:
                    raise
                last = newest
        if self._last_id is not None:
            self._last_id = last + len(rows)

    def _newest_id(self) -> int:
        return int(self.read(self._newest)[0][0] or 0)


def _rows_of(answer: str) -> list[dict[str, Any]]:
    """A row for each entity. If anything is not understood, one more row has the whole answer."""
    try:
        parsed = json.loads(answer.strip() or "{}")
    except (ValueError, RecursionError):
        parsed = None
    if parsed == {}:
        return []
    fields = parsed if isinstance(parsed, dict) else {}
    listed = fields.get("AFFECTED_ENTITIES")
    entity_ids = map(_entity_id, listed) if isinstance(listed, list) else [None]
    return [
        {
            "entity_id": entity_id,
            "data_source": _text(fields.get("DATA_SOURCE")),
            "record_id": _text(fields.get("RECORD_ID")),
            "unread_answer": _text(answer) if entity_id is None else None,
        }
        for entity_id in dict.fromkeys(entity_ids)
    ]


def _entity_id(entity: Any) -> int | None:
    with suppress(LookupError, TypeError, ValueError):
        if abs(number := int(str(entity["ENTITY_ID"]))) < 2**63:
            return number
    return None


def _text(value: object) -> str | None:
    """Whole. Only what a database would refuse is escaped: a NUL, and half a character."""
    if value is None or value == "":
        return None
    return str(value).replace("\0", "\\x00").encode(errors="backslashreplace").decode()
