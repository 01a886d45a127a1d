"""A table's Delta log, at protocol 1/2.

deltalake reads the log again for each commit and each mark, which takes some forty requests. Here a
publisher keeps what it has read, and one listing shows whether that still holds.
https://github.com/delta-io/delta/blob/master/PROTOCOL.md describes the actions.
"""

import json
import re
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from mes_curator.apps.lake.store import Entry, Store

LOG, LAST_CHECKPOINT = "_delta_log", "_delta_log/_last_checkpoint"
COMMIT = re.compile(r"(\d{20})\.json")
CHECKPOINT = re.compile(r"(\d{20})\.checkpoint(?:\.\d{10}\.(\d{10}))?\.parquet")
SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}

_TEXT, _LONG, _FLAG = pa.string(), pa.int64(), pa.bool_()
_MAP = pa.map_(_TEXT, _TEXT)
_FILE = {"path": _TEXT, "partitionValues": _MAP, "size": _LONG, "dataChange": _FLAG}
ACTIONS = pa.schema(
    {
        "txn": pa.struct({"appId": _TEXT, "version": _LONG, "lastUpdated": _LONG}),
        "add": pa.struct(_FILE | {"modificationTime": _LONG, "stats": _TEXT, "tags": _MAP}),
        "remove": pa.struct(_FILE | {"deletionTimestamp": _LONG, "extendedFileMetadata": _FLAG}),
        "metaData": pa.struct(
            dict.fromkeys(("id", "name", "description", "schemaString"), _TEXT)
            | {"format": pa.struct({"provider": _TEXT, "options": _MAP}), "configuration": _MAP}
            | {"partitionColumns": pa.list_(_TEXT), "createdTime": _LONG}
        ),
        "protocol": pa.struct(
            dict.fromkeys(("minReaderVersion", "minWriterVersion"), pa.int32())
            | dict.fromkeys(("readerFeatures", "writerFeatures"), pa.list_(_TEXT))
        ),
    }
)

Action = dict[str, Any]
ActionsIn = Callable[[Store, Entry], list[Action]]


@dataclass(frozen=True)
class Snapshot:
    """A table at one version, which is -1 if there is no table."""

    version: int = -1
    # That of the version's file in the log.
    tag: str = ""
    checkpointed: int = -1
    protocol: Action = field(default_factory=dict)
    metadata: Action = field(default_factory=dict)
    # By path, and the last by application.
    files: dict[str, Action] = field(default_factory=dict)
    removed: dict[str, Action] = field(default_factory=dict)
    transactions: dict[str, Action] = field(default_factory=dict)

    def after(self, actions: Iterable[Action], version: int, tag: str) -> "Snapshot":
        protocol, metadata = self.protocol, self.metadata
        files, removed, transactions = dict(self.files), dict(self.removed), dict(self.transactions)
        for action in actions:
            protocol = action.get("protocol") or protocol
            metadata = action.get("metaData") or metadata
            for kind, into, out_of in (("add", files, removed), ("remove", removed, files)):
                if file := action.get(kind):
                    into[file["path"]] = file
                    out_of.pop(file["path"], None)
            if transaction := action.get("txn"):
                transactions[transaction["appId"]] = transaction
        return Snapshot(
            version, tag, self.checkpointed, protocol, metadata, files, removed, transactions
        )

    def setting(self, name: str, default: str) -> str:
        return str((self.metadata.get("configuration") or {}).get(f"delta.{name}", default))

    def kept_since(self, name: str, default: str) -> float:
        """The time before which a retention has run out. One that is not understood never does."""
        text = self.setting(name, default).strip().lower()
        found = re.fullmatch(rf"(?:interval\s+)?(\d+)\s+({'|'.join(SECONDS)})s?", text)
        return time.time() - int(found[1]) * SECONDS[found[2]] if found else 0

    @property
    def files_kept_since(self) -> float:
        return self.kept_since("deletedFileRetentionDuration", "1 week")

    def recently_removed(self) -> dict[str, Action]:
        since = 1000 * self.files_kept_since
        return {p: x for p, x in self.removed.items() if (x.get("deletionTimestamp") or 0) > since}


def read_actions(store: Store, entry: Entry, kinds: Sequence[str] = ACTIONS.names) -> list[Action]:
    """Those in a commit, or in a part of a checkpoint."""
    content = store.read(f"{LOG}/{entry.name}")
    if CHECKPOINT.fullmatch(entry.name):
        file = pq.ParquetFile(pa.BufferReader(content))
        rows = file.read(kinds, use_threads=False)
        return [
            {kind: fields}
            for kind in rows.column_names
            for fields in rows[kind]
            .filter(rows[kind].is_valid())
            .to_pylist(maps_as_pydicts="strict")
        ]
    actions = [json.loads(line) for line in content.splitlines() if line.strip()]
    if not actions:
        raise ValueError(f"{entry.name} is empty")
    return [{kind: action[kind]} for action in actions for kind in kinds if action.get(kind)]


