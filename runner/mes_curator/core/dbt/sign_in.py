"""Finds out why SQL Server refused a sign-in, and keeps a wrong password from being repeated.

The server says "Login failed" for a wrong password and for a database that it cannot open, and
mssql-python drops the second message that tells the two apart. dbt-sqlserver then sends the same
password three more times, which can lock the account. The adapter has no hook for this, so its
`SQLServerConnectionManager.open` is wrapped: dbt's connections need the same care as the runner's.
"""

import copy
import math
import time
from collections.abc import Callable
from contextlib import closing
from functools import cache, partial
from typing import Any, NamedTuple

from dbt.adapters.contracts.connection import Connection, ConnectionState
from dbt.adapters.exceptions import FailedToConnectError

from mes_curator.base.messages import (
    CANNOT_CONNECT,
    NOT_READY,
    WAIT_FOR_IT,
    connection_problem,
    is_failed_login,
    is_outage,
)

Open = Callable[[Any], Any]

# Longer than the 10 to 30 minutes for which a usual lockout policy counts a wrong password.
PAUSE_SECONDS = 3600
# A login with few rights sees no row for an offline database, but has_dbaccess() still knows it.
STATE_QUERY = """
select
    has_dbaccess(wanted.name) as has_access,
    suser_sname() as login,
    db.state_desc as state,
    db.user_access_desc as user_access,
    case when db.collation_name is null and db.is_auto_close_on = 0 then 1 else 0 end as is_opening,
    case when db.replica_id is null then 0 else 1 end as is_replica
from (select cast(? as nvarchar(128)) as name) as wanted
left join sys.databases as db on db.name = wanted.name
"""

# For each refused password: the time.monotonic() before which it is not sent again, and the error.
_refused: dict[tuple[object, ...], tuple[float, str]] = {}


class DatabaseState(NamedTuple):
    """The row of STATE_QUERY. `has_access` is None when the server has no such database."""

    has_access: int | None
    login: str
    state: str | None
    user_access: str | None
    is_opening: int
    is_replica: int


def guard_sign_ins(credentials: Any) -> None:
    """From now on, for every connection to SQL Server that this process opens."""
    if credentials.type == "sqlserver":
        _wrap_the_adapter()


def database_problem(name: str, found: DatabaseState) -> str | None:
    """Why a login that may sign in cannot open this database. None if it can."""
    if found.has_access:
        return None
    if found.has_access is None and found.state is None:
        return (
            f"{CANNOT_CONNECT}the sign-in works, but the server has no database {name}. "
            "Correct the profile's database, or create it."
        )
    if reason := _why_not_ready(found):
        return f"{CANNOT_CONNECT}{name} {NOT_READY}: {reason}. {WAIT_FOR_IT}"
    database, login = (f"[{each.replace(']', ']]')}]" for each in (name, found.login))
    return (
        f"{CANNOT_CONNECT}the sign-in works, but {found.login} has no access to {name}. "
        f"Have a DBA run: use {database}; create user {login} for login {login}; "
        f"alter role db_owner add member {login}; If that user came with a restore, run "
        f"instead: use {database}; alter user {login} with login = {login};"
    )


def _why_not_ready(found: DatabaseState) -> str | None:
    if found.state is None:
        return "it is offline, or this login may neither see nor use it"
    if found.state != "ONLINE":
        return f"its state is {found.state}"
    if found.user_access != "MULTI_USER":
        return f"it is set to {found.user_access}"
    if found.is_replica:
        return "its availability group allows no connection here, or this login has no user in it"
    return "it is still opening" if found.is_opening else None


@cache
def _wrap_the_adapter() -> None:
    from dbt.adapters.sqlserver import SQLServerConnectionManager as Manager

    Manager.open = staticmethod(partial(_open, Manager.open))


def _open(adapter_open: Open, connection: Any) -> Any:
    if connection.state == ConnectionState.OPEN:
        return connection
    try:
        connection.handle = _sign_in(adapter_open, connection.credentials)
    except Exception:
        connection.handle, connection.state = None, ConnectionState.FAIL
        raise
    connection.state = ConnectionState.OPEN
    return connection


def _sign_in(adapter_open: Open, credentials: Any) -> Any:
    until, problem = _refused.get(_account(credentials), (-math.inf, ""))
    if time.monotonic() < until:
        raise FailedToConnectError(problem)
    retries_left, has_asked_master = credentials.retries, False
    while True:
        try:
            return _handle(adapter_open, credentials, credentials.database)
        except FailedToConnectError as error:
            if not is_failed_login(str(error)):
                if retries_left <= 0 or not is_outage(connection_problem(error)):
                    raise
                retries_left -= 1
                time.sleep(1)
            elif has_asked_master:
                raise _refusal(credentials, error) from error
            else:
                _ask_master(adapter_open, credentials, error)
                # Master found nothing wrong, so the database may have opened a moment ago.
                has_asked_master = True


def _ask_master(adapter_open: Open, credentials: Any, first_error: Exception) -> None:
    """Raise the reason why the profile's database refused the sign-in, if there still is one."""
    try:
        handle = _handle(adapter_open, credentials, "master")
    except FailedToConnectError as error:
        if is_failed_login(str(error)):
            raise _refusal(credentials, first_error) from error
        raise
    try:
        with closing(handle), closing(handle.cursor()) as cursor:
            cursor.execute(STATE_QUERY, (credentials.database,))
            found = DatabaseState(*cursor.fetchone())
    except Exception as error:
        reason = f"the sign-in works, but master did not give its state: {error}"
        raise FailedToConnectError(
            f"{CANNOT_CONNECT}{credentials.database} {NOT_READY}: {reason}. {WAIT_FOR_IT}"
        ) from error
    if problem := database_problem(credentials.database, found):
        raise FailedToConnectError(problem)


def _refusal(credentials: Any, error: Exception) -> Exception:
    problem = connection_problem(error)
    # Windows sign-in sends no password, and an outage is not counted as a wrong one.
    if (credentials.PWD or credentials.client_secret) and not is_outage(problem):
        problem += (
            " So as not to lock the account, a running service does not send this password again "
            f"for {PAUSE_SECONDS // 60} minutes. Restart it to try sooner."
        )
        _refused[_account(credentials)] = (time.monotonic() + PAUSE_SECONDS, problem)
    return FailedToConnectError(problem)  # type: ignore[no-any-return]


def _handle(adapter_open: Open, credentials: Any, database: str) -> Any:
    """One attempt, without the adapter's retries."""
    once = copy.copy(credentials)
    once.database, once.retries = database, 0
    return adapter_open(Connection(credentials.type, "curator", once)).handle


def _account(credentials: Any) -> tuple[object, ...]:
    fields = ("host", "port", "UID", "PWD", "client_id", "client_secret")
    return tuple(getattr(credentials, name) for name in fields)
