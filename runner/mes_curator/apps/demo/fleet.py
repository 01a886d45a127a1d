"""Runs the real curator and publisher at several simulated plants, and then head office."""

import gc
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import duckdb

from mes_curator.apps.demo import mes
from mes_curator.apps.demo.folder import DemoFolder, FleetFolder
from mes_curator.apps.demo.show import INDENT, whole_cycle
from mes_curator.apps.demo.sites import Site, sites
from mes_curator.apps.fleet.page import ranking
from mes_curator.apps.fleet.project_files import packaged_fleet
from mes_curator.apps.fleet.roll_up import BUILT_IN_PROFILES, roll_up
from mes_curator.apps.lake.location import Lake
from mes_curator.apps.publish.publisher import Publisher
from mes_curator.base.errors import CuratorError
from mes_curator.core.dbt.connections import release_database_file
from mes_curator.core.project.location import ProjectOptions, packaged_project
from mes_curator.core.service.cycle import Curator
from mes_curator.core.service.loop import on_duty
from mes_curator.core.service.run_options import RunOptions
from mes_curator.core.store.clock import utc_now
from mes_curator.core.store.session import open_session

Say = Callable[[str], None]


def run_fleet_demo(folder: FleetFolder, plants: int, say: Say) -> None:
    chosen = sites(plants)
    folder.start_afresh(site.plant_id for site in chosen)
    lake = Lake.at(str(folder.lake))
    say("Each simulated plant curates two weeks of its own MES, and publishes them to a lake.")
    for number, site in enumerate(chosen, 1):
        say(f"\n{number}. {site.plant_id}, in {site.time_zone}")
        _simulate(site, folder.plant(site.plant_id).database)
        with folder.publishing():
            curate_and_publish(site, folder.plant(site.plant_id), lake, say)

    say(f"\n{plants + 1}. Head office builds its marts over every plant in the lake.\n")
    variables = {"fleet_file": str(folder.database)}
    options = ProjectOptions(packaged_fleet(), BUILT_IN_PROFILES, None, variables)
    result = roll_up(lake, options, folder.page)
    say(ranking(result.fleet))
    if result.has_failed:
        raise CuratorError("Head office's part of the demo failed. The cause is above.")


def _simulate(site: Site, path: Path) -> None:
    now = utc_now()
    plant = site.plant(now)
    plant.run_until(now)
    with duckdb.connect(path) as database:
        mes.create_tables(database)
        plant.mes.save(database, at=now, utc_offset=plant.utc_offset)
        if site.own_columns:
            database.execute(site.own_columns)


def curate_and_publish(site: Site, folder: DemoFolder, lake: Lake, say: Say) -> None:
    _run_plant(site, folder, lake, say)
    # Until they are collected, the plant's parse stays in memory, and its database stays locked.
    gc.unfreeze()
    gc.collect()


def _run_plant(site: Site, folder: DemoFolder, lake: Lake, say: Say) -> None:
    variables = {"plant_id": site.plant_id, "mes_time_zone": site.time_zone}
    with ExitStack() as stack:
        options = ProjectOptions(packaged_project(), folder.path, None, variables)
        session = stack.enter_context(open_session(options))
        stack.callback(release_database_file, session.dbt.credentials)
        curator = Curator(session, RunOptions(host="demo"))
        with on_duty(curator):
            say(INDENT + whole_cycle(curator).sentence())
        result = Publisher(session, lake).publish()
        if result.has_failed:
            raise CuratorError(f"{site.plant_id} could not publish: {result.sentence()}")
        say(INDENT + result.sentence())
