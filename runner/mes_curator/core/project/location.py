"""Where the dbt project is, and how dbt is pointed at it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from mes_curator.base.errors import SetupError


@dataclass(frozen=True)
class ProjectOptions:
    """dbt's own options. None leaves the choice to dbt and its environment variables."""

    project_dir: Path | None = None
    profiles_dir: Path | None = None
    target: str | None = None
    vars: dict[str, Any] = field(default_factory=dict)


def packaged_project() -> Path:
    package = Path(__file__).resolve().parents[2]
    in_wheel = package / "dbt_project"
    return in_wheel if in_wheel.is_dir() else package.parents[1]


def find_project(chosen: Path | None) -> Path:
    if chosen is None:
        return Path.cwd() if Path("dbt_project.yml").is_file() else packaged_project()
    if not (chosen / "dbt_project.yml").is_file():
        raise SetupError(
            f"{chosen} has no dbt_project.yml. Correct --project-dir or DBT_PROJECT_DIR, "
            "or make a project with `curator init`."
        )
    return chosen.resolve()


def project_var_names(project_dir: Path) -> list[str]:
    """Those that dbt_project.yml sets, at the top of `vars:` or under the project's name."""
    project = yaml.safe_load((project_dir / "dbt_project.yml").read_bytes())
    found = project.get("vars") or {}
    scoped = [found.get(name) or () for name in {project["name"], "mes_curator"}]
    return [str(name) for names in (found, *scoped) for name in names]
