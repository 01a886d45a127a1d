"""One Delta table in the lake, as it was when it was opened, with what it has committed since."""

import json
import logging
import time
import uuid
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote

import pyarrow as pa
from deltalake import Schema
from deltalake.transaction import AddAction

from mes_curator.apps.lake.data_files import new_name, read_rows
from mes_curator.apps.lake.location import Lake, LakeError, reaching
from mes_curator.apps.lake.log import (
    Action,
    Snapshot,
    append,
    expired_log,
    read_log,
    write_checkpoint,
)
from mes_curator.apps.lake.store import open_store
from mes_curator.apps.publish.files import Summary

log = logging.getLogger(__name__)

PROTOCOL = {"minReaderVersion": 1, "minWriterVersion": 2}
# The first is an earlier release's. The others ask nothing of a commit that adds and removes files.
KNOWN_FEATURES = {"timestampNtz", "appendOnly", "invariants", "changeDataFeed"}
COMMITS_BETWEEN_CHECKPOINTS, COMMITS_BETWEEN_TIDYING = 10, 60
# A table gets these when it is made. Its owner may change how long things are kept.
PROPERTIES = {
    "delta.checkpointInterval": str(COMMITS_BETWEEN_CHECKPOINTS),
    "delta.deletedFileRetentionDuration": "interval 1 day",
    "delta.logRetentionDuration": "interval 2 days",
}
# Each mark is an application's transaction in the table's log, so it commits with the rows.
MARK_PREFIX = "mes_curator:"
FULL_PREFIX, SMALL_PREFIX = "full-", "small-"
TRIES = 10

T = TypeVar("T")

# Each table as this process last saw it, by its URI. read_log() checks it before it is used.
_seen: dict[str, Snapshot] = {}


class Overtaken(LakeError):
    """Another publisher has committed since the table was opened."""


class Damaged(LakeError):
    """A file that the log lists is not there, or is not as it was written."""


class LakeFile(NamedTuple):
    path: str
    size: int
    summary: Summary


