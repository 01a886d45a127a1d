"""Text for people."""

from collections.abc import Iterable, Sequence


def printable(text: str) -> str:
    """MES's text must not steer the terminal."""
    return "".join(each if each.isprintable() else "?" for each in text)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Plain columns, which survive a pipe or an e-mail. Numbers are set to the right."""
    body = list(rows)
    cells = [header, *([f"{v:,}" if isinstance(v, int) else str(v) for v in row] for row in body)]
    widths = [max(len(row[n]) for row in cells) for n in range(len(header))]
    sides = [
        ">" if any(isinstance(row[n], int) for row in body) else "<" for n in range(len(header))
    ]
    return "\n".join(
        "  ".join(f"{c:{s}{w}}" for c, s, w in zip(row, sides, widths, strict=True)).rstrip()
        for row in cells
    )


def duration(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"
