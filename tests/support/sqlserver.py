"""The suite on a SQL Server of your choice: docs/reference/sqlserver.md says how.

CURATOR_TEST_SQLSERVER holds the connection fields of a dbt-sqlserver profile, as YAML or JSON. The
login has to be able to create databases: a run makes two, under random names, and drops them.
"""

import os
import re
import time
import uuid
from contextlib import closing

import pytest
import yaml
from dbt.adapters.contracts.connection import Connection
from dbt.adapters.sqlserver import SQLServerConnectionManager, SQLServerCredentials

from mes_curator.ops.project.copy import copy_project
from support import babelfish
from support.backend import MES_SCHEMA, Backend

# Different on purpose: a comparison that mixes the two fails.
MES_COLLATION, CURATED_COLLATION = "Latin1_General_CI_AS", "SQL_Latin1_General_CP1_CI_AS"

# From a test's PostgreSQL to T-SQL, in order.
SPELLINGS = (
    (r"\bvarchar\b", "nvarchar"),
    (r"\btimestamp\b", "datetime"),
    (r"\bboolean\b", "bit"),
    (r"\bdouble precision\b", "float"),
    (r"\btrue\b", "1"),
    (r"\bfalse\b", "0"),
    (r"\badd column\b", "add"),
    (r"\b(alter column \w+) type\b", r"\1"),
    (
        r"alter table ([\w.]+) rename column (\w+) to (\w+)",
        r"exec sp_rename '\1.\2', '\3', 'COLUMN'",
    ),
    (r"alter table ([\w.]+) rename to (\w+)", r"exec sp_rename '\1', '\2', 'OBJECT'"),
)


def to_tsql(sql):
    for pattern, spelling in SPELLINGS:
        sql = re.sub(pattern, spelling, sql)
    return sql


def connect(output, database):
    """A driver connection in autocommit mode, opened as dbt opens its own."""
    fields = SQLServerCredentials.translate_aliases(output | {"database": database})
    credentials = SQLServerCredentials.from_dict(fields)
    return SQLServerConnectionManager.open(Connection("sqlserver", "tests", credentials)).handle


def run_batch(connection, sql):
    """The rows of the batch's last query. An error shows only after the results before it."""
    rows = []
    with closing(connection.cursor()) as cursor:
        cursor.execute(sql)
        while True:
            if cursor.description:
                rows = [tuple(row) for row in cursor.fetchall()]
            if not cursor.nextset():
                return rows


def is_babelfish(output):
    with closing(connect(output, "master")) as master:
        return run_batch(master, "select cast(serverproperty('Babelfish') as int)") == [(1,)]


class SqlServerBackend(Backend):
    owns_databases = False

    def __init__(self, output, folder, project_dir=None, vars=None):
        self.is_babelfish = is_babelfish(output)
        if self.is_babelfish:
            if project_dir is None:
                copy_project(project_dir := folder / "project")
            babelfish.adapt(project_dir)
        super().__init__(output, folder, project_dir, vars)
        self.mes_database = self.vars["mes_database"]
        self.mes = f"{self.mes_database}.dbo"

    def run(self, database, sql):
        """T-SQL as it stands, on a connection of its own."""
        with closing(connect(self.output, database)) as connection:
            return run_batch(connection, sql)

    def translate(self, sql):
        sql = to_tsql(sql)
        if re.match(r"\s*(alter|create|drop|exec|truncate)\b[^(]*\bmes\.", sql):
            # Not every statement can name another database.
            in_mes = re.sub(r"\bmes\.", "dbo.", sql).replace("'", "''")
            return f"exec ('use {self.mes_database}; {in_mes}')"
        return sql

    def reset(self):
        objects = "select schema_name(schema_id), name from sys.{} where is_ms_shipped = 0"
        # Newest first, since Babelfish drops nothing that a view reads.
        objects += " order by object_id desc"
        for database in (self.output["database"], self.mes_database):
            drops = [
                f"drop {kind} [{schema}].[{name}];"
                for kind in ("view", "table")
                for schema, name in self.run(database, objects.format(f"{kind}s"))
            ]
            drops += [f"drop schema if exists {name};" for name in ("curated", "curated_marts")]
            self.run(database, "".join(drops))
        self.run(self.mes_database, to_tsql(MES_SCHEMA))

    def close(self):
        super().close()
        if self.owns_databases:
            for database in (self.output["database"], self.mes_database):
                self.drop_database(database)

    def drop_database(self, database):
        # The driver's pool still holds connections, and each can have used both databases.
        self.engine.dispose()
        sessions = (
            "select session_id from sys.dm_exec_sessions where login_name is not null "
            f"and database_id in (db_id('{self.output['database']}'), db_id('{self.mes_database}'))"
        )
        for (number,) in self.run("master", sessions):
            self.run("master", f"kill {number}")
        # A session takes a moment to end.
        time.sleep(1)
        self.run("master", f"drop database {database}")


def open_backend(folder):
    fields = yaml.safe_load(os.environ["CURATOR_TEST_SQLSERVER"])
    if not isinstance(fields, dict):
        pytest.exit(
            "CURATOR_TEST_SQLSERVER has to hold a profile's fields, as in "
            "'{server: localhost, user: sa, password: ..., trust_cert: true}'.",
            returncode=4,
        )
    name = f"curator_test_{uuid.uuid4().hex[:8]}"
    output = {"type": "sqlserver", "backend": "mssql-python", "threads": 1, **fields}
    output |= {"database": name, "schema": "curated"}
    with closing(connect(output, "master")) as master:
        for database, collation in ((name, CURATED_COLLATION), (f"{name}_mes", MES_COLLATION)):
            run_batch(master, f"create database {database} collate {collation}")
            if not is_babelfish(output):
                run_batch(master, f"alter database {database} set read_committed_snapshot on")
    backend = SqlServerBackend(output, folder, vars={"mes_database": f"{name}_mes"})
    backend.owns_databases = True
    return backend
