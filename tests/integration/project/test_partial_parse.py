"""dbt's partial parse saves time, and never gives an answer that a new parse would not."""

import os
from contextlib import closing

import platformdirs
import pytest
from dbt.parser.manifest import ManifestLoader

from mes_curator.core.dbt.cache import MOST_KEPT
from mes_curator.core.dbt.client import Dbt
from mes_curator.core.dbt.partial_parse import kept_parse
from mes_curator.core.project.location import ProjectOptions
from support.backend import write_profile

DUCKDB = {"type": "duckdb", "path": ":memory:", "schema": "curated"}
PROJECT = "{name: mes_curator, profile: mes_curator}"
MODEL = "{{ config(alias=env_var('PLANT_TABLE', 'wo')) }} select 1"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    folder = tmp_path / "cache" / "mes-curator"
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: folder)
    return folder


@pytest.fixture
def project(tmp_path, cache):
    """The least that dbt parses."""
    folder = write_profile(tmp_path / "plant", DUCKDB)
    (folder / "models").mkdir()
    (folder / "dbt_project.yml").write_text(PROJECT)
    (folder / "models" / "wo.sql").write_text(MODEL)
    return folder


@pytest.fixture
def start(project, monkeypatch):
    """Gives the model's table, and whether dbt had to parse."""
    parses, parse = [], ManifestLoader.parse_project
    monkeypatch.setattr(ManifestLoader, "parse_project", lambda *a: parses.append(1) or parse(*a))

    def start():
        parses.clear()
        with closing(Dbt(ProjectOptions(project, project))) as dbt:
            model = dbt.manifest.nodes["model.mes_curator.wo"]
            return f"{model.schema}.{model.alias}", bool(parses)

    return start


def is_kept(project, variables=None):
    """Stands in for dbt, to see whether a parse is there for it."""
    target = project.parent / os.urandom(8).hex()
    with kept_parse(project, ProjectOptions(vars=variables or {}), target):
        parse = target / "partial_parse.msgpack"
        found = parse.exists()
        parse.write_text("parsed")
    return found


def test_dbt_parses_only_what_has_changed(start, project, cache):
    assert start() == ("curated.wo", True)
    assert start() == ("curated.wo", False)
    assert os.name == "nt" or cache.stat().st_mode & 0o077 == 0

    write_profile(project, DUCKDB | {"schema": "other"})
    assert start() == ("other.wo", True)


def test_a_damaged_parse_is_replaced(start, cache):
    start()
    (stored,) = cache.glob("*.msgpack")
    whole = stored.read_bytes()

    still_parses = whole.replace(b"curated", b"curatex")
    for damaged in (b"", whole[:-1], bytes([whole[0] ^ 1]) + whole[1:], still_parses):
        stored.write_bytes(damaged)
        assert [start(), start()] == [("curated.wo", True), ("curated.wo", False)]


@pytest.mark.parametrize(
    ("name", "text", "table"),
    [
        ("dbt_project.yml", PROJECT[:-1] + ", models: {+schema: own}}", "curated_own.wo"),
        ("models/wo.sql", "{{ config(alias='orders') }} select 1", "curated.orders"),
        ("models/new.yml", "models: [{name: wo, config: {schema: own}}]", "curated_own.wo"),
    ],
)
def test_an_edit_is_parsed_anew(start, project, name, text, table):
    start()

    (project / name).write_text(text)

    assert [start(), start()] == [(table, True), (table, False)]


def test_so_are_other_vars_and_a_variable_that_the_project_reads(start, project, monkeypatch):
    start()
    monkeypatch.setenv("UNREAD", "x")
    assert start() == ("curated.wo", False)

    assert not is_kept(project, {"mes_schema": "other"})
    monkeypatch.setenv("PLANT_TABLE", "orders")
    assert start() == ("curated.orders", True)


def test_only_a_few_parses_are_kept(project, cache):
    for minutes in range(MOST_KEPT + 3):
        is_kept(project, {"lookback_minutes": minutes})

    assert len(list(cache.glob("*.msgpack"))) == MOST_KEPT


def test_a_cache_that_cannot_be_written_stops_nothing(project, cache):
    cache.parent.write_text("a file, where the folder would be")

    assert [is_kept(project), is_kept(project)] == [False, False]


def test_nor_does_an_account_with_no_home(project, monkeypatch):
    def no_home(*_, **__):
        raise RuntimeError("could not determine the home directory")

    monkeypatch.setattr(platformdirs, "user_cache_path", no_home)

    assert [is_kept(project), is_kept(project)] == [False, False]


def test_a_model_that_comes_back_has_its_yaml(start, project):
    (project / "models/back.yml").write_text("models: [{name: back, config: {alias: mine}}]")
    (model := project / "models/back.sql").write_text("select 1")
    start()
    model.unlink()
    start()
    model.write_text("select 1")

    with closing(Dbt(ProjectOptions(project, project))) as dbt:
        assert dbt.manifest.nodes["model.mes_curator.back"].alias == "mine"
