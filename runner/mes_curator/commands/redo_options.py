"""The options that size a drain, for `run` and `redo`."""

import functools
from typing import Any

import click

from mes_curator.commands.options import Command
from mes_curator.redo.settings import RedoSettings

_DEFAULT = RedoSettings()
# By field of RedoSettings: default, least, help.
SETTINGS = {
    "block_size": (_DEFAULT.block_size, 1, "Redo rows that are read and processed together."),
    "threads": (_DEFAULT.threads, 1, "Redo messages in Senzing's engine at once."),
    "after_rows": (
        _DEFAULT.after_rows,
        1,
        "Drain between types once this many rows have been curated.",
    ),
    "blocks_between_types": (
        _DEFAULT.blocks_between_types,
        0,
        "The most redo blocks in a drain between types.",
    ),
}


def redo_options(*names: str) -> Command:
    """Add an option for each of these settings. They reach the command as `redo_settings`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_settings(**others: Any) -> Any:
            settings = RedoSettings(**{name: others.pop(f"redo_{name}") for name in names})
            return command(redo_settings=settings, **others)

        for name in reversed(names):
            default, least, text = SETTINGS[name]
            flag = f"--redo-{name.replace('_', '-')}"
            click.option(flag, type=click.IntRange(least), default=default, help=text)(
                with_settings
            )
        return with_settings

    return decorate
