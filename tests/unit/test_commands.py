"""The command group, and the text that commands print."""

import re
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from mes_curator import cli, commands
from mes_curator.base.printing import table

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_a_commands_line_of_help_is_the_start_of_its_own(name):
    assert cli.main.commands[name].help.startswith(cli.COMMANDS[name])
    assert cli.main.commands[name].name == name


def test_every_module_that_defines_a_command_is_in_the_group():
    modules = Path(commands.__file__).parent.glob("*.py")

    defined = {
        p.stem.replace("_", "-") for p in modules if "@click.command" in p.read_text("utf-8")
    }

    assert defined == set(cli.COMMANDS)


def test_an_unknown_command_is_wrong_usage():
    result = CliRunner().invoke(cli.main, ["rnu"])

    assert result.exit_code == 2 and "No such command 'rnu'" in result.output


def test_the_version_is_in_one_place():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    sources = [
        ROOT / "dbt_project.yml",
        *ROOT.glob("runner/**/*.py"),
        *ROOT.glob("macros/**/*.sql"),
    ]

    assert CliRunner().invoke(cli.main, ["--version"]).output.split()[-1] == version
    assert [p.name for p in sources if re.search(re.escape(version), p.read_text("utf-8"))] == []


def test_a_table_aligns_numbers_and_wide_letters_and_keeps_markup_as_text(monkeypatch):
    monkeypatch.setenv("COLUMNS", "10")
    monkeypatch.setenv("FORCE_COLOR", "1")

    drawn = table(("type", "rows", ""), [("[red]:fire:", 1200, ""), ("品目", "-", "LATE")])

    assert drawn.splitlines() == [
        "type          rows",
        "[red]:fire:  1,200",
        "品目             -  LATE",
    ]
    assert table(("a", "b"), []) == "a  b" and table(("a",), [("\x1b[2J\n",)]) == "a\n?[2J?"
