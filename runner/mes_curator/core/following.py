"""Follows the edits of a service's project. The old project runs until a new one is accepted."""

import logging
import math
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.messages import brief, database_error, is_outage
from mes_curator.base.watchdog import Watchdog
from mes_curator.core.dbt import client
from mes_curator.core.dbt.file_problems import PARSED_SUFFIXES
from mes_curator.core.dbt.inputs import TICK_SECONDS, Inputs
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.project.record import NEW, RECORD, digest
from mes_curator.core.store import duckdb_file

log = logging.getLogger(__name__)

# For so long no file may have changed, so that half of a deploy is not taken for the whole.
STILL_SECONDS = 3.0
SECONDS_BETWEEN_LOOKS = 1.0
# The cause of a refusal may lie in the database, as a missing grant does.
RETRY_SECONDS, RETRY_SECONDS_IN_OUTAGE = 300.0, 10.0
WATCHED = (*PARSED_SUFFIXES, ".csv", ".dbtignore", NEW)

# For each file: when it changed, its size and its inode.
Stamps = dict[Path, tuple[float, float, int, int]]
# Raises to refuse. Otherwise it has switched the service over, and says what that leads to.
# What it puts on the stack is closed with the project.
TakeUp = Callable[[client.Dbt, ExitStack], str]


@dataclass(frozen=True)
class Kept:
    """A project to go back to."""

    dbt: client.Dbt
    stack: ExitStack
    project_id: str
    contents: dict[Path, str] | None


