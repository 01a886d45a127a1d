"""A slow check is no fault, and one that hangs is."""

import time

from mes_curator.apps.serve.health import Health, judge
from mes_curator.apps.serve.watch import Reading


def test_an_answer_stands_while_the_next_slow_check_runs():
    now, good = time.monotonic(), Health({"reasons": []}, {}, {}, {})

    assert judge(Reading(good, began=now - 60, ended=now - 30)) == (good, [])
    known, (why,) = judge(Reading(good, began=now - 61, ended=now - 60))
    assert (known, why["check"]) == (None, "unchecked")
