"""Runs one command after another of whichever release Python imports, so dbt is imported once.

A JSON line of arguments in, a JSON line of the exit code and the output out. It imports no other
test module, since those need the current release.
"""

import json
import sys

from click.testing import CliRunner

from mes_curator.cli import main

if __name__ == "__main__":
    for line in sys.stdin:
        result = CliRunner().invoke(main, json.loads(line), catch_exceptions=False)
        print(json.dumps([result.exit_code, result.output]), flush=True)
