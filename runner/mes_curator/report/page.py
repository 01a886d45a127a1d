"""Draws a report as one HTML page that needs nothing else."""

from datetime import timezone

from plotly.offline import get_plotlyjs

from mes_curator.report import charts
from mes_curator.report.content import Report
from mes_curator.report.findings import findings
from mes_curator.report.templates import template


def render(report: Report) -> str:
    return template(__package__, "report.html.jinja").render(
        report=report,
        findings=findings(report),
        figures=charts.figures(report) if report.lines else {},
        colour=charts.colour,
        time_zone=timezone(report.timeline.utc_offset),
        plotly=get_plotlyjs() if report.lines else "",
    )
