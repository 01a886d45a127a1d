"""Keeps the simulated plant and the curator running behind the board.

They share one process, since one process at a time can have a DuckDB file.
"""

import time
from datetime import timedelta

import click
import duckdb

from mes_curator.apps.demo.plant import MINUTE, Plant
from mes_curator.apps.demo.show import raise_if_failed
from mes_curator.apps.pages.server import Listener
from mes_curator.apps.serve.server import serving
from mes_curator.apps.serve.source import Source
from mes_curator.core.service.cycle import Curator
from mes_curator.core.service.loop import on_duty
from mes_curator.core.service.run_options import RunOptions
from mes_curator.core.store.clock import utc_now
from mes_curator.core.store.session import Session

# A real runner takes 60. This one is to be watched.
INTERVAL_SECONDS = 15


def keep_running(
    listener: Listener,
    stale_after: float,
    plant: Plant,
    database: duckdb.DuckDBPyConnection,
    session: Session,
) -> None:
    """Until a stop signal."""
    # The story's redo queue ends here. Its bad message would fail the health check for ever.
    session.state.execute(session.state.tables["staging_redo_failure"].delete())
    curator = Curator(session, RunOptions(host="demo", interval=INTERVAL_SECONDS))
    source, watchdog = Source(lambda: session), curator.watchdog
    with on_duty(curator), serving(listener, source, stale_after):
        lot_no = _recent_sugar(plant)
        click.echo(f"\nThe plant runs on. The board is at {listener.url} until Ctrl-C.")
        click.echo(f"To try a recall there, trace {lot_no}, which is a delivery of sugar.")
        while not watchdog.is_stopping:
            started = time.monotonic()
            # A minute's output is booked as the minute begins, so only whole ones are played.
            plant.run_until(utc_now() - MINUTE)
            plant.mes.save(database, at=utc_now())
            result = curator.cycle()
            if not watchdog.is_stopping:
                raise_if_failed(result)
            watchdog.rest(until=started + INTERVAL_SECONDS)


def _recent_sugar(plant: Plant) -> str:
    """Old enough to be in bottles by now, and new enough for some to be in stock."""
    since, rows = plant.mes.now - timedelta(days=2), plant.mes.rows("item_cons")
    sugar = (row for row in rows if row["item_id"] == "SUGAR" and row["created_at_utc"] > since)
    return str(next(sugar)["lot_no"])