class LakeTable:
    def __init__(self, lake: Lake, plant_id: str, name: str) -> None:
        self._lake, self.plant_id, self.uri = lake, plant_id, lake.table_uri(plant_id, name)
        self.name = name
        self.schema: pa.Schema | None = None
        # If it is set, the next commit gives it to the table.
        self.description: str | None = None
        try:
            with reaching(lake):
                self._store = open_store(lake, plant_id, name)
                self._keep(read_log(self._store, _seen.get(self.uri)))
            if metadata := self._snapshot.metadata:
                self.schema = pa.schema(Schema.from_json(metadata["schemaString"]).to_arrow())
        except (ValueError, LookupError, TypeError, AttributeError, pa.ArrowException) as error:
            raise LakeError(f"The log of {self.uri} is damaged: {error}.") from error
        protocol = self._snapshot.protocol
        features = {
            *(protocol.get("readerFeatures") or ()),
            *(protocol.get("writerFeatures") or ()),
        }
        if (
            features - KNOWN_FEATURES
            or protocol.get("minReaderVersion") == 2
            or metadata.get("partitionColumns")
            or self._snapshot.setting("appendOnly", "false").lower() == "true"
        ):
            raise LakeError(
                f"Another program has given {self.uri} partitions, deletion vectors or the "
                "like. Move that folder away, and the table is published anew."
            )

    @property
    def has_old_protocol(self) -> bool:
        """An earlier release wrote timestamp_ntz, which many programs cannot read."""
        return bool(self._snapshot.protocol.get("minReaderVersion", 1) > 1)

    def needs_rewrite(self, schema: pa.Schema) -> bool:
        """Whether a commit with this schema removes every file."""
        return self.has_old_protocol or schema != self.schema

    def stored_description(self) -> str | None:
        return self._snapshot.metadata.get("description")

    def marks(self, names: Iterable[str]) -> dict[str, int | None]:
        found = self._snapshot.transactions
        return {name: found.get(MARK_PREFIX + name, {}).get("version") for name in names}

    def files(self) -> list[LakeFile]:
        return [
            LakeFile(unquote(path), add["size"], _summary(add, self.schema))
            for path, add in self._snapshot.files.items()
        ]

    def rows(self) -> int:
        return sum(file.summary.rows for file in self.files())

    def read(self, file: LakeFile) -> pa.Table:
        with reaching(self._lake):
            rows = read_rows(self._store, file.path)
        if rows is None:
            raise Damaged(
                f"{self.uri}/{file.path} is damaged or missing. `curator publish --repair` "
                "replaces it with the rows that the copy has."
            )
        return rows

    def upload(self, content: bytes, summary: Summary) -> AddAction:
        """No reader sees the file until a commit adds it."""
        path = (FULL_PREFIX if summary.is_full else SMALL_PREFIX) + new_name(content)
        with reaching(self._lake):
            self._store.add(path, content)
        return AddAction(path, len(content), {}, _now(), True, summary.as_stats())

    def add_columns(self, schema: pa.Schema) -> None:
        """Where `schema` only has more columns at its end, the next commit needs no rewrite."""
        if self.schema is not None and pa.schema(list(schema)[: len(self.schema)]) == self.schema:
            self.schema = schema

    def commit(
        self,
        schema: pa.Schema,
        added: Sequence[AddAction],
        removed: Sequence[LakeFile],
        marks: Mapping[str, int],
    ) -> None:
        """With another `schema` than the table's, every file is removed."""
        now, gone, is_rewritten = (
            _now(),
            {file.path for file in removed},
            self.needs_rewrite(schema),
        )
        whole = {"partitionValues": {}, "dataChange": True}
        actions: list[Action] = [
            {"commitInfo": {"timestamp": now, "operation": "WRITE", "engineInfo": "mes-curator"}},
            *self._definition(schema),
        ]
        for path, add in self._snapshot.files.items():
            if is_rewritten or unquote(path) in gone:
                file = {"path": path, "size": add["size"], "extendedFileMetadata": True}
                actions.append({"remove": whole | file | {"deletionTimestamp": now}})
        for each in added:
            file = {"path": each.path, "size": each.size, "stats": each.stats}
            actions.append({"add": whole | file | {"modificationTime": each.modification_time}})
        actions += [{"txn": {"appId": MARK_PREFIX + n, "version": v}} for n, v in marks.items()]
        with reaching(self._lake):
            try:
                self._keep(append(self._store, self._snapshot, actions))
            except FileExistsError as error:
                raise Overtaken(f"Another publisher keeps writing to {self.uri}.") from error
        self.schema = schema
        try:
            with reaching(self._lake):
                self._tidy_if_due()
        except LakeError as error:
            # The rows are safe by now, and a login may lack the right to delete.
            log.warning("A table was not tidied, and will be tried again later. %s", error)

    def _definition(self, schema: pa.Schema) -> list[Action]:
        """The protocol and the metadata, if they change."""
        before, columns = self._snapshot.metadata, json.loads(Schema.from_arrow(schema).to_json())
        metadata = dict(before) or {
            "id": str(uuid.uuid4()),
            "format": {"provider": "parquet", "options": {}},
            "partitionColumns": [],
            "configuration": PROPERTIES,
            "createdTime": _now(),
        }
        if not before or json.loads(before["schemaString"]) != columns:
            metadata["schemaString"] = json.dumps(columns)
        if self.description is not None:
            metadata["description"] = self.description
        if self.has_old_protocol or not before:
            return [{"protocol": PROTOCOL}, {"metaData": metadata}]
        return [] if metadata == before else [{"metaData": metadata}]

    def _keep(self, snapshot: Snapshot) -> None:
        self._snapshot = _seen[self.uri] = snapshot

    def _tidy_if_due(self) -> None:
        """Writes a checkpoint, and removes the files and the log that are past their retention."""
        store, snapshot = self._store, self._snapshot
        if snapshot.version - snapshot.checkpointed >= COMMITS_BETWEEN_CHECKPOINTS:
            self._keep(write_checkpoint(store, snapshot))
        due = turn(self.name, COMMITS_BETWEEN_TIDYING)
        if snapshot.version and snapshot.version % COMMITS_BETWEEN_TIDYING == due:
            needed = set(map(unquote, [*snapshot.files, *snapshot.recently_removed()]))
            since = snapshot.files_kept_since
            old = (each.name for each in store.entries("") if each.written_at < since)
            unused = [name for name in old if name.endswith(".parquet") and name not in needed]
            store.delete([*unused, *expired_log(store, snapshot)])


def turn(table: str, among: int) -> int:
    """Spreads a chore, which would crowd one pass if every table had it at once."""
    return zlib.crc32(table.encode()) % among


def retried_if_overtaken(attempt: Callable[[], T]) -> T:
    """Each attempt has to open its table anew."""
    for _ in range(TRIES - 1):
        with suppress(Overtaken):
            return attempt()
    return attempt()


def _summary(add: dict[str, Any], schema: pa.Schema) -> Summary:
    """Other programs cut the bounds of times and of text short, so theirs are not used."""
    bounded = schema if add["path"].startswith((FULL_PREFIX, SMALL_PREFIX)) else ()
    return Summary.of_stats(add.get("stats") or "{}", bounded, add["path"].startswith(FULL_PREFIX))


def _now() -> int:
    return time.time_ns() // 1_000_000
