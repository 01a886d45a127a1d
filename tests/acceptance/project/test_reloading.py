"""A project that is edited under running services."""

import gc
import json
import logging
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from itertools import count

import duckdb
import pytest
from click.testing import CliRunner
from dbt.contracts.graph.manifest import Manifest

from mes_curator import cli
from mes_curator.base.errors import CuratorError
from mes_curator.base.watchdog import Watchdog
from mes_curator.core import following
from mes_curator.core.dbt.client import Dbt
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.service import trial
from mes_curator.core.service.run_options import RunOptions
from mes_curator.ops.checks.status import read_status
from mes_curator.redo.settings import RedoSettings
from mes_curator.start import run_curator
from support.backend import MES_SCHEMA, write_profile
from support.board import get, get_when
from support.doctor import only_enable
from support.process import curator
from support.site import ago
from support.small_project import configure, replace, write, write_project

TYPE, MART = "models/events/item_prod.sql", "models/marts/made.sql"
LATER = "models/marts/lots.sql"
COLUMNS = "{{ mes_columns() }}"


@pytest.fixture
def little_garbage(monkeypatch):
    """After each edit a service would search all that earlier tests have left in this process."""
    monkeypatch.setattr(gc, "unfreeze", lambda: None)


def plant(folder, output):
    write_profile(write_project(folder), output)
    write(folder, MART, "select sum(qty_prod) as qty from {{ ref('item_prod') }}")
    return folder


def run_story(site, folder, story, monkeypatch):
    """The service runs a cycle at each `yield` of the story, and each has to copy a new row."""
    monkeypatch.setattr(following, "STILL_SECONDS", 0)
    monkeypatch.setattr(following, "SECONDS_BETWEEN_LOOKS", 0)
    watchdog, keys = Watchdog(600), count(1)
    site.insert("item_prod", row_id=(key := next(keys)), qty_prod=1, lot_no="A")
    holders = set()

    def on_cycle(result):
        nonlocal key
        assert not result.has_failed, result.as_json()
        assert site.value("select count(*) from curated.item_prod") == key
        if "made" not in result.marts.waiting:
            assert site.value("select qty from curated_marts.made") == key
        holders.add(site.value("select holder_id from curated.staging_curator_status"))
        site.insert("item_prod", row_id=(key := next(keys)), qty_prod=1, lot_no="A")
        watchdog.is_stopping = next(story, "end") == "end"

    options = RunOptions(host="one", interval=0)
    run_curator(ProjectOptions(folder, folder), options, RedoSettings(), False, watchdog, on_cycle)
    assert len(holders) == 1 and read_status(site.session)["runners"] == []


def runner(site):
    (found,) = read_status(site.session)["runners"]
    return found


def refusal(site):
    reasons = read_status(site.session, strict=True)["reasons"]
    return " ".join(each["message"] for each in reasons if each["check"] == "project_refused")


@contextmanager
def undone(folder):
    kept = shutil.copytree(folder, folder.with_name("kept"))
    yield
    shutil.rmtree(folder, ignore_errors=True)
    kept.rename(folder)


def test_a_broken_edit_loses_no_cycle_and_a_good_one_is_taken_up(
    site, tmp_path, monkeypatch, caplog, little_garbage
):
    folder = plant(tmp_path / "plant", site.backend.output)
    lots = "select max(lot_no) as lot from {{ ref('item_prod') }}, {{ ref('made') }}"
    write(folder, LATER, lots)
    caplog.set_level(logging.INFO, "mes_curator")

    def story():
        first = runner(site)["project"]
        with undone(folder):
            write(folder, "dbt_project.yml", "name: [mes_cur")
            write(folder, "profiles.yml", "password: @hunter2")
            yield
            assert "not valid YAML" in refusal(site) and "hunter2" not in refusal(site)
            shutil.rmtree(folder)
            yield
            assert "no dbt_project.yml" in refusal(site)
        with undone(folder):
            replace(folder, TYPE, COLUMNS, COLUMNS + ", qty_prdo as twice")
            yield
            assert "item_prod.sql would fail" in refusal(site) and "qty_prdo" in refusal(site)
            assert read_status(site.session)["ok"]
        with undone(folder):
            # Only the rows show this fault, and `made` is built before it.
            replace(folder, MART, "sum(qty_prod)", "-sum(qty_prod)")
            replace(folder, LATER, "max(lot_no)", "max(cast(lot_no as int))")
            yield
            assert "lots failed" in refusal(site) and runner(site)["project"] == first
            (folder / MART).touch()
            yield
            assert "lots failed" in refusal(site) and caplog.text.count("went back") == 1
        yield
        assert not refusal(site) and runner(site)["project"] == first

        replace(folder, TYPE, COLUMNS, COLUMNS + ", qty_prod * 2 as twice")
        replace(folder, MART, " from", ", sum(twice) as twice from")
        yield
        assert not refusal(site) and runner(site)["project"] != first
        assert "backfills item_prod from" in caplog.text and "rebuilds lots, made" in caplog.text
        # `made` waits for the backfill, which takes one step in each of these cycles.
        for _ in range(3):
            yield
        assert site.sql("select twice / qty from curated_marts.made") == [(2,)]

    run_story(site, folder, story(), monkeypatch)


