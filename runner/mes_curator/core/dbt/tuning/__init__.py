"""Makes dbt's calls in this process quicker. No change here may alter what a call does.

Each part has to earn its place: `make bench-patches` times a cycle without it.
"""

import gc
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

PARTS = ("events", "macros", "preparations", "sandbox", "templates")

Listener = Callable[[Any], None]


def hears_only(*names: str) -> Callable[[Listener], Listener]:
    """Marks a listener that needs no other events. It may still be given others."""

    def mark(listener: Listener) -> Listener:
        vars(listener)["event_names"] = names
        return listener

    return mark


@cache
def tune_dbt() -> None:
    """This imports dbt-core, which importing this package does not."""
    # dbt makes millions of objects, and Python's default looks for garbage after every 700.
    gc.set_threshold(50_000)
    for part in PARTS:
        import_module(f"{__name__}.{part}").tune()
