from collections.abc import Iterator

import click

from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.printing import table
from mes_curator.commands import options, steering
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store.session import open_session
from mes_curator.ops.erasing.erasure import Erasure, counts
from mes_curator.ops.erasing.name import Name

ERASED = "Erased in the copy. MES still has the name, and no cycle copies it again."
NOT_FOUND = (
    "Nothing was found to erase in the copy. Unless the name was erased before, check its spelling "
    "and the column. Only a hash of it was recorded, so that no later cycle copies it."
)


@click.command()
@click.option("--column", metavar="COLUMN", help="The column with the name, such as last_edit_by.")
@click.option("--value", metavar="VALUE", help="The name, in any letter case.")
@click.option(
    "--to",
    "uri",
    metavar="URI",
    help="Erase it in this lake too. By itself: only delete the lake's replaced files and old log.",
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask before erasing.")
@options.project_options
def erase(
    project: ProjectOptions, column: str | None, value: str | None, uri: str | None, yes: bool
) -> None:
    """Remove a person's name from the copy, and from a lake.

    It shows the counts first, and asks. An erasure cannot be undone, and no later cycle copies
    the name again. If the command is stopped, run it again.
    """
    if (column is None) != (value is None) or (column is None and uri is None):
        raise SetupError("Give --column and --value, as in --column last_edit_by --value ann.")
    name = None if value is None else Name(value)
    with open_session(project) as session:
        erasure = name and Erasure(session, column or "", name)
        in_lake = None
        if uri is not None:
            with options.needs_lake():
                from mes_curator.apps.lake.location import Lake
                from mes_curator.apps.publish.erasing import LakeErasure
            in_lake = LakeErasure(session, Lake.at(uri), erasure.column if erasure else "", name)

        finds = erasure.search() if erasure else []
        keys = counts([find for find in finds if find.place["form"] == "key"])
        finds = [find for find in finds if find.place["form"] != "key"]
        found = {"copy": counts(finds), "lake": in_lake.search() if in_lake else {}}
        if erasure:
            click.echo("\n".join(_preview(found, erasure.marts)))
        if in_lake:
            click.echo(
                "The lake's replaced files and old log will be deleted, so time travel ends."
            )
        if not yes and not steering.is_confirmed():
            raise CuratorError("Nothing was erased. Answer yes, or give --yes.")

        if erasure:
            erasure.carry_out(finds)
            click.echo(ERASED if finds else NOT_FOUND)
        if in_lake:
            done = "Erased in the lake." if found["lake"] else "No row of the lake was erased."
            click.echo(f"{done} Old files deleted: {in_lake.carry_out():,}.")
        lakes = session.state.read(session.state.tables["staging_lake_status"].select())
        for other in {row["lake_uri"] for row in lakes} - {in_lake and in_lake.lake.uri}:
            click.echo(f"The lake {other} was not changed. Run this again with --to for it.")
    if keys:
        raise CuratorError(f"The name stays where it is a row's key: {', '.join(keys)}.")


def _preview(found: dict[str, dict[str, int]], marts: list[str]) -> Iterator[str]:
    rows = [(where, *each) for where, counted in found.items() for each in counted.items()]
    yield table(("in", "column", "rows"), rows) if rows else "No row has that name."
    if marts:
        yield f"These marts will be rebuilt: {', '.join(marts)}."
