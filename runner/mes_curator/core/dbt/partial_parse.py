"""Gives dbt's partial parse a place between commands, since a parse is most of a start.

dbt alone decides what of it still holds. Its file cannot simply stay in the project's target
folder: the packaged project may be read-only, and two commands may run at once.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from dbt.constants import PARTIAL_PARSE_FILE_NAME

from mes_curator.core.dbt.cache import cache_folder, load, store
from mes_curator.core.project.location import ProjectOptions


@contextmanager
def kept_parse(project_dir: Path, options: ProjectOptions, target_dir: Path) -> Iterator[None]:
    """Around a `dbt parse` into `target_dir`. An account that can keep no file is only slower."""
    # For an account that has no home, this copy goes when the scratch files do.
    folder = cache_folder() or target_dir / "kept"
    # dbt parses anew for other options, so each set of them has a file of its own.
    name = hashlib.sha256(ascii((project_dir, options)).encode()).hexdigest()
    stored, working = folder / f"{name}.msgpack", target_dir / PARTIAL_PARSE_FILE_NAME
    target_dir.mkdir(exist_ok=True)
    with suppress(OSError):
        working.write_bytes(load(stored))
    yield
    with suppress(OSError):
        store(stored, working.read_bytes())


def drop_unsound_parse(manifest: Any, target_dir: Path) -> None:
    """From a parse with YAML for a missing model, dbt would add that model without its YAML."""
    disabled = (node for nodes in manifest.disabled.values() for node in nodes)
    names = {node.name for node in (*manifest.nodes.values(), *disabled)}
    for file in manifest.files.values():
        described = getattr(file, "dict_from_yaml", {}).get("models") or []
        if any(entry["name"] not in names for entry in described):
            (target_dir / PARTIAL_PARSE_FILE_NAME).unlink(missing_ok=True)
