"""Text for people."""

import io
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table


def printable(text: str) -> str:
    """MES's text must not steer the terminal."""
    return "".join(each if each.isprintable() else "?" for each in text)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Columns with no lines and no colour, which survive a pipe or an e-mail."""
    body, drawn = list(rows), Table(box=None, pad_edge=False)
    for n, name in enumerate(header):
        is_number = any(isinstance(row[n], int) for row in body)
        drawn.add_column(name, justify="right" if is_number else "left")
    for row in body:
        drawn.add_row(*(f"{value:,}" if isinstance(value, int) else str(value) for value in row))
    text = io.StringIO()
    # So wide that no cell is wrapped or cut.
    Console(file=text, width=10_000, color_system=None, markup=False, emoji=False).print(drawn)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def duration(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"


def length(seconds: float) -> str:
    """Exact enough for a stop, where duration() is for a lag."""
    sign, whole = "-" if seconds <= -0.5 else "", round(abs(seconds))
    if whole < 600:
        parts = ((whole // 60, "min"), (whole % 60, "s"))
    else:
        parts = ((round(whole / 60) // 60, "h"), (round(whole / 60) % 60, "min"))
    return sign + (" ".join(f"{count:,} {unit}" for count, unit in parts if count) or "0 s")


def quantity(number: float, unit: str | None = None) -> str:
    """With no more decimals than it has, up to six."""
    return f"{f'{number:z,.6f}'.rstrip('0').rstrip('.')} {unit or ''}".rstrip()
