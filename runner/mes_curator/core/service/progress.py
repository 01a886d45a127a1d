"""Progress bars for first loads and for loads in batches, when someone is watching."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from mes_curator.core.dbt.protocol import Loading

if TYPE_CHECKING:
    from rich.progress import Progress


@contextmanager
def first_load_bar(types: int) -> Iterator[Callable[[], None] | None]:
    """Yield what to call when a type is built, or None when there is no bar."""
    if not types or not sys.stderr.isatty():
        yield None
        return
    with _bar("types") as bar:
        task = bar.add_task("First load", total=types)
        yield lambda: bar.advance(task)


@contextmanager
def rows_bar(name: str, loading: Loading) -> Iterator[Callable[[Loading], None]]:
    """Yield what to call as the type's load goes on."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    with _bar("rows") as bar:
        task = bar.add_task(f"Loading {name}", completed=loading["rows"], total=loading["total"])
        yield lambda now: bar.update(task, completed=now["rows"], total=now["total"], refresh=True)


def _bar(unit: str) -> "Progress":
    import rich
    from rich import progress

    # The bars share a console, so that one can stand under the other.
    if not rich.get_console().stderr or not rich.get_console().is_terminal:
        rich.reconfigure(stderr=True)
    return progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.TextColumn(f"{{task.completed:,}}/{{task.total:,}} {unit}"),
        progress.TimeElapsedColumn(),
        redirect_stdout=False,
        transient=True,
    )
