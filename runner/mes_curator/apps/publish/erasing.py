"""`curator erase --to`: a name leaves the lake's files, and each table loses its past."""

import logging
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from deltalake.fs import DeltaStorageHandler
from pyarrow.fs import FileSelector, FileType

from mes_curator.apps.lake.exact import EXACT
from mes_curator.apps.lake.location import STORAGE_OPTIONS, Lake, reaching
from mes_curator.apps.publish.changes import COPY
from mes_curator.apps.publish.claim import Claim
from mes_curator.apps.publish.lake_table import (
    FULL_PREFIX,
    SMALL_PREFIX,
    LakeTable,
    retried_if_overtaken,
)
from mes_curator.apps.publish.publisher import Publisher
from mes_curator.apps.publish.results import TABLE_FAULTS, cause_of
from mes_curator.apps.publish.tables import describe
from mes_curator.apps.publish.withholding import rewrite, without_exact
from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.core.store.session import Session
from mes_curator.ops.erasing.name import Name

log = logging.getLogger(__name__)

LOG = "_delta_log/"


class LakeErasure:
    """With no `name`, only the replaced files and the old log go."""

    def __init__(self, session: Session, lake: Lake, column: str, name: Name | None) -> None:
        claim = Claim(session, lake)
        if not claim.check():
            raise SetupError(f"Nothing has been published as {claim.plant_id} in {lake.uri}.")
        self.session, self.lake, self.plant_id, self.name = session, lake, claim.plant_id, name
        self._forms = {column: "value", "delete_context": "text"} if name else {}
        self._keys = {t.name: t.described["key"] for t in describe(session) if t.stamp}

    def search(self) -> dict[str, int]:
        """How many of today's rows have the name, by table.column."""
        found: dict[str, int] = {}
        for table in self.lake.folders(self.plant_id):
            in_lake = LakeTable(self.lake, self.plant_id, table)
            for file in in_lake.files() if self._may_hold(table, in_lake) else ():
                for column, _, is_changed in self._changes(table, in_lake.read(file)):
                    label = f"{table}.{column}"
                    found[label] = found.get(label, 0) + pc.sum(is_changed).as_py()
        return found

    def carry_out(self) -> int:
        """Returns how many files were deleted. The copy has to be without the name by now."""
        # This brings the marts that were rebuilt, which may have had it under any column.
        faults = [Publisher(self.session, self.lake).publish().failure]
        deleted = 0
        for table in self.lake.folders(self.plant_id):
            try:
                deleted += retried_if_overtaken(partial(self._erase, table))
            except TABLE_FAULTS as error:
                faults.append(f"{table}: {cause_of(error)}")
        if fault := next(filter(None, faults), None):
            raise CuratorError(f"The lake's erasure is not whole. Run the command again. {fault}")
        return deleted

    def _erase(self, table: str) -> int:
        # Listed first: whoever has uploaded one of these and not committed it can no longer do so.
        paths = self._paths(table)
        in_lake = LakeTable(self.lake, self.plant_id, table)
        if in_lake.schema is None:
            return self._delete(
                table, [p for p in paths if p.startswith((FULL_PREFIX, SMALL_PREFIX))]
            )
        if in_lake.marks([COPY])[COPY] is None:
            log.warning("%s is another program's table, and was left as it is.", table)
            return 0

        def change(rows: pa.Table) -> pa.Table:
            for column, values, _ in self._changes(table, rows):
                place = rows.column_names.index(column)
                rows = rows.set_column(place, rows.field(place), values)
            return without_exact(rows, self._is_the_name)

        rewrite(in_lake, in_lake.schema, change if self._may_hold(table, in_lake) else None, {})
        # The checkpoint has the marks and today's files, so the log before it is not needed.
        delta = self.lake.open(self.plant_id, table)
        assert delta is not None
        with reaching(self.lake):
            delta.create_checkpoint()
        live = {file.path for file in LakeTable(self.lake, self.plant_id, table).files()}
        old = re.compile(rf"{LOG}(?!_last_checkpoint$)|.*\.parquet")
        return self._delete(table, [p for p in paths if old.match(p) and p not in live])

    def _may_hold(self, table: str, in_lake: LakeTable) -> bool:
        if in_lake.schema is None or self.name is None:
            return False
        return EXACT in in_lake.schema.names or bool(self._columns(table, in_lake.schema))

    def _is_the_name(self, column: str, text: str) -> bool:
        """A column that was text once can have left it in curator_exact."""
        return column.lower() in self._forms and bool(self.name and self.name.is_all_of(text))

    def _columns(self, table: str, schema: pa.Schema) -> list[str]:
        wanted = self._forms.keys() - set(self._keys.get(table, ()))
        return [f.name for f in schema if f.name.lower() in wanted and f.type == pa.string()]

    def _changes(self, table: str, rows: pa.Table) -> Iterator[tuple[str, pa.Array, pa.Array]]:
        """Each column that has the name, its values without it, and which of those are new."""
        for column in self._columns(table, rows.schema):
            assert self.name
            values, form = rows[column].combine_chunks(), self._forms[column.lower()]
            texts = pc.unique(values).drop_null().to_pylist()
            new = {x: y for x in texts if (y := self.name.removed_from(x, form)) != x}
            if new:
                places = pc.index_in(values, pa.array(list(new), pa.string()))
                replaced = pa.array(list(new.values()), pa.string()).take(places)
                yield column, pc.if_else(places.is_valid(), replaced, values), places.is_valid()

    def _paths(self, table: str) -> list[str]:
        """The oldest of the log come first."""
        with reaching(self.lake):
            if self.lake.is_folder:
                # The library's listing leaves out a file that was never finished.
                folder = Path(self.lake.uri, self.plant_id, table)
                found = (path for path in folder.rglob("*") if path.is_file())
                return sorted(path.relative_to(folder).as_posix() for path in found)
            listed = self._storage(table).get_file_info_selector(FileSelector("", recursive=True))
            return sorted(each.path for each in listed if each.type == FileType.File)

    def _delete(self, table: str, paths: list[str]) -> int:
        with reaching(self.lake):
            storage = None if self.lake.is_folder else self._storage(table)
            for path in paths:
                if storage is None:
                    Path(self.lake.uri, self.plant_id, table, path).unlink(missing_ok=True)
                else:
                    storage.delete_file(path)
        return len(paths)

    def _storage(self, table: str) -> DeltaStorageHandler:
        return DeltaStorageHandler(self.lake.table_uri(self.plant_id, table), STORAGE_OPTIONS)
