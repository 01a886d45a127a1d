"""A stand-in for the SQL Server driver's connection, which keeps every batch and runs none.

Its answers only have to lead the real macros and the real runner down each of their paths. They
say nothing of what a server would do.
"""

import re

from mssql_python.parameter_helper import detect_and_convert_parameters

from support import scriptdom
from support.backend import MES_SCHEMA
from support.site import ago
from support.sqlserver import to_tsql

ODBC = "ODBC Driver 18 for SQL Server"
PROFILE = {
    "type": "sqlserver",
    "backend": "mssql-python",
    "driver": ODBC,
    "server": "127.0.0.1",
    "database": "mes_curated",
    "schema": "curated",
    "user": "curator",
    "password": "never-sent",
    "threads": 1,
}
COLLATION = "Latin1_General_CI_AS"
ACTIONS = ("insert", "update", "reuse", "revive", "delete", "restore", "unlogged", "recorded")
# The first column of each query that gives one row, though its batch has a `group by`.
TOTALS = ("new_rows", "may_be_purge", "deleted")
FLAGS = {"is_deleted": "bit", "deleted_at_utc": "datetime2(6)", "delete_context": "nvarchar(max)"}
LABELLED = r"'([\w ]+)' as label.*?object_id\(N'(.*?)'\)"
# Queries that give one row whatever the tables hold.
ONE_ROW = re.compile(
    r"\b(count|max|min)\(|\bexists \(|sysutcdatetime|schema_name\(\)|has_perms|has_dbaccess",
    re.IGNORECASE,
)
# What a healthy server tells doctor, by the name of the query's first column.
SERVER = {
    "product_version": [("16.0.4135.4", 3)],
    "recovery_model": [("SIMPLE",)],
    "state_desc": [("ONLINE", 0, "READ_WRITE")],
    "lock_escalation_desc": [("DISABLE",)],
    "free_size": [(900,)],
}


def mes_tables():
    """{table: {column: type}}"""
    schema = re.sub(r"--.*", "", to_tsql(MES_SCHEMA))
    return {
        table: dict(re.findall(r"^ +(?!primary)(\w+) (\w+(?:\(\d+\))?)", body, re.MULTILINE))
        for table, body in re.findall(r"create table (\w+) \((.*?)\n\);", schema, re.DOTALL)
    }


