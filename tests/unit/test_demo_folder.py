"""The demo never touches what it did not make."""

import subprocess
import sys

import duckdb
import pytest
from click.testing import CliRunner

from mes_curator import cli
from mes_curator.apps.demo.folder import DemoFolder
from mes_curator.base.errors import SetupError


def files(folder):
    return {file.name: file.read_bytes() for file in folder.path.iterdir()}


def a_database(folder):
    with duckdb.connect(folder.database) as database:
        database.execute("create table history as select 1 as kept")


def no_database_at_all(folder):
    folder.database.write_text("Notes")


def a_profile(folder):
    folder.profile.write_text("mes_curator: {}")


def an_edited_profile(folder):
    folder.start_afresh()
    a_profile(folder)


def a_report(folder):
    folder.start_afresh()
    folder.report.write_text("Mine")


@pytest.mark.parametrize(
    "theirs", [a_database, no_database_at_all, a_profile, an_edited_profile, a_report]
)
def test_it_refuses_a_folder_with_a_file_that_is_not_its_own(tmp_path, theirs):
    folder = DemoFolder(tmp_path)
    theirs(folder)
    before = files(folder)

    result = CliRunner().invoke(cli.main, ["demo", "--dir", str(tmp_path)])

    assert result.exit_code == 2
    assert "--dir" in result.stderr
    assert files(folder) == before


@pytest.mark.parametrize("options", [("--serve", "--plants", "2"), ("--port", "8000")])
def test_options_that_do_not_go_together_are_refused(tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)

    result = CliRunner().invoke(cli.main, ["demo", *options])

    assert result.exit_code == 2 and "--serve" in result.stderr and not any(tmp_path.iterdir())


def test_a_new_start_keeps_other_files(tmp_path):
    folder = DemoFolder(tmp_path)
    folder.start_afresh()
    folder.write(folder.report, "The demo's")
    (tmp_path / "report.html").write_text("Mine")

    folder.start_afresh()

    assert files(folder).keys() == {"plant.duckdb", "profiles.yml", "report.html"}


def test_it_leaves_its_database_alone_while_another_program_has_it_open(tmp_path):
    folder = DemoFolder(tmp_path)
    folder.start_afresh()
    hold = (
        "import duckdb, sys; db = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    )
    command = [sys.executable, "-c", hold, folder.database]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with pytest.raises(SetupError, match="Another program has"):
            folder.start_afresh()
