"""One run of `curator fleet`, from the lake to the page."""

import logging
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from mes_curator.apps.fleet.columns import check_declared
from mes_curator.apps.fleet.content import Fleet, read_fleet
from mes_curator.apps.fleet.engine import Engine
from mes_curator.apps.fleet.on_duckdb import DuckDb
from mes_curator.apps.fleet.on_trino import Trino
from mes_curator.apps.fleet.page import render
from mes_curator.apps.fleet.plants import Plant, find_plants, read_plants
from mes_curator.apps.fleet.project import FleetProject
from mes_curator.apps.fleet.sources import list_plants, unite_plants
from mes_curator.apps.lake.location import Lake
from mes_curator.apps.pages.files import write_page
from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.printing import printable
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store.session import warn_of_misspelt_vars

log = logging.getLogger(__name__)

BUILT_IN_PROFILES = Path(__file__).with_name("built_in")
ENGINES: dict[str, type[Engine]] = {"duckdb": DuckDb, "trino": Trino}
VARS = ("stale_after_minutes", "quiet_days", "period_days", "last_day", "fleet_file")
JSON_FIELDS = (
    *("plant_id", "status", "oee_rank", "oee"),
    *("lag_seconds", "stale_cause", "missing_tables", "read_error"),
)


@dataclass(frozen=True)
class RollUp:
    fleet: Fleet
    # Where the marts are, for a person.
    place: str
    page: Path
    # A plant could not be read, or a data test failed. The marts and the page were still written.
    has_failed: bool

    def as_json(self) -> dict[str, object]:
        period = self.fleet.period
        return {
            "ok": not self.has_failed,
            "marts": self.place,
            "page": str(self.page),
            "first_day": period.first.isoformat(),
            "last_day": period.last.isoformat(),
            "plants": [{name: x.figures[name] for name in JSON_FIELDS} for x in self.fleet.plants],
            "failed_tests": self.fleet.cautions,
        }


def roll_up(lake: Lake, options: ProjectOptions, page: Path) -> RollUp:
    with closing(FleetProject(options, BUILT_IN_PROFILES)) as project:
        warn_of_misspelt_vars(project.dbt, VARS)
        engine = _engine(project, lake)
        is_whole = _make_sources(project, engine)
        project.build()
        failed = project.failed_tests()
        for test in failed:
            log.log(logging.WARNING if test.is_warning else logging.ERROR, "%s", test.message)
        fleet = read_fleet(engine, project.relations(), [test.message for test in failed])
        write_page(page, render(fleet))
        has_failed = not is_whole or any(not test.is_warning for test in failed)
        return RollUp(fleet, engine.place, page.resolve(), has_failed)


def _engine(project: FleetProject, lake: Lake) -> Engine:
    kind = project.dbt.credentials.type
    if kind not in ENGINES:
        raise SetupError(f"The profile's type is {kind}. Head office's marts need duckdb or trino.")
    return ENGINES[kind](project, lake)


def _make_sources(project: FleetProject, engine: Engine) -> bool:
    """Whether every plant could be read."""
    sources, plant_list = project.sources("lake"), project.sources("fleet_run")[0]
    for source in sources:
        check_declared(source)
    names = find_plants(engine.lake, sources)
    engine.check_connection()
    engine.prepare([*sources, plant_list])
    plants = read_plants(engine, names, sources)
    for plant in plants:
        _log_faults(plant)
    unreadable = [plant for plant in plants if plant.error]
    if len(unreadable) == len(plants):
        raise CuratorError("No plant can be read, so the marts and the page are as they were.")
    unite_plants(engine, sources, plants)
    list_plants(engine, plant_list, plants)
    return not unreadable


def _log_faults(plant: Plant) -> None:
    if plant.error:
        log.error("The plant %s cannot be read. %s", plant.plant_id, printable(plant.error))
    if plant.missing_tables:
        tables = ", ".join(plant.missing_tables)
        log.warning("The plant %s has not published %s.", plant.plant_id, tables)
    if plant.row and plant.row.plant_id != plant.plant_id:
        log.warning(
            "The folder %s was published as %s. If it is a copy, move it out of the lake, or that "
            "plant counts twice.",
            plant.plant_id,
            printable(str(plant.row.plant_id)),
        )