class RecordingServer:
    def __init__(self):
        self.batches = []
        self.mes, self.curated = mes_tables(), {}
        self.documented_columns = {}
        # Tests put (pattern, rows) here to answer a query themselves.
        self.answers = []
        # Whether each column is under a security policy, and whether it is masked.
        self.hiding = (0, 0)
        # Each mark of each type that has a table.
        self.mark = ago(minutes=1)
        # The columns of its status that are null instead.
        self.unset = set()
        # Or that have these values.
        self.status = {}
        # The columns of the marts that the driver describes as text, with their sizes.
        self.text_sizes = {}
        self._model, self._checksums, self._signatures, self._judged = {}, {}, {}, {}

    def connect(self, *_, **__):
        return Connection(self)

    def run(self, sql):
        """(column names, rows), or (None, []) for a batch with no query."""
        self.batches.append(sql)
        self._note_new_objects(sql)
        if "OUTPUT inserted.staging_type_id" in sql:
            return ["staging_type_id"], [("job",)]
        if "OUTPUT inserted.step" in sql:
            return ["step", "finished_at_utc"], [("wo", self.mark), ("job", self.mark)]
        if "OUTPUT inserted." in sql:
            return ["holder_id"], [("taken",)]
        if "select * from curator_model where 1 = 0" in sql:
            self._note_model(re.search(r'from "\w+"\."dbo"\."(\w+)"', sql)[1], sql)
            return list(self._model), []
        names = scriptdom.result_columns(sql)
        return names, self._rows(sql, names) if names else []

    def _note_new_objects(self, sql):
        for table, body in re.findall(r'create table "\w+"\."\w+"\."(\w+)" \((.*?)\);', sql, re.S):
            columns = re.findall(r'(?:^|,)\s*"?(\w+)"? (\w+(?:\([\w,]+\))?)', body)
            self.curated[table] = dict(columns)
        for old, new in re.findall(r"""sp_rename N'"curated\w*"\."(\w+)"', N'(\w+)'""", sql):
            self.curated[new] = self.curated.pop(old)
        if mark := re.search(r"model_checksum = N'(\w+)'.*staging_type_id = N'(\w+)'", sql, re.S):
            self._checksums[mark[2]] = mark[1]
        if rule := re.search(r"judged_under = '(\w+)',?\s[^;]*staging_type_id = N'(\w+)';", sql):
            self._judged[rule[2]] = rule[1]
        if mart := re.search(r"signature\) values\s+\(N'(\w+)'.*?'(\w{32})'", sql, re.S):
            self._signatures[mart[1]] = mart[2]
        if view := re.search(r'create view "curated_marts"\."(\w+)__model_', sql):
            self._model = dict.fromkeys(self.documented_columns[view[1]], "int")
        elif view := re.search(r'create view "\w+"\."(\w+)__model_', sql):
            self._note_model(view[1], sql)

    def _note_model(self, table, sql):
        self._model = {
            name: {"rowversion": "binary(8)", "ntext": "nvarchar(max)"}.get(kind, kind)
            for name, kind in self.mes[table].items()
        }
        if "as curator_row_key" in sql:
            self._model["curator_row_key"] = "varchar(56)"
        if keys := re.findall(r'as "deleted_(\w+)"', sql):
            self._model |= {f"deleted_{key}": "int" for key in keys} | FLAGS

    def _rows(self, sql, names):
        for pattern, rows in self.answers:
            if re.search(pattern, sql):
                return rows
        if names[0] == "node_place":
            return []
        if "sys.system_views" in sql:
            return [("dm_exec_sessions",)]
        if "TRANSACTION_ISOLATION_LEVEL" in sql:
            return [("READ COMMITTED",)]
        if names[0] in SERVER:
            return SERVER[names[0]]
        if "may_grow" in names:
            return [("first_file", 1000, None, "D:", 100_000)]
        if "table_size" in names:
            return [("item_prod", 30_000), ("job", 10)]
        if names[0] == "label":
            return self._columns(sql)
        if "as curator_read_back" in sql:
            return []
        if names[0] == "curator_action":
            possible = [action for action in ACTIONS if f"'{action}'" in sql]
            possible += ["returned"] if "'returned'" in sql else []
            keys = (1,) * (len(names) - 3)
            return [(action, late, 1, *keys) for action in possible for late in (0, 1)]
        if names[0] == "place":
            return self._progress(sql, names)
        if "last_mes_polled_at_utc" in names:
            asked = re.findall(r"staging_type_id = N'(\w+)'", sql) or self.mes
            return [self._marks(name, names) for name in asked]
        if "as next_batch" in sql:
            # A load is one batch, unless a test says where the next begins.
            return []
        if names == ["staging_type_id"] or names[:2] == ["staging_type_id", "retired_columns"]:
            return []
        if names == ["row_count", "recorded"]:
            return [(0, int(" as restated " in sql))]
        if names[0] == "failures":
            return [(0, "false", "false")]
        is_one_row = ONE_ROW.search(sql) and "group by" not in sql.lower()
        if is_one_row or names[0] in TOTALS or names in (["row_count"], ["has_rows"]):
            return [tuple(self._value(name) for name in names)]
        return []

    def _columns(self, sql):
        rows = []
        for label, relation in re.findall(LABELLED, sql, re.S):
            *_, schema, table = relation.replace('"', "").split(".")
            tables = self.mes if schema == "dbo" else self.curated
            if table.startswith("staging_") and schema not in ("dbo", "curated", "curator_log"):
                continue
            rows += [
                (
                    label,
                    name,
                    kind,
                    1,
                    COLLATION if re.search("char|text", kind) else "",
                    0,
                    *self.hiding,
                )
                for name, kind in (
                    self._model if label == "model" else tables.get(table, {})
                ).items()
            ]
        return rows

    def _marks(self, table, names):
        mark = self.mark if table in self.curated else None
        known = {
            "staging_type_id": table,
            "now_utc": ago(),
            "is_sweep_due": int(not mark or mark <= ago(hours=1)),
            "model_checksum": self._checksums.get(table),
            "judged_under": self._judged.get(table),
            "last_reused_at_utc": None,
            "last_filled_at_utc": None,
            **dict.fromkeys(self.unset),
            **self.status,
        }
        return tuple(known.get(name, mark if name.endswith("_utc") else None) for name in names)

    def _progress(self, sql, names):
        """Every input of a mart has changed since its last build."""
        known = {
            "signature": self._signatures.get(re.search(r"status.mart_id = N'(\w+)'", sql)[1]),
            "read_through_utc": ago(minutes=2),
            "retired_columns": None,
            "unfilled_columns": None,
            "load_progress": None,
            "last_written_at_utc": None,
        }
        return [
            (place, *(known.get(name, self._value(name)) for name in names[1:]))
            for place in range(sql.count(" as place"))
        ]

    @staticmethod
    def _value(name):
        if re.fullmatch(r"now|max_1|\w+_utc|newest|oldest", name):
            return ago()
        return 1 if re.fullmatch(r"(can|is|has)_\w+|t\d+", name) else 0


class Connection:
    autocommit, timeout = True, 0

    def __init__(self, server):
        self._server = server

    def cursor(self):
        return Cursor(self._server)

    def commit(self): ...
    def rollback(self): ...
    def close(self): ...


class Cursor:
    description, rowcount = None, -1

    def __init__(self, server):
        self._server, self._rows = server, []

    def execute(self, sql, parameters=None):
        if parameters:
            sql, _ = detect_and_convert_parameters(sql, parameters)
        names, rows = self._server.run(sql)
        self._rows = list(rows)
        size = self._server.text_sizes.get
        self.description = names and [(name, str, None, size(name), *[None] * 3) for name in names]

    def executemany(self, sql, rows):
        self.execute(sql, rows[0])

    def fetchall(self):
        rows, self._rows = self._rows, []
        return rows

    def fetchmany(self, _size=None):
        return self.fetchall()

    def fetchone(self):
        return self._rows.pop(0) if self._rows else None

    def nextset(self):
        return False

    def close(self): ...
