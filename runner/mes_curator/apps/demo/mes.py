"""The demo's MES: rows kept in memory, and written to DuckDB in bulk."""

import json
import tempfile
from collections import defaultdict
from datetime import datetime, timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

Row = dict[str, Any]

SCHEMA = "dbo"
DELETE_LOG = "staging_db_deleted_log"
SERVICE = "MES service"
# The column in which MES numbers a table's rows.
IDENTITIES = {
    "util_history": "log_id",
    "item_transfer": "trans_id",
    **dict.fromkeys(("item_prod", "item_cons", "item_inv"), "row_id"),
    **dict.fromkeys(("job_event", "job_hour_history"), "row_id"),
}


def create_tables(database: DuckDBPyConnection) -> None:
    with database.cursor() as cursor:
        cursor.execute(f"create schema {SCHEMA}; use {SCHEMA}")
        cursor.execute(files(__package__).joinpath("mes_schema.sql").read_text(encoding="utf-8"))


class Mes:
    """Stamps each write as MES does, and logs each delete as the triggers do."""

    def __init__(self, now: datetime) -> None:
        self.now = now
        self._rows: dict[str, dict[int, Row]] = defaultdict(dict)
        self._last_id: dict[str, int] = defaultdict(int)
        self._unsaved: dict[str, dict[int, Row]] = defaultdict(dict)

    def rows(self, table: str) -> list[Row]:
        """The table's live rows, oldest first."""
        return list(self._rows[table].values())

    def next_id(self, table: str) -> int:
        self._last_id[table] += 1
        return self._last_id[table]

    def insert(self, table: str, by: str = SERVICE, **row: Any) -> Row:
        if table in IDENTITIES:
            row[IDENTITIES[table]] = self.next_id(table)
        self._rows[table][id(row)] = row
        self.update(table, row, by)
        return row

    def update(self, table: str, row: Row, by: str = SERVICE, **values: Any) -> None:
        row.update(values, last_edit_by=by, last_edit_at=self.now)
        self._unsaved[table][id(row)] = row

    def delete(self, table: str, row: Row, context: str) -> None:
        del self._rows[table][id(row)]
        self._unsaved[table].pop(id(row), None)
        entry = {
            "row_id": self.next_id(DELETE_LOG),
            "deleted_time_utc": self.now,
            "table_name": table,
            "key_value": str(row[IDENTITIES[table]]),
            "context": context,
        }
        self._unsaved[DELETE_LOG][id(entry)] = entry

    def save(
        self,
        database: DuckDBPyConnection,
        *,
        at: datetime | None = None,
        utc_offset: timedelta = timedelta(),
    ) -> None:
        """Commit what changed since the last save.

        The simulation runs behind the real clock, so `at` gives the writes the time at which they
        really reach the database. A MES with a `utc_offset` stamps its edits in that zone.
        """
        # A table takes whichever of the two columns it has.
        stamp = {"deleted_time_utc": at, "last_edit_at": at + utc_offset} if at else {}
        with database.cursor() as cursor, tempfile.TemporaryDirectory() as scratch:
            cursor.begin()
            for table, rows in self._unsaved.items():
                _load(cursor, table, [row | stamp for row in rows.values()], Path(scratch, "rows"))
            for table in {entry["table_name"] for entry in self._unsaved[DELETE_LOG].values()}:
                cursor.execute(
                    f"delete from {SCHEMA}.{table} where {IDENTITIES[table]}::text in "
                    f"(select key_value from {SCHEMA}.{DELETE_LOG} where table_name = ?)",
                    [table],
                )
            cursor.commit()
        self._unsaved.clear()


def _load(cursor: DuckDBPyConnection, table: str, rows: list[Row], scratch: Path) -> None:
    # DuckDB reads a file hundreds of times faster than it takes rows one by one.
    scratch.write_text(json.dumps(rows, default=str), encoding="utf-8")
    described = cursor.execute(f"describe {SCHEMA}.{table}").fetchall()
    columns = {name: sql_type for name, sql_type, *_ in described}
    cursor.execute(
        f"insert or replace into {SCHEMA}.{table} "
        "select * from read_json(?, columns = ?, format = 'array')",
        [str(scratch), columns],
    )
