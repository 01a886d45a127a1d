"""Where the dbt project is, and how dbt is pointed at it."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mes_curator.errors import SetupError

PROJECT_PARTS = ("dbt_project.yml", "profiles.example.yml", "models", "macros")
IGNORED_IN_A_COPY = "profiles.yml\n.user.yml\ntarget/\nlogs/\n*.duckdb\n*.duckdb.wal\n"


@dataclass(frozen=True)
class ProjectOptions:
    """dbt's own options. None leaves the choice to dbt and its environment variables."""

    project_dir: Path | None = None
    profiles_dir: Path | None = None
    target: str | None = None
    vars: dict[str, Any] = field(default_factory=dict)


def packaged_project() -> Path:
    package = Path(__file__).resolve().parent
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
    import yaml

    project = yaml.safe_load((project_dir / "dbt_project.yml").read_bytes())
    found = project.get("vars") or {}
    return [str(name) for name in (*found, *(found.get(project["name"]) or ()))]


def copy_project(folder: Path) -> None:
    """Copy out the packaged project, overwriting nothing."""
    taken = [part for part in PROJECT_PARTS if (folder / part).exists()]
    if taken:
        raise SetupError(f"{folder} already has {', '.join(taken)}. Choose another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for part in PROJECT_PARTS:
            source = packaged_project() / part
            if source.is_dir():
                shutil.copytree(source, folder / part, copy_function=shutil.copyfile)
            else:
                shutil.copyfile(source, folder / part)
        if not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_text(IGNORED_IN_A_COPY, encoding="utf-8")
    except OSError as error:
        raise SetupError(f"Cannot write {folder}: {error}. Choose another folder.") from error
