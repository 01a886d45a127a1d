"""A recording server that can refuse a sign-in, with the errors that each driver raises."""

import re

import mssql_python
from mssql_python.exceptions import sqlstate_to_exception

from support.libraries import need_pyodbc
from support.recording import ODBC, Connection, RecordingServer

LOGIN_FAILED = "Login failed for user 'curator'."


def database_state(
    has_access=0, state="ONLINE", user_access="MULTI_USER", is_opening=0, is_replica=0
):
    """The row that master gives about a database."""
    return has_access, "curator", state, user_access, is_opening, is_replica


class RefusingServer(RecordingServer):
    def __init__(self):
        super().__init__()
        self.reset()

    def reset(self):
        # The database that each attempt to sign in asked for.
        self.sign_ins = []
        # What the server says to every sign-in, as for a wrong password.
        self.refusal = None
        # While the curated database cannot be opened: its database_state().
        self.closed_as = None
        # What the server says to every batch that names the MES database.
        self.mes_error = None

    def stand_in(self, patch):
        pyodbc = need_pyodbc()
        patch.setattr(mssql_python, "connect", lambda text, **_: self._sign_in(text, _mssql_error))
        patch.setattr(pyodbc, "connect", lambda text, **_: self._sign_in(text, _pyodbc_error))

    def run(self, sql):
        if "has_dbaccess(wanted.name)" in sql:
            self.batches.append(sql)
            return ["has_access"], [self.closed_as]
        if self.mes_error and '"MES".' in sql:
            raise sqlstate_to_exception("42000", self.mes_error)
        return super().run(sql)

    def _sign_in(self, text, error):
        database = re.search(r"Database=([^;]*)", text)[1]
        self.sign_ins.append(database)
        if self.refusal:
            raise error(self.refusal)
        if self.closed_as and database != "master":
            raise error(LOGIN_FAILED, f'Cannot open database "{database}" requested by the login.')
        return Connection(self)


def _mssql_error(first, *_dropped):
    return sqlstate_to_exception("28000", f"[Microsoft][SQL Server]{first}")


def _pyodbc_error(*messages):
    records = (f"[28000] [Microsoft][{ODBC}][SQL Server]{each}" for each in messages)
    return need_pyodbc().InterfaceError("28000", "; ".join(records))
