import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from mes_curator.base.printing import printable
from mes_curator.commands import options
from mes_curator.core.project.location import ProjectOptions
from mes_curator.ops.adding.choices import FOLDERS, Overrides, how_often
from mes_curator.ops.adding.plan import Additions, NewType
from mes_curator.ops.adding.steps import add_types

log = logging.getLogger(__name__)


@click.command()
@click.argument("tables", metavar="[TABLE]...", nargs=-1)
@click.option("--all", "is_all", is_flag=True, help="Every table of MES that no type reads yet.")
@click.option("--dry-run", is_flag=True, help="Say what would be added, and write nothing.")
@click.option(
    "--key",
    multiple=True,
    metavar="COLUMN",
    help="A column of the key. Repeat it, or give several with commas.",
)
@click.option("--no-key", is_flag=True, help="Compare the table as a bag of rows.")
@click.option("--change-column", metavar="COLUMN", help="The time of a row's last edit.")
@click.option("--no-change-column", is_flag=True, help="Compare the whole table when it is due.")
@click.option("--event-column", metavar="COLUMN", help="When a row's event happened.")
@click.option("--name", metavar="NAME", help="The name of the model and of its curated table.")
@click.option(
    "--frequency",
    type=click.IntRange(0, 10**9),
    metavar="MINUTES",
    help="Minutes between polls. 0 is every cycle.",
)
@click.option(
    "--folder",
    type=click.Choice(FOLDERS, case_sensitive=False),
    help="Reference types are curated before event types.",
)
@options.project_options
def add(
    project: ProjectOptions, tables: tuple[str, ...], is_all: bool, dry_run: bool, **given: Any
) -> None:
    """Write the model and the YAML that curate a MES table.

    It reads MES's catalog for the key and the change column, and says what it chose. It changes no
    file that is there. With --all, it exits 1 if a table cannot be curated, and adds the others.
    """
    overrides = Overrides(**given)
    _check_usage(tables, is_all, overrides)
    additions, models_dir = add_types(project, tables, overrides, dry_run)
    click.echo("\n".join(map(printable, _lines(additions, models_dir, dry_run))))
    for table, why in additions.refused.items():
        log.error("%s", printable(f"Cannot add {table}. {why}"))
    sys.exit(1 if additions.refused else 0)


def _check_usage(tables: tuple[str, ...], is_all: bool, given: Overrides) -> None:
    if bool(tables) == is_all:
        raise click.UsageError("Give the tables to add, or --all, but not both.")
    if given.key and given.no_key:
        raise click.UsageError("Give --key or --no-key, but not both.")
    if given.change_column is not None and given.no_change_column:
        raise click.UsageError("Give --change-column or --no-change-column, but not both.")
    if given.name is not None and len(tables) != 1:
        raise click.UsageError("--name is for one table.")
    if is_all and (given.key or {given.change_column, given.event_column} != {None}):
        raise click.UsageError(
            "--key, --change-column and --event-column are for tables that you name. Add those "
            "first, and then use --all for the rest."
        )


def _lines(additions: Additions, models_dir: Path, dry_run: bool) -> Iterator[str]:
    for new in additions.types:
        yield from _choices(new, models_dir.name)
        yield ""
    for reason, tables in additions.passed_over.items():
        yield f"Passed over ({reason}): {', '.join(tables)}"
    count = len(additions.types)
    types = f"{count} type{'' if count == 1 else 's'}"
    if not count:
        yield "No type was added."
    elif dry_run:
        yield f"Would add {types} in {models_dir}. Nothing was written."
    else:
        yield f"Added {types} in {models_dir}."
        yield "Next:"
        yield (
            "  1. On a real server, have a DBA run the script of `curator setup-sql` again, for "
            "the new grants and indexes."
        )
        yield "  2. Give each runner the new files. It takes them up, and loads each new type."


def _choices(new: NewType, models: str) -> Iterator[str]:
    key = ", ".join(column.name for column in new.key.value)
    change = new.change_column.value
    if new.has_watermark:
        method = "by its watermark"
    else:
        method = "by comparing the whole table" + ("" if key else " as a bag of rows")
    yield f"{new.table.name}: {models}/{new.folder.value}/{new.name}.sql and .yml, curated {method}"
    if new.name_reason:
        yield f"  name           {new.name} ({new.name_reason})"
    yield f"  key            {key or 'none'} ({new.key.reason})"
    yield f"  change column  {change.name if change else 'none'} ({new.change_column.reason})"
    if new.event_column:
        yield f"  event column   {new.event_column.name} (--event-column)"
    yield f"  folder         {new.folder.value} ({new.folder.reason})"
    yield f"  frequency      {how_often(new.frequency.value)} ({new.frequency.reason})"
