"""`curator add` on a real catalog, and the types that it writes."""

import json
from contextlib import closing, contextmanager

import pytest
from click.testing import CliRunner

from mes_curator import cli
from mes_curator.core.project.location import packaged_project
from mes_curator.ops.adding.catalog import Table, read_catalog, with_counted_rows
from support.backend import MES_SCHEMA
from support.site import Site, ago
from support.small_project import write, write_project

ODD = "It's {{ 1 }} {% x: #"
TABLES = (
    "create table mes.labor (row_id int primary key, hours int, last_edit_at timestamp)",
    'create table mes."Order Line" ("select" int primary key, "Modified At" timestamp)',
    "create table mes.tool (code int not null, wear int)",
    "create unique index tool_code on mes.tool (code)",
    "create table mes.reading (amount int)",
    "create table mes.clash (is_deleted int primary key)",
    "insert into mes.tool values (1, 0), (2, 0)",
    "insert into mes.reading values (7), (7)",
)


def add(backend, folder, *arguments):
    options = ["--project-dir", str(folder), "--profiles-dir", str(backend.profiles_dir)]
    options += ["--vars", json.dumps(backend.vars)]
    return CliRunner().invoke(cli.main, ["add", *arguments, *options], catch_exceptions=False)


@contextmanager
def site_after_add(backend, folder):
    """With the options that `add` had, so that its parse is used again."""
    with (
        closing(backend.with_project(folder, backend.profiles_dir)) as own,
        closing(Site(own)) as site,
    ):
        yield site


def files(folder):
    return {path: path.read_bytes() for path in folder.glob("models/**/*.*")}


@pytest.fixture
def small_mes(site):
    """Only the tables that the small project reads, and those to add."""
    demo = [line.split()[2] for line in MES_SCHEMA.splitlines() if line.startswith("create table")]
    for name in set(demo) - {"uom", "item_prod", "staging_db_deleted_log"}:
        site.sql(f"drop table mes.{name}")
    for statement in TABLES:
        site.sql(statement)
    return site


def test_every_kind_of_table_is_added_curated_and_verified(small_mes, tmp_path):
    backend, folder = small_mes.backend, write_project(tmp_path / "project")
    small_mes.insert("labor", row_id=1, hours=8)
    small_mes.sql('insert into mes."Order Line" values (1, :at)', at=ago())
    if backend.name != "sqlserver":
        comment = ODD.replace("'", "''")
        small_mes.sql(f"comment on table mes.labor is '{comment}'")
        small_mes.sql(f"comment on column mes.labor.hours is '{comment}'")
    before = files(folder)

    added = add(backend, folder, "--all")

    assert added.exit_code == 1 and "Cannot add clash" in added.output
    assert "Added 4 types" in added.output and "curator setup-sql" in added.output
    assert before.items() < files(folder).items()
    new = ("labor", "order_line", "tool", "reading")
    with site_after_add(backend, folder) as site:
        assert [each["status"] for each in site.cycle(*new)["types"]] == ["curated"] * 4
        site.sql("update mes.tool set wear = 1 where code = 1")
        assert site.curate("tool") == (1, 0)
        assert site.value("select count(*) from curated.reading") == 2
        site.sql("delete from mes.labor")
        site.sql("delete from mes.tool where code = 2")
        site.set_marks("labor", last_compared_at_utc=ago(minutes=16))
        assert (site.curate("labor"), site.curate("tool")) == ((0, 1), (0, 1))
        assert site.command("verify", "--select", ",".join(new)).exit_code == 0
        labor = site.dbt.manifest.nodes["model.mes_curator.labor"]
    if backend.name != "sqlserver":
        assert labor.description.startswith(ODD) and labor.columns["hours"].description == ODD


@pytest.mark.on("duckdb")
def test_nothing_is_written_unless_every_named_table_becomes_a_type(small_mes, tmp_path):
    backend, folder = small_mes.backend, write_project(tmp_path)
    write(folder, ".dbtignore", "models/events/labor.*\n")
    before = files(folder)

    dry = add(backend, folder, "dbo.LABOR", "uom", "--dry-run")
    wrong = add(backend, folder, "labor", "clash")
    ignored = add(backend, folder, "labor", "--folder", "events")

    assert dry.exit_code == 0 and "row_id (the primary key)" in dry.output
    assert "already read by the type uom" in dry.output
    assert wrong.exit_code == 2 and "Cannot add clash" in wrong.output
    assert ignored.exit_code == 2 and "does not become a type" in ignored.output
    assert files(folder) == before


@pytest.mark.on("duckdb")
def test_a_teams_project_gets_types_that_call_the_package(small_mes, tmp_path):
    backend, team = small_mes.backend, tmp_path
    write(team, "dbt_project.yml", "name: team\nprofile: mes_curator\nmodel-paths: [sql]\n")
    write(team, "packages.yml", "packages: [{local: curator}]\n")
    package = write_project(team / "dbt_packages" / "mes_curator")
    write(package, "models/docs.md", (packaged_project() / "models/docs.md").read_text("utf-8"))

    assert add(backend, team, "labor", "tool", "reading").exit_code == 0

    with site_after_add(backend, team) as site:
        assert [site.curate(name) for name in ("tool", "reading")] == [(2, 0), (2, 0)]
    assert "No type was added" in add(backend, team, "tool").output


@pytest.mark.on("postgres")
def test_only_an_index_that_holds_for_every_row_is_a_key(site):
    site.sql("""
        create table mes.odd (a int not null, b int not null, c text not null);
        create unique index filtered on mes.odd (a) where b > 0;
        create unique index computed on mes.odd (a, lower(c));
        create unique index covering on mes.odd (c, b) include (a);
        create table mes.whole (id int primary key) partition by range (id);
        create table mes.part partition of mes.whole default;
        create table mes.elder (id int primary key);
        create table mes.heir () inherits (mes.elder);
        insert into mes.whole values (1), (2), (3);
    """)

    catalog = read_catalog(site.dbt, None)

    tables = {table.name: table for table in catalog.tables}
    keys = {n: [[c.name for c in i.columns] for i in t.indexes] for n, t in tables.items()}
    assert (keys["odd"], keys["whole"], keys["elder"]) == ([["c", "b"]], [["id"]], [])
    assert (tables["part"].parent, tables["heir"].parent) == ("whole", "elder")
    uncounted = [Table("whole", ()), Table("odd", ())]
    assert [each.rows for each in with_counted_rows(site.dbt, catalog, uncounted, most=2)] == [2, 0]
