"""`curator upgrade`: brings a site's copy to the installed release.

No step touches a file that the site has edited, and each is whole. So an upgrade that is
interrupted loses nothing, and the next one does what is left.
"""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.core.project.location import packaged_project
from mes_curator.core.project.record import (
    FIRST_RECORD,
    NEW,
    PROJECT_PARTS,
    RECORD,
    Record,
    digest,
    read_files,
    read_record,
    record_of,
    write_record,
    write_whole,
)
from mes_curator.ops.project.changes import Change, plan_changes


@dataclass(frozen=True)
class Release:
    """What `curator init` gives a plant, or head office."""

    source: Path
    parts: tuple[str, ...]
    files: dict[str, bytes]
    # For a copy that has no record of its own.
    first_record: Path


@dataclass(frozen=True)
class Upgrade:
    folder: Path
    before: Record
    after: Record
    changes: list[Change]
    files: dict[str, bytes]


def plan_upgrade(folder: Path, release: Release | None = None) -> Upgrade:
    """Changes nothing. The folder is a plant's project, unless `release` is of another."""
    is_plant, source = release is None, packaged_project()
    release = release or Release(source, PROJECT_PARTS, read_files(source), FIRST_RECORD)
    try:
        files = read_files(folder, release.parts)
    except OSError as error:
        raise SetupError(f"Cannot read {folder}: {error}. Nothing was changed.") from error
    site = {name: files[name] for name in files if not name.endswith(".curator-draft")}
    if folder.resolve() == release.source:
        raise SetupError(f"{folder} is the installed release itself. Name a site's copy of it.")
    if is_plant:
        _check_is_copy(folder, site)
    before, installed = read_record(folder, release.first_record), record_of(release.files)
    if before.version > installed.version:
        raise SetupError(
            f"{folder} is from release {before.release}, which is newer than the installed "
            f"{installed.release}. Install that release or a later one."
        )
    changes = plan_changes(site, before.files, release.files)
    # These still wait for the site, and have to be known for what they are next time.
    waiting = {
        each.path: before.files[each.path]
        for each in changes
        if each.path in before.files
        and (each.reason == "retired" or (each.path + NEW in site and not each.is_offered))
    }
    after = replace(installed, files=installed.files | waiting)
    return Upgrade(folder, before, after, changes, release.files)


def apply_upgrade(upgrade: Upgrade) -> None:
    folder = upgrade.folder
    try:
        if any(change.action != "keep" for change in upgrade.changes):
            write_record(folder, replace(upgrade.before, is_upgrading=True))
        for change in upgrade.changes:
            _apply(change, upgrade)
        write_record(folder, upgrade.after)
    except OSError as error:
        raise CuratorError(
            f"The upgrade of {folder} stopped: {error}. No edit is lost. Mend that, and run "
            "`curator upgrade` again."
        ) from error


def _apply(change: Change, upgrade: Upgrade) -> None:
    path, given = upgrade.folder / change.path, upgrade.before.files.get(change.path)
    if change.action == "keep":
        if change.is_offered:
            # With the site's line ends, so that a diff shows only what has changed.
            line_end = b"\r\n" if b"\r\n" in path.read_bytes() else b"\n"
            offered = upgrade.files[change.path].replace(b"\r\n", b"\n").replace(b"\n", line_end)
            write_whole(path.with_name(path.name + NEW), offered)
    elif path.is_file() and digest(path.read_bytes()) != given:
        raise OSError(f"{change.path} was edited while the upgrade ran")
    elif change.action == "remove":
        path.unlink()
        with suppress(OSError):
            os.removedirs(path.parent)
    else:
        write_whole(path, upgrade.files[change.path])


def _check_is_copy(folder: Path, site: dict[str, bytes]) -> None:
    if "dbt_project.yml" not in site:
        raise SetupError(
            f"{folder} has no dbt_project.yml. Name the folder that `curator init` made."
        )
    has_macros = any(b"macro runner_plan(" in content for content in site.values())
    if not has_macros and not (folder / RECORD).exists():
        raise SetupError(
            f"{folder} is not a copy that `curator init` made. If it has mes_curator as a package, "
            "give the new release in packages.yml, and run `dbt deps`."
        )
