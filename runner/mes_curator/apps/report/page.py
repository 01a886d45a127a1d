"""Draws a report as one HTML page that needs nothing else."""

from importlib.resources import files

from plotly.offline import get_plotlyjs

from mes_curator.apps.pages.templates import template
from mes_curator.apps.report import charts
from mes_curator.apps.report.content import Report
from mes_curator.apps.report.findings import findings
from mes_curator.apps.report.timeline import times_of


def render(report: Report) -> str:
    """The page has a view of all the lines, whose key is empty, and one of each line."""
    colours = charts.line_colours(report)
    views = {"": report} if report.lines else {}
    if len(report.lines) > 1:
        views |= {str(line.ent_id): report.of_line(line) for line in report.lines}
    return template(__package__, "report.html.jinja").render(
        report=report,
        views=views,
        findings=findings,
        figures={key: charts.figures(view, colours) for key, view in views.items()},
        colours=colours,
        times_of=times_of,
        events=charts.event_rows(report),
        plotly=get_plotlyjs() if views else "",
        script=files(__package__).joinpath("report.js").read_text(encoding="utf-8"),
    )
