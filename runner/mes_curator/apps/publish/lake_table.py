"""One Delta table in the lake, as it was when it was opened."""

import logging
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote

import pyarrow as pa
from deltalake import CommitProperties, PostCommitHookProperties, Schema, Transaction
from deltalake.fs import DeltaStorageHandler
from deltalake.transaction import AddAction, RemoveAction, create_table_with_add_actions

from mes_curator.apps.lake.location import STORAGE_OPTIONS, Lake, LakeError, reaching
from mes_curator.apps.publish.files import Span, Summary, unpack

log = logging.getLogger(__name__)

# A table gets these when it is made. Its owner may change them.
PROPERTIES = {
    "delta.checkpointInterval": "10",
    "delta.deletedFileRetentionDuration": "interval 1 day",
    "delta.logRetentionDuration": "interval 2 days",
}
COMMITS_BETWEEN_TIDYING = 60
# The library gives a request 30 s, in which a slow line would never carry a whole file.
FILE_TIMEOUT = "300s"
# Each mark is an application's transaction in the table's log, so it commits with the rows.
MARK_PREFIX = "mes_curator:"
FULL_PREFIX, SMALL_PREFIX = "full-", "small-"
NO_CLEAN_UP = PostCommitHookProperties(cleanup_expired_logs=False)
TRIES = 10

T = TypeVar("T")


class Overtaken(LakeError):
    """Another publisher has committed since the table was opened."""


class Damaged(LakeError):
    """A file that the log lists is not there, or is not Parquet."""


class LakeFile(NamedTuple):
    path: str
    size: int
    summary: Summary


