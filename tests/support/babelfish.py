"""What the suite changes for Babelfish. Each change hides the real statement from the tests."""

import re
import shutil
from pathlib import Path

import sqlalchemy as sa
from mssql_python.pooling import PoolingManager

from mes_curator.apps.pages import exact_text

OVERLAY = Path(__file__).parents[1] / "sqlserver" / "babelfish.sql"
# For the macros that the overlay cannot replace: (file in macros/dialects, pattern, replacement).
EDITS = (
    # CONVERT ignores the styles that write bytes as digits.
    (
        "values.sql",
        r"'convert\(varchar\(max\), cast\(' ~ value ~ ' as varbinary\(max\)\), 1\)'",
        '''"('0x' + encode(cast(cast(" ~ value ~ " as varbinary(max)) as bytea), 'hex'))"''',
    ),
    (
        "erasure.sql",
        r"""lower\(convert\(varchar\(64\), (hashbytes.*) ~ '\), 2\)\)'""",
        r'''encode(cast(\1 ~ ") as bytea), 'hex')"''',
    ),
    # OBJECT_DEFINITION fails for over 4,000 characters.
    (
        "sqlserver/lake.sql",
        r"select object_definition\(",
        "select (select definition from sys.sql_modules where object_id = ",
    ),
    # See the overlay's select_into.
    ("plan.sql", r"'(select given\.\* into .*\n.*where 1 = 0);'", r"'(\1);'"),
    ("plan.sql", r"' (select \* into ' ~ table ~ ' from pairs);'", r"' (\1);'"),
)


def adapt(project_dir):
    shutil.copy(OVERLAY, project_dir / "macros")
    for name, pattern, replacement in EDITS:
        path = project_dir / "macros" / "dialects" / name
        path.write_text(re.sub(pattern, replacement, path.read_text("utf-8")), "utf-8")
    # Each new engine would empty the driver's pool, and a new session takes seconds to warm up.
    PoolingManager.disable = lambda: None
    # It cannot give a text's bytes in UTF-16.
    exact_text.ENCODING = "utf-8"
    exact_text.ExactText.column_expression = _in_utf_8


def _in_utf_8(kind, text):
    as_bytes = sa.func.convert_to(sa.cast(text, sa.NVARCHAR()), sa.literal_column("'UTF8'"))
    return sa.type_coerce(sa.cast(as_bytes, sa.VARBINARY()), kind)