@pytest.mark.slow
def test_a_standby_goes_back_at_its_takeover_and_a_backfill_can_fail_an_edit(
    site, tmp_path, monkeypatch
):
    folder = plant(tmp_path / "plant", site.backend.output)
    monkeypatch.setattr(following, "STILL_SECONDS", 0)
    monkeypatch.setattr(following, "SECONDS_BETWEEN_LOOKS", 0)
    site.insert("item_prod", row_id=1, qty_prod=1, lot_no="A", last_edit_at=ago(days=9))
    site.insert("item_prod", row_id=2, qty_prod=1, lot_no="7")
    lease = "update curated.staging_curator_status set holder_id = 'x', mes_curator_service_host = "
    watchdog = Watchdog(600)

    def story():
        first = runner(site)["project"]
        site.sql(lease + "'two'")
        yield
        with undone(folder):
            configure(folder, TYPE, "post_hook='select no_such_column'")
            yield
            yield
            assert not refusal(site) and runner(site)["project"] != first
            site.sql(lease + "null")
            site.insert("item_prod", row_id=3, qty_prod=1, lot_no="8")
            yield
            assert "no_such_column" in refusal(site) and runner(site)["project"] == first
            assert site.value("select qty from curated_marts.made") == 3

        replace(folder, TYPE, COLUMNS, COLUMNS + ", cast(lot_no as int) as lot")
        yield
        yield
        assert "The backfill of item_prod failed" in refusal(site)

        # A mart that waits for its column's backfill has not failed.
        replace(folder, TYPE, "cast(lot_no as int) as lot", "qty_prod * 2 as twice")
        replace(folder, MART, " from", ", sum(twice) as twice from")
        for _ in range(4):
            yield
            assert not refusal(site)
        assert site.value("select twice from curated_marts.made") == 6

    steps = story()

    def on_cycle(result):
        assert not any(each.error for each in result.types + result.audits), result.as_json()
        watchdog.is_stopping = next(steps, "end") == "end"

    options = RunOptions(host="one", interval=0)
    run_curator(ProjectOptions(folder, folder), options, RedoSettings(), False, watchdog, on_cycle)


@pytest.mark.slow
def test_each_kind_of_refusal_and_no_growth(site, tmp_path, monkeypatch):
    folder = plant(tmp_path / "plant", site.backend.output)
    moved = site.backend.output | {"schema": "other"}
    monkeypatch.setattr(following, "RETRY_SECONDS_IN_OUTAGE", 0)

    def manifests():
        gc.unfreeze()
        gc.collect()
        return sum(type(each) is Manifest for each in gc.get_objects())

    def down(*_):
        raise CuratorError("connection refused")

    def story():
        for edit, cause in [
            (lambda: configure(folder, TYPE, "materialized='table'"), "would lose the rows"),
            (lambda: replace(folder, TYPE, COLUMNS, "{{ mes_colums() }}"), "mes_colums"),
            (lambda: replace(folder, MART, "qty_prod", "qty_prdo"), "made.sql would fail"),
            (lambda: write_profile(folder, moved), "another server, database or schema"),
            (lambda: write(folder, "dbt_project.yml", "name: [mes"), "not valid YAML"),
        ]:
            with undone(folder):
                edit()
                yield
                assert cause in refusal(site)
                if cause == "not valid YAML":
                    flags = ["--project-dir", str(folder), "--profiles-dir", str(folder)]
                    run = CliRunner().invoke(cli.main, ["status", "--strict", "--json", *flags])
                    reason = json.loads(run.stdout)["reasons"][0]
                    assert run.exit_code == 1 and reason["check"] == "project_refused"

        first = runner(site)["project"]
        with monkeypatch.context() as outage:
            outage.setattr(trial, "try_models", down)
            replace(folder, MART, " from", ", 1 as a from")
            yield
            assert "connection refused" in refusal(site)
        yield
        assert not refusal(site) and runner(site)["project"] != first

        before = manifests()
        write_profile(folder, site.backend.output | {"threads": 3})
        replace(folder, MART, "1 as a", "2 as a")
        yield
        assert site.value("select a from curated_marts.made") == 2 and manifests() <= before

    run_story(site, folder, story(), monkeypatch)


