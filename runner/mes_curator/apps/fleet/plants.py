"""Finds the plants in a lake, and reads each whole or not at all."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime

from mes_curator.apps.fleet.columns import Source
from mes_curator.apps.fleet.engine import Engine
from mes_curator.apps.fleet.logs import Logs
from mes_curator.apps.fleet.parts import Converter, parts_of
from mes_curator.apps.fleet.tables import open_table
from mes_curator.apps.lake.location import BACKTRACE, PLAIN_NAME, Lake, LakeError
from mes_curator.apps.lake.plant import SCHEMA, TABLE, PlantRow, plant_row
from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.messages import brief
from mes_curator.base.printing import printable
from mes_curator.core.store.clock import utc_now

# Most of the time of a small table on S3 goes on waiting. In a folder it goes on computing.
AT_ONCE_IN_A_BUCKET = 16
LONGEST_ERROR = 700


@dataclass
class Plant:
    plant_id: str
    read_at_utc: datetime = field(default_factory=utc_now)
    row: PlantRow | None = None
    error: str | None = None
    # The optional tables that it has not published.
    missing_tables: list[str] = field(default_factory=list)
    # The names of each table's parts.
    parts: dict[Source, list[str]] = field(default_factory=dict)


def find_plants(lake: Lake, sources: Sequence[Source]) -> list[str]:
    folders, known = lake.folders(), {TABLE, *(source.table for source in sources)}
    if known & set(folders) and "_delta_log" in lake.folders(min(known & set(folders))):
        raise SetupError(f"{lake.uri} holds one plant's tables. Give --from the folder above it.")
    names = [name for name in folders if PLAIN_NAME.fullmatch(name)]
    with _workers(lake) as pool:
        verdicts = list(pool.map(lambda name: _is_plant(lake, name, known), names))
    if not any(verdicts):
        raise SetupError(
            f"No plant has published to {lake.uri}{'' if folders else ': it is missing or empty'}. "
            "Give --from the URI that the plants give to `curator publish --to`."
        )
    return [name for name, is_plant in zip(names, verdicts, strict=True) if is_plant]


def read_plants(
    engine: Engine, names: Sequence[str], sources: Sequence[Source], afresh: bool
) -> list[Plant]:
    kept, logs = engine.open_parts(sources, afresh), Logs(engine.lake, afresh)

    def read_table(plant_id: str, source: Source) -> list[str]:
        table = open_table(logs, plant_id, source.table)
        parts = list(parts_of(engine.lake, plant_id, source, table))
        for part in parts:
            if part.name not in kept:
                engine.put(source, part.name, converter.convert(plant_id, source, part))
        return [part.name for part in parts]

    converter = Converter(engine.dbt.scratch_dir)
    with closing(converter), _workers(engine.lake) as pool:
        plants = list(pool.map(lambda name: _read_plant(logs, name, sources, read_table), names))
    logs.keep()
    return plants


def _workers(lake: Lake) -> ThreadPoolExecutor:
    cores = min(os.cpu_count() or 1, AT_ONCE_IN_A_BUCKET)
    return ThreadPoolExecutor(cores if lake.is_folder else AT_ONCE_IN_A_BUCKET)


def _is_plant(lake: Lake, name: str, known: set[str]) -> bool:
    try:
        tables = lake.folders(name)
        return bool(known & set(tables)) or any(
            "_delta_log" in lake.folders(f"{name}/{table}") for table in tables
        )
    except LakeError:
        # It may be one. Reading it names the cause.
        return True


def _read_plant(
    logs: Logs,
    plant_id: str,
    sources: Sequence[Source],
    read_table: Callable[[str, Source], list[str]],
) -> Plant:
    plant, step, lake = Plant(plant_id), "its folder", logs.lake
    try:
        tables = lake.folders(plant_id)
        # First, so that the tables are at least as new as it says.
        step = TABLE
        plant.row = _read_row(logs, plant_id) if TABLE in tables else None
        step = "its folder"
        tables = [name for name in tables if not plant.row or plant.row.keeps_current(name)]
        if lacking := sorted({x.table for x in sources if not x.is_optional} - set(tables)):
            raise LakeError(
                f"it does not publish {', '.join(lacking)}. The plant has to build its marts, and "
                "publish them"
            )
        for source in sources:
            step = source.table
            if source.table in tables:
                plant.parts[source] = read_table(plant_id, source)
        plant.missing_tables = sorted({x.table for x in sources} - set(tables))
    except (SetupError, KeyboardInterrupt, SystemExit):
        raise
    # A damaged file can raise anything, even a panic of deltalake's, which is no Exception.
    except BaseException as error:
        _refuse_an_outage(lake)
        cause = BACKTRACE.sub("", brief(error)).removeprefix(f"The lake {lake.uri} failed: ")
        plant.error = f"In {step}: {printable(cause)[:LONGEST_ERROR].rstrip('.')}."
        plant.parts = {}
    return plant


def _read_row(logs: Logs, plant_id: str) -> PlantRow:
    table = open_table(logs, plant_id, TABLE)
    files = (table.read_file(path, SCHEMA.names) for path in table.paths)
    return plant_row(logs.lake, plant_id, [row for file in files for row in file.to_pylist()])


def _refuse_an_outage(lake: Lake) -> None:
    """It is no plant's fault, and would take each plant that is still unread off the marts."""
    try:
        if not lake.folders():
            raise LakeError(f"The lake {lake.uri} has gone.")
    except CuratorError as error:
        raise CuratorError(f"{error} The marts and the page are as they were.") from error