class Follower:
    def __init__(self, options: ProjectOptions, dbt: client.Dbt, watchdog: Watchdog) -> None:
        # Not resolved, since a deploy may point a link at another folder.
        self._project_dir = (options.project_dir or dbt.project_dir).absolute()
        self._profiles_dir = (options.profiles_dir or dbt.profiles_dir).absolute()
        self._options = replace(
            options, project_dir=self._project_dir, profiles_dir=self._profiles_dir
        )
        self._watchdog = watchdog
        self.dbt, self.stack, self.project_id = dbt, ExitStack(), dbt.project_id()
        self.refusal: str | None = None
        self._kept: Kept | None = None
        # The files that it went back from, and why. Another try would restate history again.
        self._failed: tuple[dict[Path, str] | None, str] | None = None
        self._has_garbage = False
        self._inputs = self._inputs_of(dbt)
        self._seen = self._stamps()
        self._looked_at = time.monotonic()
        # dbt may have read a file before its edit.
        is_sure = all(max(x[:2]) < dbt.read_at - TICK_SECONDS for x in self._seen.values())
        self._running = _contents(self._seen) if is_sure else None
        self._try_at = math.inf if is_sure else self._looked_at + STILL_SECONDS
        watchdog.clean_ups.append(self._close_dbt)

    def close(self) -> None:
        """The first `dbt` is left to its maker."""
        self._watchdog.clean_ups.remove(self._close_dbt)
        self.stack.close()
        if self._kept:
            self._kept.stack.close()

    def rest(self, until: float) -> None:
        """Looks at the files near the end, so that the wait for them to be still delays nothing."""
        self._watchdog.rest(until - STILL_SECONDS - 1)
        if time.monotonic() - self._looked_at >= SECONDS_BETWEEN_LOOKS:
            self._has_changed()
        self._watchdog.rest(until)

    def follow(self, take_up: TakeUp, keep_old: bool = False) -> None:
        """Does nothing unless rest() has seen an edit, or a refused one is due for another try.

        With `keep_old`, the old project stays open until let_go() or go_back().
        """
        if time.monotonic() < self._try_at or self._watchdog.is_stopping or self._has_changed():
            return
        self._try_at = math.inf
        if (contents := _contents(self._seen)) == self._running:
            if self.refusal:
                log.info("The files are again those of project %s, which runs.", self.project_id)
            self.refusal = self._failed = None
            return
        if self._failed and self._failed[0] == contents:
            self.refusal = self._failed[1]
            return
        self._watchdog.begin("taking up the edited project")
        try:
            self._try(take_up, contents)
        except Exception as error:
            # Whatever an edit leads to, it must not end the service.
            self._refuse(brief(error) if isinstance(error, CuratorError) else database_error(error))
        self._watchdog.begin(None)
        self._has_garbage = True
        if keep_old:
            self._free()
        else:
            self.let_go()

    def let_go(self) -> None:
        """There will be no going back."""
        if self._kept:
            self._kept.stack.close()
            self._kept, self._has_garbage = None, True
        self._free()

    def go_back(self, cause: str) -> None:
        """Refuse the running project after all."""
        assert self._kept
        self.stack.close()
        kept, self._kept, self._has_garbage = self._kept, None, True
        self._failed, self.refusal = (self._running, cause), cause
        self.dbt, self.stack, self.project_id = kept.dbt, kept.stack, kept.project_id
        self._running = kept.contents
        log.error("Refused the edited project, and went back to %s. %s", self.project_id, cause)

    def _free(self) -> None:
        if self._has_garbage:
            self._has_garbage = False
            client.free_closed_projects()

    def _close_dbt(self) -> None:
        self.dbt.close()
        if self._kept:
            self._kept.dbt.close()

    def _try(self, take_up: TakeUp, contents: dict[Path, str]) -> None:
        with ExitStack() as stack:
            dbt = client.Dbt(self._options, is_held=True)
            stack.callback(dbt.close)
            inputs, project_id = self._inputs_of(dbt), dbt.project_id()
            if self._has_changed():
                return
            if _place(dbt.credentials) != _place(self.dbt.credentials):
                raise SetupError(
                    "The profile now names another server, database or schema. A running service "
                    "stays with its copy. To move it, stop it first."
                )
            with duckdb_file.in_use():
                effects = take_up(dbt, stack)
            log.info("Took up the edited project, %s. %s", project_id, effects)
            old = Kept(self.dbt, self.stack, self.project_id, self._running)
            self.stack = stack.pop_all()
        self.dbt, self.project_id, self.refusal = dbt, project_id, None
        self._inputs, self._running, self._failed = inputs, contents, None
        if self._kept:
            old.stack.close()
        else:
            self._kept = old

    def _refuse(self, cause: str) -> None:
        if self._has_changed():
            return
        wait = RETRY_SECONDS_IN_OUTAGE if is_outage(cause) else RETRY_SECONDS
        self._try_at = time.monotonic() + wait
        if cause != self.refusal:
            log.error("Refused the edited project, and %s runs on. %s", self.project_id, cause)
        self.refusal = cause

    def _has_changed(self) -> bool:
        """Since the last look."""
        before, self._seen, self._looked_at = self._seen, self._stamps(), time.monotonic()
        if self._seen != before:
            self._try_at = self._looked_at + STILL_SECONDS
        return self._seen != before

    def _inputs_of(self, dbt: client.Dbt) -> Inputs:
        """Through the link, if the project's folder is one."""
        inputs, real = dbt.inputs(), dbt.project_dir

        def linked(paths: list[str]) -> list[str]:
            return [
                str(self._project_dir / x.relative_to(real) if x.is_relative_to(real) else x)
                for x in map(Path, paths)
            ]

        return inputs._replace(roots=linked(inputs.roots), folders=linked(inputs.folders))

    def _stamps(self) -> Stamps:
        paths = [self._project_dir / RECORD, self._profiles_dir / "profiles.yml"]
        with suppress(OSError):
            paths += [path for path in self._inputs.paths() if path.name.endswith(WATCHED)]
        stamps = {}
        for path in paths:
            with suppress(OSError):
                found = path.stat()
                stamps[path] = (found.st_mtime, found.st_ctime, found.st_size, found.st_ino)
        return stamps


def _contents(stamps: Stamps) -> dict[Path, str]:
    """A file that was only touched, or whose edit was undone, is no reason to load anything."""
    contents = {}
    for path in stamps:
        with suppress(OSError):
            contents[path] = digest(path.read_bytes())
    return contents


def _place(credentials: Any) -> list[object]:
    fields = ("type", "host", "port", "path", "database", "schema")
    return [getattr(credentials, name, None) for name in fields]
