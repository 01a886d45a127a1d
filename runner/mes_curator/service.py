"""The loop: a cycle each interval, until a stop signal."""

import logging
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mes_curator.cycle import Curator
from mes_curator.results import CycleResult

log = logging.getLogger(__name__)

# SIGBREAK is how a Windows service wrapper stops a console program.
STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGBREAK")]


def serve(curator: Curator, on_cycle: Callable[[CycleResult], None]) -> int:
    """Return the exit code. A service outlives failures, so only --once reports one."""
    options, watchdog = curator.options, curator.watchdog
    with on_duty(curator):
        while not watchdog.is_stopping:
            next_cycle = time.monotonic() + options.interval
            result = curator.cycle()
            log.log(logging.ERROR if result.error else logging.INFO, "%s", result.sentence())
            on_cycle(result)
            if options.once:
                return 1 if result.has_failed else 0
            while not watchdog.is_stopping and (left := next_cycle - time.monotonic()) > 0:
                time.sleep(min(left, 0.2))
    log.info("Stopped.")
    return 0


@contextmanager
def on_duty(curator: Curator) -> Iterator[None]:
    """Run the heartbeat and the watchdog, and turn signals into a flag: dbt swallows exceptions."""
    previous = [signal.signal(each, lambda *_: curator.watchdog.stop()) for each in STOP_SIGNALS]
    try:
        with curator.watchdog.watching(), curator.lease.kept():
            yield
            curator.watchdog.begin("the release of the lease")
    finally:
        for each, handler in zip(STOP_SIGNALS, previous, strict=True):
            signal.signal(each, handler)
