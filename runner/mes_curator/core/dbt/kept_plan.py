"""Keeps the plan between commands, so that `status` needs neither a parse nor dbt-core.

The plan reads no database. It is kept with a digest of all that it does depend on: the project's
files, the options, the target, the variables that dbt or the project reads, and the releases.
"""

import hashlib
import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from mes_curator.core.dbt import cache
from mes_curator.core.dbt.environment import dbt_variable
from mes_curator.core.dbt.inputs import TICK_SECONDS, Inputs, changed_at, find_inputs
from mes_curator.core.dbt.plain_profile import Target, read_target
from mes_curator.core.project.location import ProjectOptions

# Whoever sets one of these expects dbt to run.
ASKING_FOR_DBT = ("PARTIAL_PARSE", "LOG_PATH", "TARGET_PATH")


class KeptPlan:
    """Make it before dbt reads the project."""

    def __init__(
        self,
        project_dir: Path,
        profiles_dir: Path,
        options: ProjectOptions,
        profile: str | None = None,
    ) -> None:
        self._vars = options.vars
        self._started = time.time()
        self._profiles_dir, self._target = profiles_dir, options.target or dbt_variable("TARGET")
        name = ascii((project_dir, profiles_dir, options, profile, cache.releases())).encode()
        folder = cache.cache_folder()
        self._path = folder and folder / f"{hashlib.sha256(name).hexdigest()}.json"

    def recall(self) -> tuple[Any, Target] | None:
        """The plan and the profile's target, unless anything has changed."""
        if any(map(dbt_variable, ASKING_FOR_DBT)) or not self._path:
            return None
        with suppress(OSError, ValueError):
            kept = json.loads(cache.load(self._path))
            inputs = Inputs(*kept["inputs"])
            if (target := self._read_target(inputs)) and kept["digest"] == _digest(inputs, target):
                return kept["plan"], target
        return None

    def keep(self, plan: object, config: Any, manifest: Any) -> None:
        """`config` is that of the dbt call which gave the plan."""
        inputs = find_inputs(config, manifest)
        if not self._path or not (target := self._read_target(inputs)):
            return
        as_dbt_read = (config.target_name, config.threads, config.credentials)
        if (target.name, target.threads, target.credentials) != as_dbt_read:
            return
        with suppress(OSError):
            digest = _digest(inputs, target)
            paths = (self._profiles_dir / "profiles.yml", *inputs.paths())
            # dbt may have read a file before its edit, or before it was removed from a folder.
            if max(map(changed_at, paths)) < self._started - TICK_SECONDS:
                kept = {"inputs": inputs, "digest": digest, "plan": plan}
                cache.store(self._path, json.dumps(kept).encode())

    def _read_target(self, inputs: Inputs) -> Target | None:
        target = read_target(self._profiles_dir, inputs.profile, self._target, self._vars)
        return target if target and (target.bare_path or target.credentials) else None


def _digest(inputs: Inputs, target: Target) -> str:
    """Of the credentials, it covers those that macros can see. They include no password."""
    seen = target.fields.items() if target.bare_path else target.credentials.connection_info()
    values = [os.environ.get(name) for name in inputs.variables]
    settings = (target.name, target.threads, target.type, *seen, values)
    digest = hashlib.sha256(ascii(settings).encode())
    for path in inputs.paths():
        content = path.read_bytes() if path.is_file() else b""
        digest.update(ascii((str(path), len(content))).encode() + content)
    return digest.hexdigest()
