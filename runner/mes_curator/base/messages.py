"""Turns the errors of dbt and the drivers into a cause and a fix."""

import re

from mes_curator.base.secrets import scrubbed

FILE_IN_USE = r"could not set lock|conflicting lock|used by another process|already open in"
# In the words of PostgreSQL and PgBouncer, then of SQL Server and Azure SQL.
AT_ITS_LIMIT = (
    r"too many (clients|connections)|connection slots are reserved|no more connections allowed"
    r"|maximum number of \S+ user connections|(session|request) limit for the"
    r"|logon failed .* due to trigger execution|single.user mode|only have one user at a time"
    r"|only administrators may connect"
)
NOT_ANSWERING = (
    r"connection refused|(login |failed: )timeout expired|could not translate host name"
    r"|no route to host|network is unreachable|system is (starting up|shutting down|in recovery)"
    r"|not (yet |currently )?accepting connections|server (is|was) not found|script upgrade"
)
CANNOT_CONNECT = "Cannot connect to the database: "
NOT_READY = "is not ready for use"
# The curator's own words, then SQL Server's for a query that names such a database, as MES may be.
DATABASE_NOT_READY = (
    rf"{NOT_READY}|is being recovered|has not been recovered yet|in the middle of a restore"
    r"|cannot be opened because it is offline|marked suspect by recovery|is in transition"
    r"|participating in an availability group|unable to access availability database"
    r"|its replica role is resolving"
)
WAIT_FOR_IT = "A service waits for it. If this lasts, ask a DBA to make the database available."
# No ticket, or no domain controller in reach. No password has been sent.
NO_WINDOWS_SIGN_IN = r"sspi (context|provider)|kerberos credentials|untrusted domain"
# In English, then by SQLSTATE for a server in another language, then Entra's wrong password.
FAILED_LOGIN = r"login failed|invalid authorization|\[28000\]|aadsts50126"
# mssql-python does not say which of its libraries it lacks.
LIBRARY_FIXES = (
    (
        r"failed to load the driver",
        "Install the system libraries of mssql-python. Debian or Ubuntu: apt-get install libltdl7 "
        "libkrb5-3 libgssapi-krb5-2. RHEL: dnf install libtool-ltdl krb5-libs.",
    ),
    (
        r"can't open lib|data source name not found",
        "Correct the name of the ODBC driver or the DSN, or install the driver from Microsoft's "
        "repository. Debian or Ubuntu: apt-get install msodbcsql18. RHEL: dnf install msodbcsql18. "
        "Windows: winget install Microsoft.msodbcsql.18.",
    ),
    (
        r"libodbc|libltdl\.",
        "Install unixODBC. Debian or Ubuntu: apt-get install unixodbc. RHEL: dnf install unixODBC.",
    ),
)
CONNECTION_FIXES = (
    *LIBRARY_FIXES,
    (DATABASE_NOT_READY, WAIT_FOR_IT),
    (
        NO_WINDOWS_SIGN_IN,
        "Check that a domain controller can be reached, and that the profile's server is the "
        "server's full name. On Linux, renew the account's Kerberos ticket with kinit.",
    ),
    (
        r"only supported by the pyodbc backend",
        "docs/how-to/sign-in.md lists what each driver can do.",
    ),
    (
        FILE_IN_USE,
        "A DuckDB file takes one process at a time: close the other one, or use a server.",
    ),
    (
        AT_ITS_LIMIT,
        "The server takes no more connections. If that lasts, raise its limit or the login's, "
        "or lower the profile's threads.",
    ),
    (
        r"not a valid duckdb|corrupt database file|could not read enough bytes",
        "If that is the right path, the file is damaged. Move it away. `curator fleet` then builds "
        "its own again, and docs/how-to/recovery.md says how to restore a plant's.",
    ),
    (r"cannot open database|database \S+ does not exist", "Correct the profile's database."),
    (
        rf"{FAILED_LOGIN}|password|authentication|role \S+ does not exist",
        "Correct the user and password in the profile, or the variables that it reads them from.",
    ),
    (
        r"certificate|\bssl",
        "Install the server's certificate here, or change the profile's encryption settings.",
    ),
    (
        r"cannot open file",
        "Correct the profile's path: its folder has to exist and be writable.",
    ),
)
CHECK_THE_SERVER = "Check that the server is running, and the profile's host and port."
MAKE_A_PROFILE = (
    "`curator init DIR` writes a profiles.example.yml to copy to profiles.yml, "
    "and --profiles-dir says where that is."
)
NO_SCRATCH = "dbt cannot write its temporary files"


def brief(message: object) -> str:
    """dbt's message on one line, without its headings and its trail of macros."""
    noise = re.compile(
        r"> (in|called by) |compiled code at |\^+$|LINE \d+:|\(Background on this error|\[SQL: "
        r"|(Compilation|Runtime|Database) Error( in (model|macro|operation) .*)?$"
    )
    lines = (line.strip() for line in str(message).splitlines())
    return scrubbed(" ".join(line for line in lines if line and not noise.match(line)))


