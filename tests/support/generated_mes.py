"""A MES of any size on PostgreSQL, made in SQL, for the benchmarks and the tests of query plans."""

import re

from support.backend import MES_SCHEMA

DELETE_LOG = "staging_db_deleted_log"
BUSY_TYPES = ("item_prod", "item_cons", "util_history", "item_inv", "job_event")

# A column's value in row number n. Those of a key differ in every row.
KEY_VALUES = {
    "int": "n",
    "varchar": "'K' || n",
    "timestamp": "timestamp '2020-01-01' + n * interval '1 second'",
}
VALUES = {
    "int": "1 + mod(n, 5)",
    "varchar": "'value ' || mod(n, 997)",
    "timestamp": KEY_VALUES["timestamp"],
    "double": "mod(n, 400) / 4.0",
    "boolean": "mod(n, 20) > 0",
}
NOW = "(now() at time zone 'UTC')"


def _read_schema():
    tables = {}
    for name, body in re.findall(r"create table (\w+) \((.*?)\n\);", MES_SCHEMA, re.DOTALL):
        key = re.search(r"primary key \((.*)\)", body) or re.search(r"(\w+) .*primary key", body)
        tables[name] = (
            dict(re.findall(r"^ +(?!primary)(\w+) (\w+)", body, re.M)),
            key[1].split(", "),
        )
    del tables[DELETE_LOG]
    return tables


COLUMNS = {name: columns for name, (columns, _) in _read_schema().items()}
KEYS = {name: key for name, (_, key) in _read_schema().items()}


class GeneratedMes:
    """`execute` runs one string of SQL, and commits it."""

    def __init__(self, execute, rows, log_entries, days_ago=2):
        """`rows` gives each type's size. Its history is a row a second, and ends `days_ago`."""
        self._execute, self.rows = execute, dict(rows)
        execute("drop schema if exists dbo cascade; create schema dbo")
        execute(MES_SCHEMA.replace("create table ", "create table dbo."))
        for name, count in self.rows.items():
            self._insert(name, 1, count, _long_ago(count, days_ago))
            execute(f"create index on dbo.{name} (last_edit_at)")
        execute(
            f"insert into dbo.{DELETE_LOG} "
            f"select n, {_long_ago(log_entries, days_ago)}, 'item_prod', -n, 'MES Client' "
            f"from generate_series(1, {log_entries}) as n"
        )
        execute(f"create index on dbo.{DELETE_LOG} (deleted_time_utc)")
        execute("vacuum analyze")

    def add(self, count, types=BUSY_TYPES):
        """`count` new rows, shared equally among `types`."""
        for name in types:
            first = self.rows[name] + 1
            self.rows[name] += count // len(types)
            self._insert(name, first, self.rows[name], NOW)

    def _insert(self, name, first, last, stamp):
        values = [
            stamp
            if column == "last_edit_at"
            else (KEY_VALUES if column in KEYS[name] else VALUES)[kind]
            for column, kind in COLUMNS[name].items()
        ]
        self._execute(
            f"insert into dbo.{name} select {', '.join(values)} "
            f"from generate_series({first}, {last}) as n"
        )


def _long_ago(count, days):
    return f"{NOW} - interval '{days} days' - ({count} - n) * interval '1 second'"
