"""Pauses Python's search for garbage, in steps that make many objects and no cycle."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@contextmanager
def importing() -> Iterator[None]:
    """Modules last as long as the process. Searching them for garbage slows its start and end."""
    known = len(sys.modules)
    with without_garbage_collection():
        try:
            yield
        finally:
            if len(sys.modules) > known:
                gc.freeze()
