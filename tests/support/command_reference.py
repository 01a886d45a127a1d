"""Writes the reference of commands from click's own definitions. `make docs` runs it."""

import inspect
import socket
from pathlib import Path

import click

from mes_curator.cli import main

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "commands.md"
HEAD = """# Commands

`curator COMMAND --help` prints the same.
[Output](output.md) has the exit codes and the JSON.
`make docs` writes this page from the code, so do not edit it.
"""
SHARED = ("project_dir", "profiles_dir", "target", "variables", "log_format")


def options_table(options, context):
    rows = ["| Option | Meaning |", "| --- | --- |"]
    for option in options:
        flags, meaning = option.get_help_record(context)
        if option.default == socket.gethostname():
            meaning = f"{option.help} [default: the machine's name]"
        cells = (f"`{flags}`", " ".join(meaning.split()))
        rows.append("| {} | {} |".format(*(cell.replace("|", r"\|") for cell in cells)))
    return "\n".join(rows) + "\n"


def text():
    parts, shared = [], ""
    for name in sorted(main.commands):
        command = main.commands[name]
        context = click.Context(command, show_default=True)
        options = [each for each in command.params if isinstance(each, click.Option)]
        usage = " ".join(["curator", name, *command.collect_usage_pieces(context)])
        help_text = inspect.cleandoc(command.help).replace("\b\n", "")
        parts.append(f"## {name}\n\n`{usage}`\n\n{help_text}\n")
        if own := [each for each in options if each.name not in SHARED]:
            parts.append(options_table(own, context))
        if name == "run":
            shared = options_table([each for each in options if each.name in SHARED], context)
    title = "## Options of every command\n"
    return "\n".join([HEAD, title, shared, *parts])


if __name__ == "__main__":
    PAGE.write_text(text(), "utf-8")
