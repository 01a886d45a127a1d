"""`curator publish --follow`, which waits for the benchmark where it would wait a minute."""

import sys
import time
from typing import Any
from unittest.mock import patch

from worker import answer_and_wait

from mes_curator import cli
from mes_curator.apps.publish.service import Service

last_pass: dict[str, Any] = {}


def take_pass_when_asked(service: Service, dbt: Any, take_pass: Any = Service._take_pass) -> Any:
    # Parsing the project is start-up, which no contender counts.
    assert dbt.manifest
    answer_and_wait(last_pass)
    started = time.perf_counter()
    result = take_pass(service, dbt)
    if result.has_failed:
        sys.exit(result.sentence())
    last_pass.update(result.as_json(), seconds=time.perf_counter() - started)
    return result


with patch.object(Service, "_take_pass", take_pass_when_asked):
    cli.main(["publish", "--follow", "--interval", "0", *sys.argv[1:]])
