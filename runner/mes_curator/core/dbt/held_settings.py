"""Has dbt go on with the settings that it read for the parse, whatever becomes of their files.

dbt reads dbt_project.yml, profiles.yml and those of the packages at each call. They are held in
memory, since a copy on disk would leave the password there.
"""

import copy
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any


class HeldSettings:
    def __init__(self, project_dir: Path, scratch_dir: Path) -> None:
        self._project_dir, self._scratch_dir = project_dir, scratch_dir
        self._read: dict[str, Any] = {}

    @contextmanager
    def in_force(self, is_parsed: bool) -> Iterator[list[str]]:
        """Around one dbt call, for which it gives further flags."""
        from dbt.cli import flags, requires
        from dbt.config.runtime import RuntimeConfig
        from dbt.task import base

        # A deploy may remove the whole folder, which may also be the current one.
        folder = self._project_dir if self._project_dir.is_dir() else self._scratch_dir
        try:
            Path.cwd()
        except FileNotFoundError:
            os.chdir(folder)
        load_profile, load_packages = requires.load_profile, RuntimeConfig.load_projects

        def profile(root: str, given: Any, name: Any, target: Any, threads: int | None) -> Any:
            found = copy.copy(self._once("profile", load_profile, root, given, name, target))
            found.threads = threads or found.threads
            return found

        def packages(config: Any, paths: Any) -> Any:
            return self._once("packages", lambda: list(load_packages(config, paths)))

        def package_folders(config: Any, find: Any = RuntimeConfig._get_project_directories) -> Any:
            return self._once("package folders", lambda: list(find(config)))

        stand_ins: list[tuple[Any, str, Any]] = [
            (requires, "load_profile", profile),
            (RuntimeConfig, "load_projects", packages),
            (RuntimeConfig, "_get_project_directories", package_folders),
            (base, "get_nearest_project_dir", Path),
        ]
        for owner, name in (
            (flags, "read_project_flags"),
            (requires, "load_project"),
            (requires, "load_catalogs"),
        ):
            stand_ins.append((owner, name, partial(self._once, name, getattr(owner, name))))
        with ExitStack() as stack:
            for owner, name, stand_in in stand_ins:
                stack.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, stand_in)
            # dbt checks that these exist.
            yield ["--project-dir", str(folder), "--profiles-dir", str(folder)] if is_parsed else []

    def _once(self, name: str, read: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
        if name not in self._read:
            self._read[name] = read(*arguments, **named)
        return self._read[name]
