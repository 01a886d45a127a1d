"""The report's charts, as Plotly figure descriptions."""

import html
import textwrap
from collections import Counter
from collections.abc import Mapping
from datetime import timedelta
from itertools import accumulate, cycle
from typing import Any

from plotly.colors import qualitative

from mes_curator.apps.pages.events import KINDS
from mes_curator.apps.report.content import Line, Loss, Report
from mes_curator.base.printing import length

Figure = dict[str, Any]
# By ent_id.
Colours = Mapping[int, str]

# Okabe and Ito's colours come first, since they stay distinct for colour-blind readers.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", *qualitative.Dark24)
MOST_REASONS = 12
LONGEST_LABEL = 20
_LEGEND = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "traceorder": "normal"}
_INK, _GRID = "#3c4654", "#e9ecf1"


def line_colours(report: Report) -> dict[int, str]:
    return {line.ent_id: colour for line, colour in zip(report.lines, cycle(PALETTE))}


def figures(report: Report, colours: Colours) -> dict[str, Figure]:
    """`colours` lets a line keep its colour when it is shown alone."""
    measures = ("oee", "availability", "performance", "quality")
    return {measure: _trend(report, colours, measure) for measure in measures} | {
        "downtime": _pareto(report, colours),
        "scrap": _by_reason(report.lines, colours, _largest(report.scrap), "%{x:,.6~r}", {}),
        "timeline": _timeline(report),
    }


def _trend(report: Report, colours: Colours, measure: str) -> Figure:
    is_main = measure == "oee"
    worked = [day for line in report.lines for day in line.days]
    first, last = min(worked), max(worked)
    days = [first + timedelta(days=n) for n in range((last - first).days + 1)]
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            **_named(line),
            "x": [day.isoformat() for day in days],
            "y": [getattr(line.days[day], measure) if day in line.days else None for day in days],
            "line": {"color": colours[line.ent_id], "width": 2},
            "marker": {"size": 5 if is_main else 3},
            "yhoverformat": ".1%",
        }
        for line in report.lines
    ]
    return _figure(
        traces,
        250 if is_main else 150,
        xaxis={"type": "date", "tickformat": "%-d %b", "showgrid": False}
        # Left to itself, Plotly puts several ticks into each day of a short period.
        | ({"dtick": 86_400_000} if len(days) < 6 else {}),
        yaxis={"tickformat": ".1~%"},
        showlegend=is_main,
        hovermode="x unified",
    )


def _pareto(report: Report, colours: Colours) -> Figure:
    losses = _largest(report.downtime)
    whole = sum(loss.total for loss in losses)
    figure = _by_reason(report.lines, colours, losses, "%{x:,.1f} h", {"ticksuffix": " h"})
    figure["data"].append(
        {
            "type": "scatter",
            "mode": "lines+markers",
            "showlegend": False,
            "x": [part / whole for part in accumulate(x.total for x in losses)] if whole else [],
            "y": list(range(len(losses))),
            "xaxis": "x2",
            "line": {"color": _INK, "width": 1.5},
            "hovertemplate": "%{x:.0%} of all downtime<extra></extra>",
        }
    )
    figure["layout"]["xaxis2"] = {
        "overlaying": "x",
        "side": "top",
        "range": [0, 1.05],
        "tickformat": ".0%",
        "tickmode": "linear",
        "dtick": 0.5,
        "showgrid": False,
        "zeroline": False,
        "automargin": True,
    }
    return figure


def _by_reason(
    lines: list[Line], colours: Colours, losses: list[Loss], hover: str, xaxis: Figure
) -> Figure:
    """A row for each reason, so that the labels have room at any width."""
    rows = list(range(len(losses)))
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            **_named(line),
            "x": [loss.by_line.get(line.ent_id) for loss in losses],
            "y": rows,
            "marker": {"color": colours[line.ent_id]},
            "customdata": [_text(loss.reason) for loss in losses],
            "hovertemplate": f"%{{customdata}}: {hover}",
        }
        for line in lines
    ]
    # By position, because Plotly would merge two categories that share a name.
    labels: Figure = {"tickvals": rows, "ticktext": [_wrapped(loss.reason) for loss in losses]}
    labels |= {"ticklabelstandoff": 6}
    return _figure(
        bars,
        110 + 10 * len(lines) + 36 * len(losses),
        xaxis=xaxis | {"tickangle": 0},
        yaxis=labels | _downwards(len(rows)),
        barmode="relative",
        legend=_LEGEND | {"xref": "container", "yref": "container", "y": 1, "yanchor": "top"},
    )


