"""Head office's dbt project: where it is, and a site's copy of it."""

import logging
import re
import shutil
from pathlib import Path

from mes_curator.base.errors import SetupError
from mes_curator.core.project.location import find_project, packaged_project
from mes_curator.ops.project.copy import IGNORED_IN_A_COPY, copy_files, writing_to

log = logging.getLogger(__name__)

FLEET_PARTS = ("dbt_project.yml", "profiles.example.yml", "models", "macros", "tests")


def packaged_fleet() -> Path:
    return packaged_project() / "fleet"


def find_fleet_project(chosen: Path | None) -> Path:
    """A plant's own project is passed over, since the command may well be run in its folder."""
    folder = find_project(chosen)
    if any(folder.glob("models/**/fleet_*.sql")) and any(folder.glob("models/**/lake.yml")):
        return folder
    if chosen or any(folder.glob("models/**/fleet_oee_day.sql")):
        log.warning(
            "%s lacks head office's models or their lake.yml, so the packaged ones are used. "
            "`curator init --fleet DIR` copies them out.",
            folder,
        )
    return packaged_fleet()


def copy_fleet_project(folder: Path) -> None:
    """Copy out the packaged project, overwriting nothing."""
    if taken := [part for part in FLEET_PARTS if (folder / part).exists()]:
        raise SetupError(f"{folder} already has {', '.join(taken)}. Choose another folder.")
    source = packaged_fleet()
    parts = [source / part for part in FLEET_PARTS]
    names = [x.relative_to(source) for p in parts for x in (p, *p.rglob("*")) if x.is_file()]
    with writing_to(folder):
        copy_files(source, names, folder, f"{IGNORED_IN_A_COPY}fleet.html\n")
        # The copy has no plant's project beside it, so it gets the plant's ratios as its own.
        shutil.copyfile(packaged_project() / "macros/marts/oee.sql", folder / "macros/oee.sql")
        settings = (source / "dbt_project.yml").read_text("utf-8")
        (folder / "dbt_project.yml").write_text(re.sub("macro-paths.*\n", "", settings), "utf-8")
