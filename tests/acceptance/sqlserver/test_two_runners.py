"""Failover between real processes on a SQL Server. tests/acceptance/failover needs PostgreSQL."""

import json
import signal
from contextlib import closing

import pytest

from support.failover.fleet import Runner, wait_for
from support.failover.launcher import ColdLauncher
from support.history import versions
from support.small_project import write_project

pytestmark = pytest.mark.on("sqlserver")
HOLDER = "select mes_curator_service_host from curated.staging_curator_status"
WAITING = "select 1 from sys.sysprocesses where blocked <> 0 and dbid = db_id()"


@pytest.fixture
def start(site, tmp_path):
    project, launcher, runners = write_project(tmp_path / "project"), ColdLauncher(), []
    with closing(site.backend.with_project(project, tmp_path / "profile")) as own:
        options = ["--project-dir", project, "--profiles-dir", own.profiles_dir]
    options += ["--vars", json.dumps(own.vars), "--interval", 2, "--lease-timeout", 10, "--json"]

    def start(host):
        (tmp_path / host / "temp").mkdir(parents=True)
        arguments = ["run", "--host", host, *options]
        runners.append(Runner(launcher, host, arguments, tmp_path / host, parse=True))
        return runners[-1]

    yield start
    for runner in runners:
        print(f"{runner.host}:", runner.log)
        if runner.exit_code is None:
            runner.stop(signal.SIGKILL)


def test_one_of_two_runners_works_and_the_other_ends_its_killed_build(site, start):
    site.insert("item_prod", row_id=1, qty_prod=1)
    runners = [start("first"), start("second")]
    for runner in runners:
        runner.wait_for(lambda runner=runner: runner.cycles, "a cycle")
    holder, standby = sorted(runners, key=lambda runner: runner.cycles[0]["state"])
    assert (holder.cycles[0]["state"], standby.cycles[0]["state"]) == ("active", "holding")
    assert site.value(HOLDER) == holder.host and site.live("item_prod") == [1]

    # The build has saved the old version when it comes to this row, and waits.
    with site.transaction() as blocker:
        site.sql("update curated.item_prod set qty_prod = qty_prod", blocker)
        site.update("item_prod", "row_id = 1", qty_prod=2)
        holder.wait_for(lambda: site.sql(WAITING), "a build that waits", every=0.5)
        holder.stop(signal.SIGKILL)
    site.insert("item_prod", row_id=2, qty_prod=3)
    standby.reaches("active")

    wait_for(lambda: site.live("item_prod") == [1, 2], "the new row", every=0.5)
    assert site.sql("select qty_prod from curated.item_prod order by row_id") == [(2,), (3,)]
    assert versions(site) == [(1,)]
    assert not [name for name in site.tables() if "__" in name]
    assert standby.stop() == 0 and site.value(HOLDER) is None
