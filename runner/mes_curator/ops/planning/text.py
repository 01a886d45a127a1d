"""A plan for people: as plain text, or as Markdown for a pull request."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from mes_curator.base import printing
from mes_curator.ops.planning.result import Result, Table, plain

MOST_FIGURES, LONGEST_VALUE = 24, 60
REASONS = {
    "new": "new",
    "edited": "edited",
    "input": "an input changes",
    "unrecorded": "production has no record of its SQL",
}


class Section(NamedTuple):
    title: str
    lines: Sequence[str] = ()
    header: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()


def as_text(result: Result) -> str:
    parts = []
    for title, lines, header, rows in _sections(result):
        body = printing.table(header, rows).splitlines() if rows else []
        body += map(printing.printable, lines)
        parts.append("\n  ".join([printing.printable(title), *body]))
    return "\n\n".join(parts)


def as_markdown(result: Result) -> str:
    parts = []
    for title, lines, header, rows in _sections(result):
        parts.append(f"### {_escaped(title)}")
        if rows:
            cells = [
                map(_escaped, header),
                ["---"] * len(header),
                *(map(_escaped, r) for r in rows),
            ]
            parts.append("\n".join(f"| {' | '.join(row)} |" for row in cells))
        if lines:
            parts.append("\n".join(f"- {_escaped(line)}" for line in lines))
    return "\n\n".join(parts)


def _escaped(value: object) -> str:
    """An underscore inside a word marks nothing. A bare @name or #1 would notify and link."""
    text = f"{value:,}" if isinstance(value, int) else printing.printable(str(value))
    text = re.sub(r"[\\`*\[\]|~$!#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return html.escape(text, quote=False).replace("@", "@&#8203;")


def _sections(result: Result) -> Iterator[Section]:
    if result.edited:
        yield Section(f"Changed: {', '.join(result.edited)}")
    elif not result.errors:
        yield Section("No model differs from production's, so a deploy rebuilds nothing.")
    if result.removed:
        line = "Their tables stay, and are not updated. Drop those of marts that nobody reads."
        yield Section(f"Not in this project: {', '.join(result.removed)}", [line])
    if result.tables:
        header = ("Table", "Deploy", "Why", "Rows now", "Rows after", "Added", "Removed", "Changed")
        rows = [
            (
                t.name,
                t.action,
                REASONS[t.reason],
                t.rows_before,
                t.rows_after,
                t.added,
                t.removed,
                t.changed,
            )
            for t in result.tables
        ]
        limit = [f"Only rows since {result.since} are compared."] if result.since else []
        yield Section("What a deploy will do", limit, header, rows)
    for table in result.tables:
        if lines := list(_details(table)):
            yield Section(table.name, lines)
    if result.figures:
        yield _figures(result.figures)
    elif result.tables and not result.errors:
        yield Section("OEE, output and downtime do not change.")
    if result.notes:
        yield Section("Notes", result.notes)
    if result.schema:
        yield Section(f"The plan's tables are kept in the schema {result.schema}.")
    if result.errors:
        yield Section("The plan has failed", result.errors)


def _details(table: Table) -> Iterator[str]:
    columns = {
        "New columns": table.columns_added,
        "Columns that are no longer filled"
        if table.kind == "type"
        else "Columns that go": table.columns_removed,
        "New types": [f"{n} ({old} to {new})" for n, (old, new) in table.columns_retyped.items()],
        "Rows changed, by column": [f"{n} {rows:,}" for n, rows in table.changed_columns.items()],
    }
    yield from (f"{label}: {', '.join(names)}" for label, names in columns.items() if names)
    for sample in plain(table.samples):
        key, before, after = sample["key"], sample["before"], sample["after"]
        if sample["change"] == "changed":
            moves = (
                f"{name} {_value(before[name])} to {_value(value)}"
                for name, value in after.items()
                if value != before[name]
            )
            yield f"changed {_values(key)}: {', '.join(moves)}"
        else:
            yield f"{sample['change']} {_values(key | (before or after or {}))}"


def _values(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={_value(value)}" for name, value in values.items())


def _value(value: Any) -> str:
    text = "null" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
    return text if len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + "..."


def _figures(figures: list[dict[str, Any]]) -> Section:
    forms: dict[str, Callable[[float], str]] = {
        "oee": "{:.2%}".format,
        "good_qty": printing.quantity,
        "rejected_qty": printing.quantity,
        "downtime_seconds": printing.length,
    }
    rows = []
    for row in plain(figures[:MOST_FIGURES]):
        cells = [str(row["ent_name"] or row["ent_id"]), row["month"]]
        for name, form in forms.items():
            values = (row["before"][name], row["after"][name])
            texts = (form(x) if isinstance(x, int | float) else "none" for x in values)
            cells.append(" to ".join(dict.fromkeys(texts)))
        rows.append(cells)
    more = len(figures) - MOST_FIGURES
    lines = [f"And {more:,} smaller changes. --json has them all."] if more > 0 else []
    header = ("Entity", "Month", "OEE", "Good", "Rejected", "Downtime")
    return Section("Figures before and after, the largest change first", lines, header, rows)
