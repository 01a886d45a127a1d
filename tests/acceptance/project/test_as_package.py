"""The curator as a package of a team's own dbt project, as docs/how-to/package.md sets it up."""

import json
import re
import subprocess
import sys
from contextlib import chdir, closing
from pathlib import Path

import pytest
import yaml
from dbt.cli.main import dbtRunner

from mes_curator.core.dbt.connections import release_database_file
from mes_curator.core.project.location import packaged_project
from mes_curator.ops.project.copy import copy_project
from support.backend import Backend, write_profile
from support.browser import embedded
from support.plant import RUN, Plant, at, build, use_only
from support.process import curator
from support.site import Site, ago
from support.small_project import write

GUIDE = (Path(__file__).parents[3] / "docs/how-to/package.md").read_text(encoding="utf-8")
DUCKDB = {"type": "duckdb", "path": "plant.duckdb", "schema": "curated"}
FLAGS = ("--profiles-dir", ".", "--no-send-anonymous-usage-stats")
PROJECT = "name: analytics\nprofile: mes_curator\nmodels: {analytics: {marts: {+schema: own}}}\n"
API = """
{% set now = mes_curator.utc_now() %}
select
    {{ mes_curator.duration(now, mes_curator.or_never(now)) }} as a,
    {{ mes_curator.earlier('1', mes_curator.later('2', '3')) }} as b,
    {{ mes_curator.own_text(mes_curator.text_literal("it's")) }} as c,
    {{ mes_curator.boolean_literal(true) }} as d, '{{ mes_curator.recursive() }}' as e,
    {{ mes_curator.units_per_second('60.0', '4', '1') }} as f,
    {{ mes_curator.shift_start_by('1', now) }} as g,
    {{ mes_curator.oee_ratios() }}, {{ later() }} as h, {{ own_text is defined }} as i,
    (select count(*) from {{ mes_curator.as_of('item_prod', '2200-01-01') }} as made) as j
from {{ ref('fct_oee_day') }}
"""
TEAMS_FILES = {
    # We have a macro of each of these names too.
    "macros/own.sql": "{% macro later() %}42{% endmacro %}"
    "{% macro refuse(text) %}{% endmacro %}"
    "{% macro generate_schema_name(name, node) %}{{ name or target.schema }}{% endmacro %}",
    "models/marts/appended.sql": "{{ config(materialized='incremental') }} "
    "select row_id from {{ ref('item_prod') }}",
    "models/marts/days.sql": "select * from {{ ref('fct_oee_day') }}",
    "models/marts/days.yml": "models: [{name: days, columns: [{name: oee, data_tests: [unique]}]}]",
    "models/marts/api.sql": API,
    "models/marts/fct_oee_job.sql": "select 1 as ours",
    "models/labor.yml": "sources: [{name: plant, schema: dbo, tables: [{name: labor}]}]\n"
    "models: [{name: labor, data_tests: [mes_curator.valid_key]}]",
}


def block_after(words):
    return re.search(r"```\w+\n(.*?)```", GUIDE.partition(words)[2], re.DOTALL)[1]


def dbt(folder, *arguments):
    command = [sys.executable, "-m", "dbt.cli.main", *arguments, *FLAGS]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def team_project(folder, package, lines=""):
    write(folder, "dbt_project.yml", PROJECT + lines)
    write(folder, "packages.yml", yaml.safe_dump({"packages": [package]}))
    write_profile(folder, DUCKDB)
    with chdir(folder):
        installed = dbtRunner().invoke(["deps", *FLAGS, "--log-level-file", "none"])
    assert installed.success, installed.exception
    return folder


@pytest.fixture(scope="module")
def team_folder(tmp_path_factory):
    """The package is the checkout itself."""
    lines = block_after("Add these lines").replace("MESDB", "null")
    folder = team_project(
        tmp_path_factory.mktemp("team"), {"local": str(packaged_project())}, lines
    )
    for name, text in TEAMS_FILES.items():
        write(folder, name, text)
    for name in ("models/labor.sql", "models/marts/pallets.sql"):
        write(folder, name, block_after(f"`{name}`"))
    return folder


@pytest.fixture
def team(backend, team_folder, copies, tmp_path_factory):
    backend.reset()
    if backend.name not in copies:
        copies[backend.name] = Backend(backend.output, tmp_path_factory.mktemp("p"), team_folder)
    with closing(Site(copies[backend.name])) as site:
        site.sql("create table mes.labor (row_id int not null, last_edit_at timestamp not null)")
        site.sql("alter table mes.item_prod add column pallet varchar(9)")
        use_only(site, "item_prod", "util_reas", "shift_history", "util_history", "labor")
        plant = site.plant = Plant(site)
        plant.shift(1)
        plant.event(1, at(0), RUN)
        yield site
        site.sql("drop schema if exists own cascade")