class LakeTable:
    def __init__(self, lake: Lake, plant_id: str, name: str) -> None:
        self._lake, self.plant_id, self._name = lake, plant_id, name
        self._uri = lake.table_uri(plant_id, name)
        self._delta = lake.open(plant_id, name)
        self.schema: pa.Schema | None = None
        # An earlier release wrote timestamp_ntz, which many programs cannot read.
        self.has_old_protocol = False
        # If it is set, the next commit gives it to the table.
        self.description: str | None = None
        if self._delta is not None:
            self.schema = pa.schema(self._delta.schema().to_arrow())
            protocol, metadata = self._delta.protocol(), self._delta.metadata()
            self.has_old_protocol = protocol.min_reader_version > 1
            features = set(protocol.reader_features or ()) - {"timestampNtz"}
            if features or protocol.min_reader_version == 2 or metadata.partition_columns:
                raise LakeError(
                    f"Another program has given {self._uri} partitions, deletion vectors or the "
                    "like. Move that folder away, and the table is published anew."
                )

    def needs_rewrite(self, schema: pa.Schema) -> bool:
        """Whether a commit with this schema removes every file."""
        return self.has_old_protocol or schema != self.schema

    def marks(self, names: Iterable[str]) -> dict[str, int | None]:
        with reaching(self._lake):
            delta = self._delta
            return {n: delta.transaction_version(MARK_PREFIX + n) if delta else None for n in names}

    def files(self) -> list[LakeFile]:
        if self._delta is None:
            return []
        with reaching(self._lake):
            actions = pa.table(self._delta.get_add_actions()).to_pylist()
        return [LakeFile(unquote(a["path"]), a["size_bytes"], _summary(a)) for a in actions]

    def rows(self) -> int:
        """With those that have been committed since it was opened."""
        if self._delta is None:
            self._delta = self._lake.open(self.plant_id, self._name)
        else:
            with reaching(self._lake):
                self._delta.update_incremental()
        return sum(file.summary.rows for file in self.files())

    def read(self, file: LakeFile) -> pa.Table:
        content = b""
        with reaching(self._lake), suppress(FileNotFoundError):
            content = self._storage.open_input_file(file.path).read()
        try:
            return unpack(content)
        except (pa.ArrowException, OSError) as error:
            raise Damaged(
                f"{self._uri}/{file.path} is damaged or missing. `curator publish --repair` "
                "replaces it with the rows that the copy has."
            ) from error

    def upload(self, content: bytes, summary: Summary) -> AddAction:
        """No reader sees the file until a commit adds it."""
        path = f"{FULL_PREFIX if summary.is_full else SMALL_PREFIX}{uuid.uuid4()}.parquet"
        # deltalake takes only bytes, and pyarrow passes those only from a buffer of its own.
        with reaching(self._lake):
            file = self._storage.open_output_stream(path)
            with pa.BufferedOutputStream(file, len(content) + 1) as buffered:
                buffered.write(content)
        return AddAction(path, len(content), {}, _now(), True, summary.as_stats())

    def add_columns(self, schema: pa.Schema) -> None:
        """Where `schema` only has more columns at its end, the table gets them with no rewrite."""
        if self._delta is None or self.schema is None or self.has_old_protocol:
            return
        added = list(schema)[len(self.schema) :]
        if pa.schema([*self.schema, *added]) != schema:
            return
        alter, guard = self._delta.alter, _only_if_unchanged({})
        with self._committing():
            if added:
                fields = Schema.from_arrow(pa.schema(added)).fields
                alter.add_columns(fields, commit_properties=guard)
            for old, new in zip(self.schema, schema, strict=False):
                if new.metadata and new.metadata != old.metadata:
                    texts = {name.decode(): text.decode() for name, text in new.metadata.items()}
                    alter.set_column_metadata(new.name, texts, commit_properties=guard)
        self.schema = schema

    def commit(
        self,
        schema: pa.Schema,
        added: Sequence[AddAction],
        removed: Sequence[LakeFile],
        marks: Mapping[str, int],
    ) -> None:
        """With another `schema` than the table's, every file is removed."""
        properties, delta = _only_if_unchanged(marks), self._delta
        with self._committing():
            if delta is None or self.has_old_protocol:
                create_table_with_add_actions(
                    self._uri,
                    Schema.from_arrow(schema),
                    list(added),
                    "error" if delta is None else "overwrite",
                    configuration=PROPERTIES if delta is None else delta.metadata().configuration,
                    description=self.description
                    or (delta.metadata().description if delta else None),
                    storage_options=STORAGE_OPTIONS,
                    commit_properties=properties,
                )
                return
            if self.description not in (None, delta.metadata().description):
                delta.alter.set_table_description(
                    str(self.description), commit_properties=_only_if_unchanged({})
                )
            is_reshaped = schema != self.schema
            removals = [RemoveAction(f.path, True, _now(), f.size, {}) for f in removed]
            delta.create_write_transaction(
                [*added, *([] if is_reshaped else removals)],
                "overwrite" if is_reshaped else "append",
                schema,
                commit_properties=properties,
                post_commithook_properties=NO_CLEAN_UP,
            )
        self._tidy_if_due()

    def _tidy_if_due(self) -> None:
        """Removes the files and the log that are past the table's retention."""
        delta = self._delta
        if delta is None or (delta.version() + 1) % COMMITS_BETWEEN_TIDYING:
            return
        try:
            with reaching(self._lake):
                delta.update_incremental()
                delta.vacuum(dry_run=False, full=True, post_commithook_properties=NO_CLEAN_UP)
                delta.cleanup_metadata()
        except LakeError as error:
            # The rows are safe by now, and a login may lack the right to delete.
            log.warning("Old files were not removed, and will be tried again later. %s", error)

    @cached_property
    def _storage(self) -> DeltaStorageHandler:
        if self._lake.is_folder:
            Path(self._lake.uri, self.plant_id, self._name).mkdir(parents=True, exist_ok=True)
        return DeltaStorageHandler(self._uri, STORAGE_OPTIONS | {"timeout": FILE_TIMEOUT})

    @contextmanager
    def _committing(self) -> Iterator[None]:
        version = self._delta.version() if self._delta else None
        try:
            with reaching(self._lake):
                yield
        except LakeError as error:
            if (now := self._lake.open(self.plant_id, self._name)) and now.version() != version:
                raise Overtaken(f"Another publisher keeps writing to {self._uri}.") from error
            raise


def retried_if_overtaken(attempt: Callable[[], T]) -> T:
    """Each attempt has to open its table anew."""
    for _ in range(TRIES - 1):
        with suppress(Overtaken):
            return attempt()
    return attempt()


def _only_if_unchanged(marks: Mapping[str, int]) -> CommitProperties:
    """With no retries, a commit fails unless it directly follows the version that was read."""
    transactions = [Transaction(MARK_PREFIX + name, mark) for name, mark in marks.items()]
    return CommitProperties(max_commit_retries=0, app_transactions=transactions)


def _summary(action: dict[str, Any]) -> Summary:
    """Other programs cut the bounds of times and of text short, so theirs are not used."""
    low, high, nulls = (action.get(name) or {} for name in ("min", "max", "null_count"))
    spans = {
        name: Span(low[name], high[name], nulls.get(name))
        for name in (low if action["path"].startswith((FULL_PREFIX, SMALL_PREFIX)) else ())
        if low[name] is not None and high.get(name) is not None
    }
    return Summary(action["num_records"] or 0, spans, action["path"].startswith(FULL_PREFIX))


def _now() -> int:
    return time.time_ns() // 1_000_000
