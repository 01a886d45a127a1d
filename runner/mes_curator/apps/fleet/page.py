"""Draws the fleet: as one HTML page that needs nothing else, and as a table for a terminal."""

from mes_curator.apps.fleet.content import Fleet
from mes_curator.apps.pages.templates import percent, template
from mes_curator.base.printing import duration, table


def render(fleet: Fleet) -> str:
    return template(__package__, "fleet.html.jinja").render(fleet=fleet)


def ranking(fleet: Fleet) -> str:
    rows = (
        (
            row["oee_rank"] or "-",
            row["plant_id"],
            percent(row["oee"]),
            row["status"],
            "-" if row["lag_seconds"] is None else duration(row["lag_seconds"]),
        )
        for row in (plant.figures for plant in fleet.plants)
    )
    return f"OEE, {fleet.period}\n{table(('rank', 'plant', 'OEE', 'status', 'behind MES'), rows)}"
