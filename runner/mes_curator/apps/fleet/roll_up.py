"""One run of `curator fleet`, from the lake to the page."""

import logging
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mes_curator.apps.fleet import replay
from mes_curator.apps.fleet.engine import Engine
from mes_curator.apps.fleet.leftovers import drop_leftovers
from mes_curator.apps.fleet.on_duckdb import DuckDb
from mes_curator.apps.fleet.on_trino import Trino
from mes_curator.apps.fleet.outline import outline_of
from mes_curator.apps.fleet.page import Fleet, read_fleet, render
from mes_curator.apps.fleet.profile import parse_project
from mes_curator.apps.fleet.project_files import find_fleet_project
from mes_curator.apps.fleet.seeds import tidy_seeds, warn_of_unknown_plants
from mes_curator.apps.fleet.sources import make_sources
from mes_curator.apps.lake.location import Lake
from mes_curator.apps.pages.files import write_page
from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.messages import brief
from mes_curator.core.dbt.client import Dbt
from mes_curator.core.dbt.misspelt_vars import warn_of_misspelt_vars
from mes_curator.core.project.location import ProjectOptions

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
    failed_tests: list[str]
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
            "plants": [{name: x[name] for name in JSON_FIELDS} for x in self.fleet.plants],
            "failed_tests": self.failed_tests,
        }


def roll_up(lake: Lake, options: ProjectOptions, page: Path, afresh: bool = False) -> RollUp:
    # Trino's client says as it is imported that it has no keyring, outside our log's format.
    logging.getLogger("trino.auth").setLevel(logging.WARNING)
    dbt = parse_project(find_fleet_project(options.project_dir), options, BUILT_IN_PROFILES)
    with ExitStack() as stack:
        stack.callback(dbt.close)
        warn_of_misspelt_vars(dbt, VARS)
        if (kind := (dbt.recalled_target or dbt.credentials).type) not in ENGINES:
            raise SetupError(
                f"The profile's type is {kind}. Head office's marts need duckdb or trino."
            )
        engine = ENGINES[kind](dbt, lake)
        stack.callback(engine.close)
        script = None if afresh else replay.recalled_script(dbt)
        outline = script["outline"] if script else outline_of(dbt)
        is_whole = make_sources(engine, outline, afresh)
        drop_leftovers(engine, outline)
        if script and replay.builds(engine, script):
            tests = [] if replay.passes(engine, script) else _test(dbt)
        else:
            built, tests = _build(dbt), _test(dbt)
            replay.keep_script(engine, outline, [*built, *tests])
        cautions, has_passed = _judge(tests)
        fleet = read_fleet(engine, outline["relations"])
        warn_of_unknown_plants(engine, outline["unknown_plants"])
        write_page(page, render(fleet, cautions))
        return RollUp(fleet, engine.place, page.resolve(), cautions, not (is_whole and has_passed))


def _build(dbt: Dbt) -> list[Any]:
    """Without the data tests: one plant's odd rows must not hold back the marts of all."""
    tidy_seeds(dbt)
    call = _invoke(dbt, "build", "--exclude-resource-type", "test")
    failed = [run for run in call.result if run.status in ("error", "fail")]
    if failed or not call.success:
        causes = " ".join(f"{run.node.name} failed: {brief(run.message)}" for run in failed)
        raise CuratorError(
            f"{causes or 'dbt failed.'}\nA mart that was not built keeps its earlier rows, "
            "and the page is as it was."
        )
    return list(call.result)


def _test(dbt: Dbt) -> list[Any]:
    return list(_invoke(dbt, "test", "--resource-type", "test").result)


def _judge(runs: list[Any]) -> tuple[list[str], bool]:
    """A message for each test that fails, and whether those are only warnings."""
    failed = [run for run in runs if run.status not in ("pass", "success")]
    messages = [f"The test {run.node.name} failed: {brief(run.message)}" for run in failed]
    for run, message in zip(failed, messages, strict=True):
        log.log(logging.WARNING if run.status == "warn" else logging.ERROR, "%s", message)
    return messages, all(run.status == "warn" for run in failed)


def _invoke(dbt: Dbt, *arguments: str) -> Any:
    call = dbt.invoke(arguments, by_runner=False)
    if call.exception:
        raise CuratorError(f"dbt failed: {brief(call.exception)}")
    return call
