"""Head office's dbt project, parsed: what it reads from the lake, and building it."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mes_curator.apps.fleet.profile import BUILT_IN_TARGET, FLEET_PROFILE, choose_profile
from mes_curator.apps.fleet.project_files import find_fleet_project
from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.messages import brief
from mes_curator.core.dbt.client import Dbt
from mes_curator.core.dbt.connections import release_database_file
from mes_curator.core.project.location import ProjectOptions


@dataclass(frozen=True)
class Column:
    name: str
    data_type: str
    is_optional: bool


@dataclass(frozen=True)
class Source:
    database: str
    schema: str
    table: str
    columns: tuple[Column, ...]
    is_optional: bool


@dataclass(frozen=True)
class FailedTest:
    message: str
    is_warning: bool


class FleetProject:
    def __init__(self, options: ProjectOptions, built_in_profiles: Path) -> None:
        # Trino's client says as it is imported that it has no keyring, outside our log's format.
        logging.getLogger("trino.auth").setLevel(logging.WARNING)
        folder = find_fleet_project(options.project_dir)
        options = replace(options, project_dir=folder)
        if profile := choose_profile(folder, options):
            self.dbt = Dbt(replace(options, target=profile.target), profile=profile.name)
        else:
            options = replace(options, profiles_dir=built_in_profiles, target=BUILT_IN_TARGET)
            self.dbt = Dbt(options, profile=FLEET_PROFILE)

    def sources(self, source_name: str) -> list[Source]:
        nodes = [x for x in self.dbt.manifest.sources.values() if x.source_name == source_name]
        if not nodes:
            raise SetupError(
                f"The project in {self.dbt.project_dir} has no source {source_name}. Take it from "
                "the models/lake.yml that `curator init --fleet DIR` writes."
            )
        return [
            Source(x.database, x.schema, x.identifier, _columns(x), _is_optional(x)) for x in nodes
        ]

    def relations(self) -> dict[str, str]:
        """{model: its name in SQL}"""
        nodes = self.dbt.manifest.nodes.values()
        return {x.name: x.relation_name for x in nodes if x.resource_type == "model"}

    def model_schemas(self) -> set[tuple[str, str]]:
        nodes = self.dbt.manifest.nodes.values()
        return {(x.database, x.schema) for x in nodes if x.resource_type == "model"}

    def build(self) -> None:
        """Without the data tests: one plant's odd rows must not hold back the marts of all."""
        call = self._invoke("build", "--exclude-resource-type", "test")
        failed = [run for run in call.result if run.status in ("error", "fail")]
        if failed or not call.success:
            causes = " ".join(f"{run.node.name} failed: {brief(run.message)}" for run in failed)
            raise CuratorError(
                f"{causes or 'dbt failed.'}\nA mart that was not built keeps its earlier rows, "
                "and the page is as it was."
            )

    def failed_tests(self) -> list[FailedTest]:
        return [
            FailedTest(f"The test {x.node.name} failed: {brief(x.message)}", x.status == "warn")
            for x in self._invoke("test", "--resource-type", "test").result
            if x.status not in ("pass", "success")
        ]

    def close(self) -> None:
        release_database_file(self.dbt.credentials)
        self.dbt.close()

    def _invoke(self, *arguments: str) -> Any:
        call = self.dbt.invoke(arguments, by_runner=False)
        if call.exception:
            raise CuratorError(f"dbt failed: {brief(call.exception) or 'it was stopped.'}")
        return call


def _columns(source: Any) -> tuple[Column, ...]:
    return tuple(
        Column(column.name, (column.data_type or "").strip().lower(), _is_optional(column))
        for column in source.columns.values()
        if column.name.lower() != "plant_id"
    )


def _is_optional(node: Any) -> bool:
    return (node.meta | node.config.meta).get("optional") is True
