"""A site that release 0.1.0 made and curated is upgraded, and carries on with every row."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing
from functools import partial

import pytest

from mes_curator.core.project.location import packaged_project
from mes_curator.core.project.record import read_files
from support.backend import write_profile
from support.history import departures, versions
from support.plant import RUN, Plant, at, pick, read_marts
from support.process import curator
from support.site import Site, ago
from support.small_project import replace, write

pytestmark = pytest.mark.slow

OWN_FILES = {
    "macros/site/scrap.sql": "{% macro scrap(qty) %}"
    "case when good_prod then 0 else {{ qty }} end{% endmacro %}",
    "models/events/labor.sql": "select {{ mes_columns() }} from {{ source('mes', 'labor') }} "
    "where {{ change_column() }} >= {{ watermark() }}",
    "models/events/labor.yml": "models: [{name: labor, config: {unique_key: [row_id]}}]",
    "models/marts/made.sql": "{{ config(materialized='mart', meta={'replace_by': ['row_id']}) }} "
    "select row_id, byproduct, qty_prod from {{ live('item_prod') }} as p "
    "where {{ is_stale('p') }}",
}
EDITS = [
    (
        "models/events/item_prod.sql",
        "mes_columns() }}",
        "mes_columns() }}, {{ scrap('qty_prod') }} as scrap",
    ),
    ("models/marts/fct_utilization.sql", "pieces.state_cd,", "pieces.state_cd, 7 as own,"),
    ("models/sources.yml", "      - name: wo\n", "      - name: labor\n      - name: wo\n"),
    ("dbt_project.yml", "\nflags:", "\nvars: {purge_context: '%nightly%'}\nflags:"),
]
CHECKS = (("status",), ("verify", "-s", "item_prod"), ("doctor",), ("redo", "--failed"))


def fields(value, path=""):
    """The path of each field in some JSON."""
    if isinstance(value, dict):
        return {
            each for k, v in value.items() for each in {f"{path}.{k}", *fields(v, f"{path}.{k}")}
        }
    return {each for v in value for each in fields(v, path)} if isinstance(value, list) else set()


def answers(run):
    """Of a cycle, and of each other command that prints JSON."""
    cycle = run("run", "--once", "--json")
    assert cycle.returncode == 0, cycle.stderr
    printed = {command[0]: run(*command, "--json").stdout for command in CHECKS}
    return {name: json.loads(text) for name, text in {"run": cycle.stdout, **printed}.items()}


@pytest.mark.on("postgres")
def test_a_site_with_edits_of_its_own(backend, first_release, tmp_path, tmp_path_factory):
    backend.reset()
    old, new = (partial(curator, cwd=tmp_path, env=env) for env in (first_release, None))
    assert old("--version").stdout.split()[-1] == "0.1.0" and old("init", ".").returncode == 0
    write_profile(tmp_path, backend.output)
    for name, text in OWN_FILES.items():
        write(tmp_path, name, text)
    for edit in EDITS:
        replace(tmp_path, *edit)
    own = {name: (tmp_path / name).read_bytes() for name in [*OWN_FILES, *(e[0] for e in EDITS)]}

    with closing(Site(backend)) as site:
        site.sql("create table mes.labor (row_id int not null, last_edit_at timestamp not null)")
        site.insert("labor", row_id=1, last_edit_at=ago(days=400))
        plant = Plant(site)
        plant.line(1)
        plant.shift(1)
        plant.event(1, at(0), RUN)
        stays, purged, deleted = (plant.made(1, qty, good_prod=False) for qty in (1, 2, 4))
        assert old("run", "--once").returncode == 0
        site.sql("delete from mes.labor")
        site.delete("item_prod", purged, "nightly job")
        site.delete("item_prod", deleted)
        before = answers(old)
        types = [each["type"] for each in before["status"]["types"]]
        rows, marts = {name: site.rows(f"curated.{name}") for name in types}, read_marts(site)

        not_upgraded = shutil.copytree(tmp_path, tmp_path_factory.mktemp("other") / "machine")
        refused = new("run", "--once")
        assert refused.returncode == 2 and "`curator upgrade`" in refused.stderr
        listed = new("upgrade")
        assert listed.returncode == 0 and all(
            f"kept      {name}: " in listed.stdout for name in own
        )
        files = {k: v for k, v in read_files(tmp_path).items() if not k.endswith(".new")}
        assert files == read_files(packaged_project()) | own
        assert "`curator upgrade`" in old("run", "--once").stderr

        assert new("run", "--once", "--force").returncode == 0
        assert len(types) == 26 and {name: site.rows(f"curated.{name}") for name in types} == rows
        rebuilt = read_marts(site)
        assert rebuilt["fct_oee_loss"] and rebuilt["fct_oee_restatement"] == []
        for name, old_rows in marts.items():
            columns = list(old_rows[0] if old_rows else ())
            assert pick(rebuilt[name], columns) == pick(old_rows, columns), name

        site.insert("labor", row_id=2)
        site.update("item_prod", f"row_id = {stays}", qty_prod=8)
        after = answers(new)
        assert fields(before) - fields(after) == set()
        assert after["verify"]["ok"] and after["status"]["ok"]
        (unmerged,) = (f for f in after["doctor"]["findings"] if f["subject"] == "upgrade")
        assert unmerged["level"] == "warning" and "events/item_prod.sql" in unmerged["message"]
        curated = "select scrap, is_deleted from curated.item_prod order by row_id"
        assert site.sql(curated) == [(8, False), (2, False), (4, True)]
        assert site.sql("select row_id from curated.labor order by 1") == [(1,), (2,)]
        made = site.sql("select * from curated_marts.made order by 1")
        assert made == [(stays, 0, 8), (purged, 0, 2)]

        assert departures(site) == {purged: "purged", deleted: "deleted"}
        assert versions(site, columns="scrap") == [(1,)]

        # The other machine, or this one after going back.
        site.update("item_prod", f"row_id = {stays}", qty_prod=9)
        refused = old("run", "--once", cwd=not_upgraded)
        assert refused.returncode == 2 and "format 3" in refused.stderr
        assert site.sql(curated) == [(8, False), (2, False), (4, True)]


@pytest.mark.on("postgres")
def test_an_older_runner_that_is_running_writes_nothing_once_the_format_is_raised(
    site, first_release, tmp_path
):
    write_profile(tmp_path, site.backend.output)
    site.insert("item_prod", row_id=1, qty_prod=1)
    command = [sys.executable, "-m", "mes_curator", "run", "-s", "item_prod", "--interval", "0.2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [*command, "--json"], cwd=tmp_path, env=os.environ | first_release, **pipes
    ) as standby:
        try:
            assert json.loads(standby.stdout.readline())["types"][0]["upserted"] == 1
            assert site.session
            _, log = standby.communicate(timeout=60)
        finally:
            standby.kill()

    assert standby.returncode and "format 3" in log
    site.update("item_prod", "row_id = 1", qty_prod=2)
    site.curate("item_prod")
    assert versions(site) == [(1,)]


def test_an_edited_file_of_macros_that_has_moved_stops_the_runner_until_it_is_dealt_with(
    first_release, tmp_path
):
    assert curator("init", ".", cwd=tmp_path, env=first_release).returncode == 0
    write_profile(tmp_path, {"type": "duckdb", "path": "plant.duckdb", "schema": "curated"})
    replace(
        tmp_path, "macros/marts/inputs.sql", "qty_prod double,", "qty_prod double, pallet text,"
    )

    listed = curator("upgrade", cwd=tmp_path).stdout
    refused = curator("status", cwd=tmp_path)

    assert "macros/api/live.sql" in listed.splitlines()[-3]
    assert listed.endswith("do as is said above for macros/marts/inputs.sql.\n")
    assert refused.returncode == 2 and "`curator upgrade`" in refused.stderr
    assert "pallet" in (tmp_path / "macros/marts/inputs.sql").read_text()
    (tmp_path / "macros/marts/inputs.sql").unlink()
    assert curator("status", cwd=tmp_path).returncode == 0
