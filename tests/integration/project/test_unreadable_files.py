"""A file that dbt cannot read is named, with the cause."""

import tempfile
from contextlib import closing

import pytest
from click.testing import CliRunner

from mes_curator import cli
from mes_curator.base.errors import CuratorError
from mes_curator.core.dbt.client import Dbt
from mes_curator.core.project.location import ProjectOptions
from support.backend import write_profile

PROJECT = "name: mes_curator\nprofile: mes_curator\n"
PROFILE = """\
mes_curator:
  target: plant
  outputs:
    plant: {type: duckdb, path: ':memory:', schema: curated}
"""


@pytest.fixture
def project(tmp_path):
    for name, text in {
        "dbt_project.yml": PROJECT,
        "profiles/profiles.yml": PROFILE,
        "models/wo.sql": "select 1",
        "macros/one.sql": "{% macro one() %}{% do log('curator answer: 1') %}{% endmacro %}",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def refusal(project, *options):
    folders = ["--project-dir", str(project), "--profiles-dir", str(project / "profiles")]
    run = CliRunner().invoke(cli.main, ["status", *folders, *options], catch_exceptions=False)
    assert (run.exit_code, run.stdout) == (2, "")
    return run.stderr


@pytest.mark.parametrize(
    ("name", "text", "encoding", "cause"),
    [
        ("dbt_project.yml", f"{PROJECT}vars:\n  purge_context: %maintenance%", "utf-8", "line 4"),
        ("dbt_project.yml", f'{PROJECT}vars: {{a: "%PLANT\\users%"}}', "utf-8", "a backslash"),
        ("dbt_project.yml", f"{PROJECT}vars:\n\tmes_schema: dbo", "utf-8", "not tabs"),
        ("dbt_project.yml", PROJECT, "utf-16", "UTF-16"),
        ("dbt_project.yml", f"{PROJECT}# Abfüllung", "cp1252", "line 3 that is not UTF-8"),
        ("profiles/profiles.yml", PROFILE, "utf-16", "UTF-16"),
        ("profiles/profiles.yml", PROFILE, "utf-16-le", "unacceptable character #x0000"),
        ("profiles/profiles.yml", f"{PROFILE}# hunter2é", "cp1252", "line 5 that is not UTF-8"),
        ("profiles/profiles.yml", f"{PROFILE}password: *hunter2", "utf-8", "line 5"),
        ("profiles/profiles.yml", f"{PROFILE}password: !hunter2 x", "utf-8", "single quotes"),
        ("packages.yml", "packages: []", "utf-16", "UTF-16"),
        ("models/wo.sql", "select 1", "utf-16", "UTF-16"),
        ("models/wo.yml", "# Abfüllung", "cp1252", "line 1 that is not UTF-8"),
        ("macros/one.sql", "\n{# Abfüllung #}", "cp1252", "line 2 that is not UTF-8"),
    ],
    ids=lambda value: value[-15:],
)
def test_the_message_names_the_file_and_the_cause(project, name, text, encoding, cause):
    (project / name).write_text(text, encoding=encoding)

    (message,) = refusal(project).splitlines()

    assert f"error: {project / name} " in message and cause in message
    assert "hunter2" not in message


def test_a_tab_in_the_profile_is_named_and_not_told_to_be_quoted(project):
    (project / "profiles/profiles.yml").write_text(PROFILE.replace("  target", "\ttarget"))

    message = refusal(project)

    assert r"line 2: found character '\t'" in message and "quotes" not in message


def test_an_unquoted_pattern_in_the_option_is_told_to_be_quoted(project):
    assert "single quotes" in refusal(project, "--vars", "{purge_context: %maintenance%}")


def test_a_profile_that_is_spoilt_under_a_running_curator_is_not_quoted(project, postgres_server):
    profile = write_profile(project / "profiles", postgres_server.output()) / "profiles.yml"
    text = profile.read_text()

    with closing(Dbt(ProjectOptions(project, project / "profiles"))) as dbt:
        profile.write_text(f"{text}password: @hunter2")
        with pytest.raises(CuratorError, match=r"profiles\.yml is not valid YAML") as syntax:
            dbt.ask("one")
        write_profile(project / "profiles", postgres_server.output(password=73915528))
        with pytest.raises(CuratorError, match="Cannot use the profile") as value:
            dbt.ask("one")
        profile.write_text(text, encoding="utf-8-sig")
        assert dbt.ask("one") == 1

    assert "hunter2" not in str(syntax.value) and "73915528" not in str(value.value)


def test_a_temporary_folder_that_cannot_be_written(project, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(project / "dbt_project.yml"))

    assert "set TMPDIR" in refusal(project)
