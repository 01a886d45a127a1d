"""The report's charts, as Plotly figure descriptions."""

import html
from collections import Counter
from datetime import timedelta
from itertools import accumulate
from typing import Any

from plotly.colors import qualitative

from mes_curator.report.content import Line, Loss, Report

Figure = dict[str, Any]

# Okabe and Ito's colours come first, since they stay distinct for colour-blind readers.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", *qualitative.Dark24)
KINDS = {
    "Running": "#7cc4a0",
    "Failure": "#c62f3e",
    "Set-up": "#3f76c9",
    "Other downtime": "#f0a830",
    "Outside OEE": "#d9dee5",
}
MOST_REASONS = 12
LONGEST_LABEL = 26
_SLANTED = {"tickangle": -30, "ticklabeloverflow": "allow"}
_INK, _GRID = "#3c4654", "#e9ecf1"


def colour(position: int) -> str:
    return str(PALETTE[position % len(PALETTE)])


def figures(report: Report) -> dict[str, Figure]:
    return {
        "oee": _trend(report, "oee", height=250, legend=True),
        **{
            factor: _trend(report, factor, height=150, legend=False)
            for factor in ("availability", "performance", "quality")
        },
        "downtime": _pareto(report),
        "scrap": _scrap(report),
        "timeline": _timeline(report),
    }


def _trend(report: Report, measure: str, *, height: int, legend: bool) -> Figure:
    worked = [day for line in report.lines for day in line.days]
    first, last = min(worked), max(worked)
    days = [first + timedelta(days=n) for n in range((last - first).days + 1)]
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": _text(line.name),
            "x": [day.isoformat() for day in days],
            "y": [getattr(line.days[day], measure) if day in line.days else None for day in days],
            "line": {"color": colour(position), "width": 2},
            "marker": {"size": 5 if legend else 3},
            "yhoverformat": ".1%",
        }
        for position, line in enumerate(report.lines)
    ]
    return _figure(
        traces,
        height,
        xaxis={"type": "date", "tickformat": "%-d %b", "showgrid": False}
        # Left to itself, Plotly puts several ticks into each day of a short period.
        | ({"dtick": 86_400_000} if len(days) < 6 else {}),
        yaxis={"tickformat": ".1~%"},
        showlegend=legend,
        hovermode="x unified",
    )


def _pareto(report: Report) -> Figure:
    losses = _largest(report.downtime)
    whole = sum(loss.total for loss in losses)
    cumulative = {
        "type": "scatter",
        "mode": "lines+markers",
        "showlegend": False,
        "x": list(range(len(losses))),
        "y": [part / whole for part in accumulate(loss.total for loss in losses)] if whole else [],
        "yaxis": "y2",
        "line": {"color": _INK, "width": 1.5},
        "hovertemplate": "%{y:.0%} of all downtime<extra></extra>",
    }
    return _figure(
        [*_bars(report.lines, losses, "%{y:,.1f} h"), cumulative],
        310,
        xaxis=_labels([loss.reason for loss in losses]) | _SLANTED,
        yaxis={"ticksuffix": " h"},
        yaxis2={
            "overlaying": "y",
            "side": "right",
            "range": [0, 1.05],
            "tickformat": ".0%",
            "tickmode": "linear",
            "dtick": 0.25,
            "showgrid": False,
            "automargin": True,
        },
        barmode="relative",
    )


def _scrap(report: Report) -> Figure:
    losses = _largest(report.scrap)
    return _figure(
        _bars(report.lines, losses, "%{y:,.6~r}"),
        310,
        xaxis=_labels([loss.reason for loss in losses]) | _SLANTED,
        yaxis={},
        barmode="relative",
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
                    f"{_text(span.reason)}<br>{span.start:%d %b %H:%M} to {span.end:%H:%M}"
                    for span in spans
                ],
                "hoverinfo": "text",
                "width": 0.7,
                "marker": {"color": fill, "line": {"width": 0}},
            }
        )
    return _figure(
        traces,
        90 + 34 * len(row),
        xaxis={"type": "date", "tickformat": "%H:%M<br>%-d %b"},
        yaxis=_labels([line.name for line in report.lines]) | {"range": [len(row) - 0.5, -0.5]},
        barmode="overlay",
    )


def _largest(ranked: list[Loss]) -> list[Loss]:
    if len(ranked) <= MOST_REASONS:
        return ranked
    shown, rest = ranked[: MOST_REASONS - 1], ranked[MOST_REASONS - 1 :]
    by_line: Counter[int] = Counter()
    for loss in rest:
        by_line.update(loss.by_line)
    return [*shown, Loss(f"{len(rest)} other reasons", dict(by_line))]


def _bars(lines: list[Line], losses: list[Loss], hover: str) -> list[Figure]:
    return [
        {
            "type": "bar",
            "name": _text(line.name),
            "x": list(range(len(losses))),
            "y": [loss.by_line.get(line.ent_id) for loss in losses],
            "marker": {"color": colour(position)},
            "customdata": [_text(loss.reason) for loss in losses],
            "hovertemplate": f"%{{customdata}}: {hover}",
        }
        for position, line in enumerate(lines)
    ]


def _labels(names: list[str]) -> dict[str, Any]:
    # By position, because Plotly would merge two categories that share a name.
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [_text(_short(name)) for name in names],
        "showgrid": False,
    }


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
            "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom", "traceorder": "normal"},
            "showlegend": True,
            "hoverlabel": {"namelength": -1},
            "xaxis": axis | xaxis,
            "yaxis": axis | yaxis,
            **layout,
        },
    }


def _short(name: str) -> str:
    """Cut in the middle, since paths differ at their ends."""
    half = LONGEST_LABEL // 2
    return (
        name
        if len(name) <= LONGEST_LABEL
        else f"{name[: half - 1]}\N{HORIZONTAL ELLIPSIS}{name[-half:]}"
    )


def _text(name: str) -> str:
    """Plotly reads tags, links among them, in every label."""
    return html.escape(name, quote=False)
