import click

from mes_curator.base.printing import printable
from mes_curator.commands import options
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store.session import open_session


@click.command()
@click.option(
    "--from", "uri", required=True, metavar="URI", help="The lake that the plant has published to."
)
@click.option(
    "--accept-loss", is_flag=True, help="Go on without the rows of damaged or missing files."
)
@options.project_options
def restore(project: ProjectOptions, uri: str, accept_loss: bool) -> None:
    """Bring the curated tables and their history back from a lake.

    The var plant_id names the plant. The target is empty, or is a copy of that plant which lacks
    rows, such as an old backup. Stop the runners first. If the command is stopped, run it again.
    """
    with options.needs_lake():
        from mes_curator.apps.lake.location import Lake
        from mes_curator.apps.restore.restorer import Restorer

    lake = Lake.at(uri)
    with open_session(project, create_state=False) as session:
        restorer = Restorer(session, lake, accept_loss)
        counts = restorer.restore()
    plant = restorer.plant
    click.echo(
        printable(
            f"Restored {plant.plant_id} as of {plant.published_at_utc:%Y-%m-%d %H:%M} UTC. "
            f"Types: {len(counts)}. Rows: {sum(counts.values()):,}. "
            "Run `curator run` to catch up from MES and build the marts."
        )
    )
    if lost := restorer.lost:
        click.echo(
            printable(
                f"Files left out: {len(lost)}. Their rows: {sum(lost.values()):,}. The next cycle "
                "reads their types from MES in full, and what MES no longer has is lost. After it, "
                f'run `curator publish --to "{lake.uri}" --repair --accept-loss`.'
            )
        )
