"""The `curator` command."""

import logging
from collections import UserDict
from importlib import import_module
from typing import Any

import click

from mes_curator.base.errors import CuratorError
from mes_curator.base.garbage import importing
from mes_curator.base.streams import protect_streams

log = logging.getLogger(__name__)


# Each is in the module of its name. These lines let --help import none of them.
COMMANDS = {
    "add": "Write the model and the YAML that curate a MES table.",
    "deletes": "List the deletes that are held, or decide what they were.",
    "demo": "Run a simulated plant and the curator on DuckDB, and show the result.",
    "docs": "Write or serve the dbt docs site: every model, its columns and its lineage.",
    "doctor": "Check the set-up, and name each cause and its fix.",
    "erase": "Remove a person's name from the copy, and from a lake.",
    "fill": "Copy a renamed column's values into the column that replaced it.",
    "fleet": "Build head office's marts and page over every plant in a lake.",
    "forget": "Stop reporting a step that you turned off, or a lake that you no longer use.",
    "history": "Show each life of one key: its versions, and why it left MES.",
    "init": "Copy out the dbt project, for editing.",
    "pause": "Stop copying these types, from the next cycle.",
    "plan": "Show what a deploy of this edited project would change.",
    "powerbi": "Write a Power BI project with the marts, their relationships and the measures.",
    "publish": "Send the curated tables, their versions and the marts to a Delta lake.",
    "redo": "Take the lease, and drain Senzing's redo queue.",
    "reload": "Have the next cycle read a type from MES again.",
    "report": "Write OEE, downtime, scrap and freshness as one HTML file.",
    "restore": "Bring the curated tables and their history back from a lake.",
    "resume": "Copy paused types again, from where they stopped.",
    "retry": "End a back-off, so that the next cycle tries the type.",
    "run": "Keep the curated tables current, a cycle a minute.",
    "schedule": "List how often and in what order types are copied, or change that.",
    "serve": "Serve a live board of the lines, a health check and metrics.",
    "setup-sql": "Print the delete-log, trigger, index and grant script for a DBA.",
    "status": "Show the holder, and each type's lag and last result.",
    "trace": "Follow a lot to all that it went into, for a recall.",
    "upgrade": "Bring a site's copy of the dbt project to this release.",
    "verify": "Compare the curated rows with MES.",
}


class LazyCommands(UserDict[str, Any]):
    """Imports a command when it is first asked for. Until then, its value is its line of help."""

    def __getitem__(self, name: str) -> Any:
        if isinstance(self.data[name], str):
            module = name.replace("-", "_")
            with importing():
                self.data[name] = getattr(import_module(f"mes_curator.commands.{module}"), module)
        return self.data[name]


class Curator(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> None:
        output = protect_streams()
        try:
            super().invoke(ctx)
        except CuratorError as error:
            log.error("%s", error)
            ctx.exit(error.exit_code)
        except SystemExit as stop:
            if stop.code:
                raise
        # What the other commands print is their work, and half a script must not pass for a whole.
        if output.has_failed and not ctx.meta.get("is_service"):
            ctx.exit(1)


@click.group(
    cls=Curator,
    commands=LazyCommands(COMMANDS),
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="mes-curator")
def main() -> None:
    """Keep an analytics copy of an AVEVA MES database current, and drain Senzing's redo queue."""