def _timeline(report: Report) -> Figure:
    row = {line.ent_id: position for position, line in enumerate(report.lines)}
    traces = []
    for kind, fill in KINDS.items():
        spans = [span for span in report.timeline.spans if span.kind == kind]
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "name": kind,
                "y": [row[span.ent_id] for span in spans],
                "base": [span.start.isoformat() for span in spans],
                "x": [(span.end - span.start).total_seconds() * 1000 for span in spans],
                "hovertext": [
                    f"{_text(span.reason)}<br>{length((span.end - span.start).total_seconds())}"
                    f"<br>{span.start:%d %b %H:%M} to {span.end:%H:%M}"
                    for span in spans
                ],
                "hoverinfo": "text",
                "width": 0.5,
                "offset": -0.1,
                "marker": {"color": fill, "line": {"width": 0}},
            }
        )
    # Above its bar, a name takes none of the width.
    label = {"xref": "paper", "x": 0, "xanchor": "left", "yanchor": "bottom", "showarrow": False}
    times = [time for span in report.timeline.spans for time in (span.start, span.end)]
    return _figure(
        traces,
        110 + 52 * len(row),
        xaxis={"type": "date", "tickformat": "%H:%M<br>%-d %b", "tickangle": 0},
        yaxis={"showticklabels": False} | _downwards(len(row)),
        annotations=[
            label | {"y": row[line.ent_id] - 0.1, "text": _text(_short(line.name, 48))}
            for line in report.lines
        ],
        barmode="overlay",
        dragmode="zoom",
        meta={"first": min(times).isoformat(), "last": max(times).isoformat()} if times else {},
    )


def _largest(ranked: list[Loss]) -> list[Loss]:
    if len(ranked) <= MOST_REASONS:
        return ranked
    shown, rest = ranked[: MOST_REASONS - 1], ranked[MOST_REASONS - 1 :]
    by_line: Counter[int] = Counter()
    for loss in rest:
        by_line.update(loss.by_line)
    return [*shown, Loss(f"{len(rest)} other reasons", dict(by_line))]


def _named(line: Line) -> Figure:
    """report.js takes `meta` for the line to show, at a click in the legend."""
    return {"name": _text(line.name), "meta": str(line.ent_id)}


def _downwards(rows: int) -> Figure:
    return {"range": [rows - 0.5, -0.5], "showgrid": False, "fixedrange": True}


def _figure(
    traces: list[Figure], height: int, xaxis: Figure, yaxis: Figure, **layout: Any
) -> Figure:
    axis = {"gridcolor": _GRID, "zeroline": False, "automargin": True}
    return {
        "data": traces,
        "layout": {
            "height": height,
            "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
            "font": {"family": "system-ui, sans-serif", "size": 12, "color": _INK},
            "legend": _LEGEND,
            "dragmode": False,
            "showlegend": True,
            "hoverlabel": {"namelength": -1},
            "xaxis": axis | xaxis,
            "yaxis": axis | yaxis,
            **layout,
        },
    }


def _wrapped(name: str) -> str:
    """In at most two lines."""
    short = _short(" ".join(name.split()), 2 * LONGEST_LABEL)
    lines = textwrap.wrap(short, LONGEST_LABEL)
    halves = lines if len(lines) <= 2 else [short[:LONGEST_LABEL], short[LONGEST_LABEL:]]
    return "<br>".join(map(_text, halves))


def _short(name: str, most: int) -> str:
    """Cut in the middle, since paths differ at their ends."""
    half = most // 2
    return name if len(name) <= most else f"{name[: half - 1]}\N{HORIZONTAL ELLIPSIS}{name[-half:]}"


def _text(name: str) -> str:
    """Plotly reads tags, links among them, in every label."""
    return html.escape(name, quote=False)
