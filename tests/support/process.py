"""`curator` as a user runs it. A start takes seconds, so `Site.command` suits most tests better."""

import os
import subprocess
import sys


def curator(*arguments, cwd, env=None):
    # The user's own dbt settings and profile must not reach a test.
    own = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    return subprocess.run(
        [sys.executable, "-m", "mes_curator", *map(str, arguments)],
        cwd=cwd,
        env=own | {"DBT_PROFILES_DIR": str(cwd)} | (env or {}),
        capture_output=True,
        text=True,
        timeout=600,
    )
