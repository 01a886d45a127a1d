"""Reads the plants' logs, and keeps what it needs of each of their files for the next run.

A table that changes each minute has a checkpoint and up to nine commits to read. Like a part, each
is kept under all that decides its content. Statistics are left out, since they hold plants' values.
"""

import hashlib
import json
from contextlib import suppress

from mes_curator.apps.lake.location import Lake
from mes_curator.apps.lake.log import COMMIT, Action, Snapshot, read_actions, read_log
from mes_curator.apps.lake.store import Entry, Store, open_store
from mes_curator.core.dbt import cache

NEEDED = {
    "add": ("path",),
    "remove": ("path",),
    "metaData": ("id", "schemaString", "partitionColumns"),
    "protocol": ("minReaderVersion", "readerFeatures"),
}


class Logs:
    def __init__(self, lake: Lake, afresh: bool) -> None:
        self.lake, folder = lake, cache.cache_folder()
        name = hashlib.sha256(ascii((lake.uri, NEEDED)).encode()).hexdigest()
        self._file = folder and folder / f"{name}.logs"
        self._earlier: dict[str, list[Action]] = {}
        self._used: dict[str, list[Action]] = {}
        if self._file and not afresh:
            with suppress(OSError):
                self._earlier = json.loads(cache.load(self._file))

    def read(self, plant_id: str, table: str) -> Snapshot:
        def actions_in(store: Store, entry: Entry) -> list[Action]:
            name = f"{plant_id}/{table}/{entry.name} {entry.tag}"
            self._used[name] = self._earlier.get(name) or _needed_actions(store, entry)
            return self._used[name]

        return read_log(open_store(self.lake, plant_id, table), None, actions_in)

    def keep(self) -> None:
        if self._file:
            cache.store(self._file, json.dumps(self._used).encode())


def _needed_actions(store: Store, entry: Entry) -> list[Action]:
    """Nearly all of a checkpoint is about files that were removed before it."""
    kinds = [kind for kind in NEEDED if kind != "remove" or COMMIT.fullmatch(entry.name)]
    return [
        {kind: {name: value for name, value in fields.items() if name in NEEDED[kind]}}
        for action in read_actions(store, entry, kinds)
        for kind, fields in action.items()
    ]
