"""Text for people."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len


def printable(text: str) -> str:
    """MES's text must not steer the terminal."""
    return "".join(each if each.isprintable() else "?" for each in text)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Columns with no lines and no colour, which survive a pipe or an e-mail.

    Not rich's Table, which takes a millisecond a row: a trace can have 100,000.
    """
    columns = []
    for values in zip(header, *rows, strict=True):
        cells = [f"{x:,}" if isinstance(x, int) else printable(str(x)) for x in values]
        width, is_number = max(map(cell_len, cells)), any(isinstance(x, int) for x in values)
        gaps = ((cell, " " * (width - cell_len(cell))) for cell in cells)
        columns.append([gap + cell if is_number else cell + gap for cell, gap in gaps])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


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
