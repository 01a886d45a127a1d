"""A plan for people: as plain text, or as Markdown for a pull request."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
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
    if result.errors:
        yield Section("The plan has failed", result.errors)
    if result.edited:
        causes = [f"Changed {cause}" for cause in result.causes]
        yield Section(f"Changed: {', '.join(result.edited)}", causes)
    elif not result.errors and result.is_complete:
        yield Section("No model differs from production's, so a deploy rebuilds nothing.")
    if result.removed:
        line = "Their tables stay, and are not updated. Drop those of marts that nobody reads."
        yield Section(f"Not in this project: {', '.join(result.removed)}", [line])
    if result.tables:
        yield _deploy(result)
    for table in result.tables:
        if lines := list(dict.fromkeys(_details(table))):
            yield Section(table.name, lines)
    if result.figures:
        yield _figures(result.figures, result.since)
    elif not result.errors and not result.is_complete:
        yield Section("The effect on OEE, output and downtime is not known. See the notes.")
    elif not result.errors and result.tables:
        yield Section(f"OEE, output and downtime by month do not change{_since(result)}.")
    if result.figures or result.restated_shifts:
        lines = [
            f"Shifts{_since(result)} that ended over a day ago and get other figures: "
            f"{result.restated_shifts:,}. The deploy records each as a restatement.",
            "Open shifts go on with the clock, so the deploy gives them later figures.",
        ]
        yield Section("Restatements", lines)
    if result.notes:
        yield Section("Notes", result.notes)
    if result.schema:
        yield Section(f"The plan's tables are kept in the schema {result.schema}.")


def _since(result: Result) -> str:
    return f" since {result.since}" if result.since else ""


def _deploy(result: Result) -> Section:
    counts = {"Size": "size"} if result.since else {}
    counts |= {"Rows now": "rows_before", "Rows after": "rows_after"}
    counts |= {"Added": "added", "Removed": "removed", "Changed": "changed"}
    rows = [
        (t.name, t.action, REASONS[t.reason], *(getattr(t, name) for name in counts.values()))
        for t in result.tables
    ]
    lines = []
    if result.since:
        lines.append(
            f"Size is the whole table. The other numbers cover only rows{_since(result)}. "
            "A deploy may change earlier rows too."
        )
        if whole := ", ".join(t.name for t in result.tables if t.is_whole):
            lines.append(f"All rows are counted in {whole}, which no date divides.")
    return Section("What a deploy will do", lines, ("Table", "Deploy", "Why", *counts), rows)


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


def _figures(figures: list[dict[str, Any]], since: date | None) -> Section:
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
    if since and since.day > 1:
        lines.append(f"The figures of {since:%Y-%m} cover only the days from {since} on.")
    header = ("Entity", "Month", "OEE", "Good", "Rejected", "Downtime")
    return Section("Figures before and after, the largest change first", lines, header, rows)
