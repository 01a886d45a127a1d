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
        self._deleted: dict[str, list[Row]] = defaultdict(list)

    def rows(self, table: str) -> list[Row]:
        """The table's live rows, oldest first."""
        return list(self._rows[table].values())

    def next_id(self, table: str) -> int:
        self._last_id[table] += 1
        return self._last_id[table]

    def insert(self, table: str, by: str = SERVICE, **row: Any) -> Row:
        self._rows[table][id(row)] = row
        self.update(table, row, by)
        return row

    def update(self, table: str, row: Row, by: str = SERVICE, **values: Any) -> None:
        row.update(values, last_edit_by=by, last_edit_at=self.now)
        self._unsaved[table][id(row)] = row

    def delete(self, table: str, row: Row, context: str) -> None:
        del self._rows[table][id(row)]
        self._unsaved[table].pop(id(row), None)
        self._deleted[table].append(row)
        entry = {
            "row_id": self.next_id(DELETE_LOG),
            "deleted_time_utc": self.now,
            "table_name": table,
            "key_value": str(row["log_id" if table == "util_history" else "row_id"]),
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
        with database.cursor() as cursor, tempfile.TemporaryDirectory() as scratch:
            cursor.begin()
            for table, rows in self._deleted.items():
                key = "log_id" if table == "util_history" else "row_id"
                cursor.execute(
                    f"delete from {SCHEMA}.{table} where {key} in (select unnest(?::json::int[]))",
                    [json.dumps([row[key] for row in rows])],
                )
            for table, unsaved in self._unsaved.items():
                if at:
                    for row in unsaved.values():
                        if table == DELETE_LOG:
                            row["deleted_time_utc"] = at
                        else:
                            row["last_edit_at"] = at + utc_offset
                _load(cursor, table, list(unsaved.values()), Path(scratch, "rows.json"))
            cursor.commit()
        self._deleted.clear()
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