def test_files_that_keep_changing_are_left_until_they_are_still(
    tmp_path, monkeypatch, little_garbage
):
    """Another folder and other line ends make no other project, but other vars do."""
    output = {"type": "duckdb", "path": ":memory:"}
    folder, other = plant(tmp_path / "a", output), plant(tmp_path / "b", output)
    for path in [*other.rglob("*.sql"), *other.rglob("*.yml")]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    write(other, "models/.made.sql.swp", "An editor's")
    options, taken, now = ProjectOptions(folder, folder), [], [0.0]
    with (
        closing(Dbt(options, is_held=True)) as dbt,
        closing(Dbt(ProjectOptions(other, other))) as same,
    ):
        assert dbt.project_id() == same.project_id()
        same._options.vars["lookback_minutes"] = 9
        assert dbt.project_id() != same.project_id()

        monkeypatch.setattr(following, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
        with closing(following.Follower(options, dbt, Watchdog(600))) as follower:
            for second in range(0, 20, 2):
                now[0] = second
                if second < 10:
                    write(folder, MART, f"select '{'x' * second}' as a")
                follower.rest(0)
                follower.follow(lambda *_: taken.append(now[0]))
    assert taken == [12]


def test_runners_that_differ_for_long_fail_the_status_until_one_has_gone(site):
    only_enable(site, "uom")
    assert site.command("run", "--once", "--no-marts", "--host", "one").exit_code == 0
    site.sql("update curated.staging_runner set since_utc = :then", then=ago(hours=1))
    site.sql(
        "insert into curated.staging_runner values ('two', 'x', 'abc', :now, :now, 60, null)",
        now=ago(),
    )

    def checks(**times):
        for name, time_ in times.items():
            site.sql(f"update curated.staging_runner set {name} = :t where host = 'two'", t=time_)
        return [each["check"] for each in read_status(site.session)["reasons"]]

    assert checks() == [] and "Runner two has project abc" in site.command("status").stdout
    assert checks(since_utc=ago(hours=1)) == ["projects_differ"]
    assert checks(seen_at_utc=ago(minutes=12)) == []


@pytest.mark.slow
def test_three_services_share_a_duckdb_file_and_follow_its_project(tmp_path):
    folder = tmp_path / "plant"
    assert CliRunner().invoke(cli.main, ["init", str(folder)]).exit_code == 0
    write_profile(folder, {"type": "duckdb", "path": "plant.duckdb", "schema": "curated"})
    settings = (folder / "dbt_project.yml").read_text()
    write(folder, "dbt_project.yml", settings + "vars: {plant_id: leeds}")
    with duckdb.connect(folder / "plant.duckdb") as database:
        database.execute(
            "create schema dbo;" + MES_SCHEMA.replace("create table ", "create table dbo.")
        )

    def start(stack, name, *options):
        log = stack.enter_context((tmp_path / f"{name}.log").open("w"))
        own = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
        command = [sys.executable, "-m", "mes_curator", name, *options]
        process = subprocess.Popen(command, cwd=folder, env=own, stdout=log, stderr=log)
        stack.enter_context(process)
        stack.callback(process.terminate)

    def logged(name, words):
        deadline = time.monotonic() + 90
        while words not in (text := (tmp_path / f"{name}.log").read_text()):
            assert time.monotonic() < deadline, text
            time.sleep(0.2)
        return text

    with ExitStack() as stack:
        start(stack, "run", "--interval", "3", "--lease-timeout", "5", "--json")
        logged("run", '"active"')
        start(stack, "publish", "--to", str(tmp_path / "lake"), "--follow", "--interval", "5")
        start(stack, "serve", "--port", "0")
        url = logged("serve", "Ctrl-C").split("The board is at ")[1].split()[0].rstrip("/")
        logged("publish", "leeds")

        write(folder, "dbt_project.yml", "name: [mes")
        for name in ("run", "publish", "serve"):
            logged(name, "Refused the edited project")
        status = curator("status", "--strict", cwd=folder)
        assert status.returncode == 1 and "not valid YAML" in status.stdout, status.stderr
        get_when(f"{url}/healthz", lambda answer: "project_refused" in answer.text)

        write(
            folder, "dbt_project.yml", settings + "vars: {plant_id: leeds, small_stop_seconds: 9}"
        )
        for name in ("run", "publish", "serve"):
            assert logged(name, "Took up the edited project").count("error: ") == 1
        get_when(f"{url}/metrics", lambda answer: "project_refused" not in answer.text)
        assert (
            "runner_project{" in get(f"{url}/metrics").text and (tmp_path / "lake/leeds").is_dir()
        )