def database_error(error: Exception | str) -> str:
    return brief(getattr(error, "orig", None) or error)


def is_lock_timeout(message: str) -> bool:
    return re.search(r"lock timeout|lock request time out", message, re.IGNORECASE) is not None


def is_file_in_use(message: str) -> bool:
    return re.search(FILE_IN_USE, message, re.IGNORECASE) is not None


def is_unfilled_column(message: str) -> bool:
    """In the words of the macro refuse_faulty_inputs()."""
    return "which some rows have no value in yet" in message


def is_invalid_key(message: str) -> bool:
    """Whether a unique index or a not-null key refused a row, in any of the databases' words."""
    words = r"duplicate|create unique index|not.null constraint|(allow|contains) null"
    return re.search(words, message, re.IGNORECASE) is not None


def is_refused_connection(message: str) -> bool:
    """Whether a database, for now, lets nobody in. That is no fault of the model being built."""
    refusals = "|".join(
        (FILE_IN_USE, AT_ITS_LIMIT, NOT_ANSWERING, DATABASE_NOT_READY, NO_WINDOWS_SIGN_IN)
    )
    return re.search(refusals, message, re.IGNORECASE) is not None


def is_failed_login(message: str) -> bool:
    """Not when the server gave a reason of its own, such as an upgrade in progress."""
    found = re.search(f"{FAILED_LOGIN}|cannot open database", message, re.IGNORECASE)
    return found is not None and not is_refused_connection(message)


def is_outage(message: str) -> bool:
    """Whether the same settings may work later: the server is down, starting or busy."""
    passing = (
        r"closed (the connection|unexpectedly)|already closed|forcibly closed|ssl syscall"
        r"|terminating connection|communication link failure|cannot open database|deadlock"
        r"|is creating the state tables"
    )
    return (
        CHECK_THE_SERVER in message
        or is_refused_connection(message)
        or is_lock_timeout(message)
        or re.search(passing, message, re.IGNORECASE) is not None
    )


def library_fix(message: str) -> str | None:
    """What to install, if the message is that of a SQL Server driver that lacks a library."""
    fixes = (fix for pattern, fix in LIBRARY_FIXES if re.search(pattern, message, re.IGNORECASE))
    return next(fixes, None)


def import_fix(error: ImportError) -> str:
    return library_fix(str(error)) or "Install the curator again with pip, which brings the driver."


def connection_problem(error: Exception | str) -> str:
    cause = database_error(error)
    if CANNOT_CONNECT in cause:
        # It has its cause and its fix already.
        return cause[cause.index(CANNOT_CONNECT) :]
    cause = cause.rstrip(".")
    fixes = (fix for pattern, fix in CONNECTION_FIXES if re.search(pattern, cause, re.IGNORECASE))
    stop = "" if cause.endswith("?") else "."
    return f"{CANNOT_CONNECT}{cause}{stop} {next(fixes, CHECK_THE_SERVER)}"


def scratch_problem(error: OSError) -> str:
    return f"{NO_SCRATCH}: {error}. Free some space, or set TMPDIR to a folder on another disk."


def no_profile(profiles_dir: str) -> str:
    return (
        f"Cannot use the profile in {profiles_dir}: there is no profiles.yml. {MAKE_A_PROFILE} "
        "Senzing's redo alone needs none: set SENZING_ENGINE_CONFIGURATION_JSON, and run this "
        "outside a dbt project's folder. See docs/how-to/senzing.md."
    )


def profile_problem(error: BaseException, profiles_dir: str) -> str:
    """Never quotes the file or one of its values, which could be a password."""
    text, fix = str(error), MAKE_A_PROFILE
    if unset := re.search(r"Env var required but not provided: '(\w+)'", text):
        cause = f"it reads the environment variable {unset[1]}, which is not set"
        fix = "Set it, or choose another --target."
    elif line := re.search(r"Syntax error near line \d+", text):
        cause = f"{line.group()}. Quote a value that has special characters"
    elif wrong := re.search(r"(Credentials .*? invalid): .* (is not (of type|valid) .*)", text):
        cause = f"{wrong[1]}: a value {wrong[2]}. Quote a password, but not a port"
    elif "Could not find adapter type postgres" in text:
        cause = "the PostgreSQL adapter is not installed. Install the extra `postgres`"
    elif re.search(r"\{\{|\{%|\{#|Could not render", text):
        cause = "a value is not valid Jinja. Read a password with env_var(), as in the example"
    else:
        cause = brief(text).rstrip(".")
    return f"Cannot use the profile in {profiles_dir}: {cause}. {fix}"
