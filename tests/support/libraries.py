"""The system libraries of the SQL Server drivers: skips for them, and a machine without them."""

import ctypes
import sys
from types import SimpleNamespace

import mssql_python
import pytest

# What each driver says on a Debian that lacks them.
NO_LIBLTDL = (
    "Failed to load the driver. Please read the documentation (https://github.com/microsoft/"
    "mssql-python#installation) to install the required dependencies."
)
NO_UNIXODBC = "libodbc.so.2: cannot open shared object file: No such file or directory"
NO_MSODBCSQL = (
    "[01000] [unixODBC][Driver Manager]Can't open lib 'ODBC Driver 18 for SQL Server' : "
    "file not found (0) (SQLDriverConnect)"
)
# The words that have to be in the advice, for each thing that `take_away` knows.
PACKAGES = {
    "libltdl": (
        "apt-get install libltdl7 libkrb5-3 libgssapi-krb5-2",
        "dnf install libtool-ltdl krb5-libs",
    ),
    "unixodbc": ("apt-get install unixodbc", "dnf install unixODBC"),
    "msodbcsql": ("apt-get install msodbcsql18", "dnf install msodbcsql18"),
}


def need_pyodbc():
    reason = "pyodbc cannot be loaded: install unixodbc."
    return pytest.importorskip("pyodbc", reason=reason, exc_type=ImportError)


def need_mssql_python():
    """It imports without these, and loads them when it first connects."""
    names = ("libltdl.so.7", "libkrb5.so.3", "libgssapi_krb5.so.2")
    try:
        for name in names if sys.platform == "linux" else ():
            ctypes.CDLL(name)
    except OSError:
        pytest.skip("mssql-python cannot connect: install libltdl7, libkrb5-3, libgssapi-krb5-2.")


def take_away(library, patch):
    def refuse(error):
        def call(*_, **__):
            raise error

        return call

    def find_spec(name, *_):
        if name == "pyodbc":
            raise ImportError(NO_UNIXODBC)

    if library == "libltdl":
        error = mssql_python.OperationalError("Connection operation failed", NO_LIBLTDL)
        patch.setattr(mssql_python, "connect", refuse(error))
    elif library == "msodbcsql":
        pyodbc = need_pyodbc()
        patch.setattr(pyodbc, "connect", refuse(pyodbc.Error("01000", NO_MSODBCSQL)))
    else:
        patch.delitem(sys.modules, "pyodbc", raising=False)
        patch.setattr(sys, "meta_path", [SimpleNamespace(find_spec=find_spec), *sys.meta_path])


def assert_names_the_packages(outcome, library, exit_code=2):
    assert outcome.exit_code == exit_code, outcome.output
    assert [words for words in PACKAGES[library] if words not in outcome.output] == []
    assert "Check that" not in outcome.output and "hunter2pw" not in outcome.output