@pytest.mark.on("duckdb", "postgres")
def test_the_runner_curates_in_a_teams_project_and_builds_none_of_its_models(team):
    purged, deleted, stays = (team.plant.made(1, qty) for qty in (1, 2, 0))
    built = build(team)
    team.delete("item_prod", purged, "purge")
    team.delete("item_prod", deleted)
    build(team)

    assert team.live("item_prod") == [purged, stays]
    assert team.sql("select good_qty from curated_marts.fct_oee_day") == [(1,)]
    assert team.tables("own") == {"pallets"} and "pallets" in built

    # Its own schema names and its own kind of incremental, under plain dbt.
    for flags in (["--full-refresh"], []):
        assert team.plain_dbt("build", "--select", "item_prod", "appended", "days", *flags).success
    assert team.sql("select count(*) from own.appended") == [(6,)]
    assert team.live("item_prod") == [purged, stays]

    # A restart builds our views again, and leaves the team's view on one of them.
    assert team.command("run", "--once").exit_code == 0
    assert team.sql("select good_qty from own.days") == [(1,)]


@pytest.mark.slow
@pytest.mark.on("duckdb", "postgres")
def test_the_other_commands_work_in_a_teams_project(team, tmp_path):
    team.plant.made(1, 1)
    assert team.command("run", "--once").exit_code == 0

    for command in (["verify"], ["status", "--strict"], ["report", "-o", tmp_path / "r.html"]):
        assert team.command(*map(str, command)).exit_code == 0
    findings = json.loads(team.command("doctor", "--json").stdout)["findings"]
    assert [f for f in findings if f["level"] == "problem" and "trigger" not in f["message"]] == []
    assert team.command("docs", "-o", str(tmp_path)).exit_code == 0
    docs = embedded((tmp_path / "index.html").read_text("utf-8"), "manifest")["docs"].values()
    assert [each["package_name"] for each in docs if each["name"] == "__overview__"] == ["dbt"]


@pytest.mark.on("duckdb", "postgres")
def test_a_teams_own_type_and_mart_call_our_macros_beside_its_own(team):
    team.insert("labor", row_id=1, last_edit_at=ago(days=400))
    first = team.plant.made(1, 1, pallet="A")
    build(team)
    team.sql("update own.pallets set pallet = 'untouched'")
    team.sql("delete from mes.labor")
    team.insert("labor", row_id=2)
    second = team.plant.made(1, 1, pallet="B")
    build(team)

    assert team.sql("select row_id from curated.labor order by 1") == [(1,), (2,)]
    assert set(team.sql("select * from own.pallets")) == {(first, "untouched"), (second, "B")}

    team.sql("update curated.staging_mart_status set signature = 'x' where mart_id = 'pallets'")
    planned = json.loads(team.command("plan", "--json").stdout)
    assert planned["errors"] == [] and planned["edited"] == ["pallets"]
    assert planned["tables"][0]["changed_columns"] == {"pallet": 1}
    assert team.plain_dbt("build", "--select", "labor", "api").success
    assert team.sql("select b, c, f, h, i, j from own.api") == [(1, "it's", 1, 42, False, 2)]


@pytest.mark.slow
@pytest.mark.on("duckdb")
def test_the_teams_plain_build_passes_beside_a_model_that_has_the_name_of_ours(team):
    team.plant.line(1)

    runs = team.plain_dbt("build").result.results

    fine = ("success", "pass", "no-op")
    assert {run.node.name: run.message for run in runs if run.status not in fine} == {}
    assert team.sql("select * from own.fct_oee_job") == [(1,)]
    assert team.sql("select runtime_seconds from curated_marts.fct_oee_day") == [(8 * 3600,)]


@pytest.mark.slow
def test_a_package_from_git_needs_no_lines_and_refuses_what_would_lose_rows(tmp_path):
    copy_project(source := tmp_path / "source")
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in ("init -q", "add .", "commit -qm copy", "tag one"):
        subprocess.run([*git, *step.split()], check=True)
    folder = team_project(tmp_path / "team", {"git": source.as_uri(), "revision": "one"})
    with closing(Backend(DUCKDB | {"path": str(folder / "plant.duckdb")}, tmp_path)) as backend:
        backend.reset()
    release_database_file(backend.dbt.credentials)

    assert curator("run", "--once", "-s", "item_prod", cwd=folder).returncode == 0
    assert "give the new release in packages.yml" in curator("upgrade", cwd=folder).stderr

    write(folder, "models/dim_shift.sql", "{{ config(alias='shifts') }} select 1 as one")
    assert "has the name of a model of mes_curator" in dbt(folder, "run").stdout
    (folder / "models" / "dim_shift.sql").unlink()
    write(
        folder, "dbt_project.yml", PROJECT.replace("{analytics", "{+materialized: table, analytics")
    )
    assert "Nothing was built" in dbt(folder, "run").stdout
