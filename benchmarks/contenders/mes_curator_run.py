"""`curator run --no-marts --json`, which waits for the benchmark where it would wait a minute."""

import json
import sys
from unittest.mock import patch

from worker import answer_and_wait

from mes_curator import cli, start


def report(line: str) -> None:
    cycle = json.loads(line)
    if cycle["state"] != "active" or any(each["status"] == "failed" for each in cycle["types"]):
        sys.exit(f"The cycle failed: {line}")
    answer_and_wait(cycle)


def serve_when_asked(*arguments: object, serve=start.serve) -> int:
    answer_and_wait({})
    return serve(*arguments)


with patch("click.echo", report), patch.object(start, "serve", serve_when_asked):
    cli.main(["run", "--no-marts", "--json", "--interval", "0", *sys.argv[1:]])
