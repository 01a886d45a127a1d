import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from mes_curator.apps.fleet.project_files import fleet_release, is_fleet_copy
from mes_curator.base.printing import printable
from mes_curator.commands.options import project_options
from mes_curator.core.project.location import ProjectOptions
from mes_curator.ops.project.upgrade import Upgrade, apply_upgrade, plan_upgrade

DONE = {"add": "added", "replace": "replaced", "remove": "removed", "keep": "kept"}


@click.command()
@click.argument(
    "folder",
    metavar="[DIR]",
    required=False,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
@project_options
def upgrade(project: ProjectOptions, folder: Path | None, dry_run: bool, as_json: bool) -> None:
    """Bring a site's copy of the dbt project to this release.

    It replaces and removes the files that you have not edited. It keeps the others, and lists each
    with what to do. It connects to nothing. DIR is by default --project-dir, or else this folder.
    It may hold a plant's project or head office's.
    """
    folder = folder or project.project_dir or Path.cwd()
    is_fleet = is_fleet_copy(folder)
    planned = plan_upgrade(folder, fleet_release() if is_fleet else None)
    if not dry_run:
        apply_upgrade(planned)
    if as_json:
        releases = {"from": planned.before.release, "to": planned.after.release}
        files = [asdict(change) for change in planned.changes]
        click.echo(json.dumps({**releases, "dry_run": dry_run, "files": files}))
    else:
        click.echo("\n".join(map(printable, _lines(planned, dry_run, is_fleet))))


def _lines(planned: Upgrade, dry_run: bool, is_fleet: bool) -> Iterator[str]:
    # What needs a person comes last, where it is still on the screen.
    for change in sorted(planned.changes, key=lambda c: (c.action == "keep", c.is_blocking)):
        word = change.action if dry_run else DONE[change.action]
        yield f"{word:9} {change.path}{': ' if change.advice else ''}{change.advice}"
    counts = Counter[str](change.action for change in planned.changes)
    totals = ", ".join(f"{counts[action]} {done}" for action, done in DONE.items())
    release = planned.after.release
    if dry_run:
        yield f"Nothing was changed. An upgrade to {release} would leave these files: {totals}."
    else:
        yield f"{planned.folder} is at release {release}. Files: {totals}."
    if blocking := [change.path for change in planned.changes if change.is_blocking]:
        yield f"Before you start the curator again, do as is said above for {', '.join(blocking)}."
    elif not dry_run and not is_fleet and counts.keys() - {"keep"}:
        yield "Run `curator doctor`, and start the runner."