def read_log(
    store: Store, known: Snapshot | None, actions_in: ActionsIn = read_actions
) -> Snapshot:
    """The newest version. Raises a ValueError if the log is damaged."""
    if known and known.tag:
        entries = store.entries(LOG, f"{known.version:020}")
        if (f"{known.version:020}.json", known.tag) in (entry[:2] for entry in entries):
            return _replayed(store, known, entries, actions_in)
    hint = ""
    with suppress(FileNotFoundError, NotADirectoryError, ValueError, KeyError):
        hint = f"{json.loads(store.read(LAST_CHECKPOINT))['version']:020}"
    entries = store.entries(LOG, hint)
    if hint and not _checkpoints(entries):
        entries = store.entries(LOG)
    start = Snapshot()
    if checkpoints := _checkpoints(entries):
        version = max(checkpoints)
        for part in checkpoints[version]:
            start = start.after(actions_in(store, part), version, "")
        tags = {entry.name: entry.tag for entry in entries}
        start = replace(start, checkpointed=version, tag=tags.get(f"{version:020}.json", ""))
    return _replayed(store, start, entries, actions_in)


def append(store: Store, snapshot: Snapshot, actions: Sequence[Action]) -> Snapshot:
    """Raises FileExistsError unless the commit directly follows `snapshot`."""
    version, lines = snapshot.version + 1, "".join(f"{json.dumps(each)}\n" for each in actions)
    return snapshot.after(
        actions, version, store.create(f"{LOG}/{version:020}.json", lines.encode())
    )


def write_checkpoint(store: Store, snapshot: Snapshot) -> Snapshot:
    removed = snapshot.recently_removed()
    actions = [{"protocol": snapshot.protocol}, {"metaData": snapshot.metadata}]
    actions += [{"txn": each} for each in snapshot.transactions.values()]
    for kind, files in (("add", snapshot.files), ("remove", removed)):
        actions += [{kind: each | {"dataChange": False}} for each in files.values()]
    content, version = pa.BufferOutputStream(), snapshot.version
    pq.write_table(pa.Table.from_pylist(actions, ACTIONS), content, store_schema=False)
    store.replace(f"{LOG}/{version:020}.checkpoint.parquet", content.getvalue().to_pybytes())
    store.replace(LAST_CHECKPOINT, json.dumps({"version": version, "size": len(actions)}).encode())
    return replace(snapshot, checkpointed=version, removed=removed)


def expired_log(store: Store, snapshot: Snapshot) -> list[str]:
    """What comes before the newest checkpoint that is past the log's retention."""
    if snapshot.setting("enableExpiredLogCleanup", "true").lower() != "true":
        return []
    entries, since = store.entries(LOG), snapshot.kept_since("logRetentionDuration", "30 days")
    first = max(_checkpoints([each for each in entries if each.written_at <= since]), default=0)
    # A draft that a kill has left starts with a full stop, and so sorts first.
    old = (each for each in entries if each.name < f"{first:020}" and each.written_at <= since)
    return [f"{LOG}/{each.name}" for each in old]


def _replayed(
    store: Store, snapshot: Snapshot, entries: Sequence[Entry], actions_in: ActionsIn
) -> Snapshot:
    for entry in entries:
        if (found := COMMIT.fullmatch(entry.name)) and int(found[1]) > snapshot.version:
            if int(found[1]) != snapshot.version + 1:
                raise ValueError(f"it lacks version {snapshot.version + 1}")
            snapshot = snapshot.after(actions_in(store, entry), int(found[1]), entry.tag)
    if snapshot.version >= 0 and not (snapshot.protocol and snapshot.metadata):
        raise ValueError("it has no protocol or no columns")
    return snapshot


def _checkpoints(entries: Sequence[Entry]) -> dict[int, list[Entry]]:
    """The parts of each one that is whole. Another program may have written several."""
    parts: dict[tuple[int, int], list[Entry]] = {}
    for entry in entries:
        if found := CHECKPOINT.fullmatch(entry.name):
            parts.setdefault((int(found[1]), int(found[2] or 1)), []).append(entry)
    return {version: found for (version, count), found in parts.items() if len(found) == count}
