"""What the state tables say of the copy's tables, when a pass begins."""

from typing import Any

import sqlalchemy as sa

from mes_curator.apps.publish.changes import Position, position
from mes_curator.apps.publish.lake_table import LakeTable
from mes_curator.apps.publish.tables import CopyTable
from mes_curator.apps.publish.transfer import Transfer
from mes_curator.core.store.session import Session

# The column of staging_write_status that has a value once such a table has been made.
SIGNS_OF_A_TABLE = {"type": "curated_through_utc", "versions": "versions_from_utc"}


class Survey:
    def __init__(self, session: Session, plant_id: str, copy_id: str) -> None:
        self._session, self._plant_id, self._copy_id = session, plant_id, copy_id
        state = session.state
        rows = state.read(state.tables["staging_write_status"].select())
        self._types = {row["staging_type_id"]: row for row in rows}
        built = sa.select(state.tables["staging_mart_status"].c.mart_id)
        self._marts = {row["mart_id"] for row in state.read(built)}

    def should_exist(self, table: CopyTable) -> bool:
        """False for a type that has never been loaded, and a mart that has never been built."""
        sign = SIGNS_OF_A_TABLE.get(table.described["kind"])
        is_made = self.status(table, sign) if sign else table.described["model"] in self._marts
        return bool(table.columns or is_made)

    def position(self, table: CopyTable) -> Position:
        table.check()
        is_type = table.described["kind"] == "type"
        unfilled = self.status(table, "unfilled_columns") if is_type else None
        return position(self._session, table, self._copy_id, unfilled)

    def transfer(self, table: CopyTable, in_lake: LakeTable, is_repair: bool = False) -> Transfer:
        now = self.position(table)
        since = in_lake.marks(now.marks)
        return Transfer(self._session, self._plant_id, table, in_lake, since, now, is_repair)

    def status(self, table: CopyTable, column: str) -> Any:
        row = self._types.get(table.described["model"])
        return row.get(column) if row else None
