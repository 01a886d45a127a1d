"""What a test works with: a MES to edit, and a curator to run on it in this process."""

import re
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count

import sqlalchemy as sa
from click.testing import CliRunner

from mes_curator import cli
from mes_curator.core.dbt import client
from mes_curator.core.service.cycle import Curator
from mes_curator.core.service.run_options import RunOptions
from mes_curator.core.store import session

MARKS = (
    "last_mes_polled_at_utc",
    "curated_through_utc",
    "last_swept_at_utc",
    "last_compared_at_utc",
)
DELETING_TYPES = ("util_history", "item_prod", "item_cons", "item_inv")


def ago(**delta):
    return datetime.now(UTC).replace(tzinfo=None) - timedelta(**delta)


def key_of(table):
    return "log_id" if table == "util_history" else "row_id"


class Site:
    """In SQL, `mes.` is the MES schema, `curated.` the target schema and `:name` a value."""

    def __init__(self, backend, first_log_id=1):
        self.backend, self.name, self.dbt = backend, backend.name, backend.dbt
        self.dbt.vars = dict(backend.vars)
        self._stack, self._session, self._curator = ExitStack(), None, None
        self._log_ids = count(first_log_id)
        # Names. Cycles then build only these marts and their inputs, which saves time.
        self.only_marts = None

    # SQL

    def sql(self, statement, connection=None, **values):
        """The rows as tuples, if the statement gives any."""
        with ExitStack() as stack:
            connection = connection or stack.enter_context(self.backend.engine.connect())
            result = connection.execute(self._text(statement), values)
            return [tuple(row) for row in result] if result.returns_rows else None

    def value(self, query, **values):
        ((value,),) = self.sql(query, **values)
        return value

    def rows(self, table, order="1"):
        with self.backend.engine.connect() as connection:
            found = connection.execute(self._text(f"select * from {table} order by {order}"))
            return [dict(row) for row in found.mappings()]

    def tables(self, schema="curated"):
        query = "select table_name from information_schema.tables where table_schema = :schema"
        return {name for (name,) in self.sql(query, schema=schema)}

    @contextmanager
    def transaction(self):
        """A connection with an open transaction, which commits at the end of the block."""
        with self.backend.engine.connect() as connection:
            connection.exec_driver_sql("begin transaction")
            try:
                yield connection
            finally:
                connection.exec_driver_sql("commit")

    def _text(self, statement):
        return sa.text(
            re.sub(r"\bmes\.", f"{self.backend.mes}.", self.backend.translate(statement))
        )

    # Editing MES, as MES does

    def insert(self, table, connection=None, **row):
        self._insert(table, {"last_edit_at": ago()} | row, connection)

    def update(self, table, where, **values):
        values = {"last_edit_at": ago()} | values
        assignments = ", ".join(f"{name} = :{name}" for name in values)
        self.sql(f"update mes.{table} set {assignments} where {where}", **values)

    def delete(self, table, key, context="MES Client", **entry):
        """Delete a row, and log it as the trigger does."""
        self.sql(f"delete from mes.{table} where {key_of(table)} = :key", key=key)
        self.log_delete(table, key, context, **entry)

    def log_delete(self, table, key, context="MES Client", at=None):
        entry = {"row_id": next(self._log_ids), "table_name": table, "key_value": str(key)}
        entry |= {"context": context, "deleted_time_utc": at or ago()}
        self._insert("staging_db_deleted_log", entry)

    def _insert(self, table, row, connection=None):
        names, values = ", ".join(row), ", ".join(f":{name}" for name in row)
        self.sql(f"insert into mes.{table} ({names}) values ({values})", connection, **row)

    # The curator

    def configure(self, **variables):
        """Restart the curator with further vars. Those that say where MES is need a new parse."""
        self.close()
        self.dbt.vars = self.dbt.vars | variables

    @property
    def session(self):
        if self._session is None:
            self._session = self._stack.enter_context(session.connect(self.dbt))
            if self.only_marts:
                self._session.plan["marts"] = [f"model.mes_curator.{n}" for n in self.only_marts]
        return self._session

    def runner(self, **options):
        """A runner of its own, which keeps its lease until the test ends."""
        curator = Curator(self.session, RunOptions(**{"marts": False} | options))
        self._stack.callback(curator.lease.release)
        return curator

    def cycle(self, *types, force=True, marts=False):
        """One cycle of a runner that lives as long as the test. Returns the cycle's JSON."""
        self._curator = self._curator or self.runner()
        self._curator.options = RunOptions(select=types, force=force, marts=marts)
        result = self._curator.cycle()
        self._curator.lease.release()
        assert result.error is None
        return result.as_json()

    def curate(self, name):
        """One cycle for one type, which has to succeed. Returns (upserted, deleted)."""
        (result,) = self.cycle(name)["types"]
        assert result["status"] != "failed", result["error"]
        return result.get("upserted", 0), result.get("deleted", 0)

    def failure(self, name):
        """One cycle for one type, which has to fail. Returns the message."""
        (result,) = self.cycle(name)["types"]
        assert result["status"] == "failed"
        return result["error"]

    def command(self, *arguments, typed=None):
        """Run `curator ...` in this process, on the shared parse and this site's vars."""
        original, variables = client.Dbt, self.dbt.vars
        client.Dbt = lambda _options, **_: self.dbt
        self.dbt.close = lambda: None
        try:
            return CliRunner().invoke(cli.main, arguments, typed, catch_exceptions=False)
        finally:
            client.Dbt, self.dbt.vars = original, variables
            del self.dbt.close

    def plain_dbt(self, *arguments):
        """dbt as a person runs it, with no request from the runner."""
        call = self.dbt.invoke([*arguments], by_runner=False)
        # dbt leaves an inline query that has failed in the manifest, which the tests share.
        self.dbt.manifest.nodes.pop("sql_operation.mes_curator.inline_query", None)
        return call

    def marks(self, name):
        query = f"select {', '.join(MARKS)} from curated.staging_write_status"
        (row,) = self.sql(f"{query} where staging_type_id = :name", name=name)
        return dict(zip(MARKS, row, strict=True))

    def set_marks(self, name, **marks):
        assignments = ", ".join(f"{column} = :{column}" for column in marks)
        update = f"update curated.staging_write_status set {assignments}"
        self.sql(f"{update} where staging_type_id = :name", name=name, **marks)

    def last_ran(self, name, **delta):
        """As if the type's last build, a sweep, had been that long ago."""
        self.set_marks(name, **dict.fromkeys(MARKS, ago(**delta)))

    def live(self, table):
        query = f"select {key_of(table)} from curated.{table} where is_deleted = :no order by 1"
        return [key for (key,) in self.sql(query, no=False)]

    def close(self):
        self._stack.close()
        self._session = self._curator = None
