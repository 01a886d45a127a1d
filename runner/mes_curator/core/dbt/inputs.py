"""The files and variables that a project depends on."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mes_curator.core.project.record import digest

# A file's time can lag the clock by a tick.
TICK_SECONDS = 0.05


class Inputs(NamedTuple):
    """Where dbt looked, when it parsed."""

    profile: str
    # The folders of the project and its packages, of which only the YAML at the top counts.
    roots: list[str]
    folders: list[str]
    variables: list[str]

    def paths(self) -> Iterator[Path]:
        for root in map(Path, self.roots):
            found = (*root.glob("*.yml"), *root.glob(".dbtignore"), *root.glob("*/dbt_project.yml"))
            yield from sorted(path for path in found if path.name != "profiles.yml")
        for top in self.folders:
            for folder, _, names in sorted(os.walk(top)):
                if not folder.endswith("__pycache__"):
                    yield (parent := Path(folder))
                    yield from (parent / name for name in sorted(names))


def find_inputs(config: Any, manifest: Any) -> Inputs:
    """`config` is that of a dbt call."""
    from dbt.cli.params import KNOWN_ENV_VARS

    variables = {name for each in KNOWN_ENV_VARS for name in (each.name, each.old_name)}
    variables |= _variables(config, manifest)
    roots, folders = [Path(config.project_root, config.packages_install_path)], []
    for project in _projects(config).values():
        roots.append(root := Path(project.project_root))
        folders += [root / path for path in {*project.all_source_paths, *project.docs_paths}]
    return Inputs(
        config.profile_name,
        sorted(map(str, roots)),
        sorted(map(str, folders)),
        sorted(filter(None, variables)),
    )


def project_id(config: Any, manifest: Any, given_vars: dict[str, Any]) -> str:
    """The same for the same files and vars, in any folder and with any line ends."""
    projects, contents = _projects(config), {}
    files = [(each.project_name, each.path.original_file_path) for each in manifest.files.values()]
    for package, name in files + [(package, "dbt_project.yml") for package in projects]:
        if package in projects:
            with suppress(OSError):
                content = Path(projects[package].project_root, name).read_bytes()
                contents[f"{package}/{Path(name).as_posix()}"] = content
    # After a partial parse, the manifest still lists variables that no file reads any more.
    read = [n for n in _variables(config, manifest) if n.encode() in b"".join(contents.values())]
    parts = (
        {name: digest(content) for name, content in contents.items()},
        {name: os.environ.get(name) for name in read},
        json.loads(json.dumps(given_vars, default=str)),
    )
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def changed_at(path: Path) -> float:
    status = path.stat()
    return max(status.st_mtime, status.st_ctime)


def _projects(config: Any) -> dict[str, Any]:
    """Without dbt's own, which change only with its release."""
    from dbt.adapters.factory import get_adapter_package_names

    own = get_adapter_package_names(config.credentials.type)
    return {name: each for name, each in config.load_dependencies().items() if name not in own}


def _variables(config: Any, manifest: Any) -> set[str]:
    projects = _projects(config).values()
    return set(manifest.env_vars).union(*(project.project_env_vars for project in projects))
