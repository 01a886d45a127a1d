"""`curator publish` as a command, while the lake is there and while it is not."""

import json
import subprocess
import sys

import pytest

from mes_curator.apps.publish import service
from support.lake import Published
from support.postgres import free_port
from support.s3 import BUCKET, SECRET, login_variables
from support.site import ago

pytestmark = pytest.mark.on("postgres")


@pytest.fixture
def loaded(site):
    site.insert("item_prod", row_id=1)
    site.curate("item_prod")
    return site


def test_an_outage_is_tried_again_until_the_wait_is_over(loaded, monkeypatch):
    for name, value in login_variables(free_port()).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(service, "SECONDS_BETWEEN_TRIES", 0.05)

    result = Published(loaded, f"s3://{BUCKET}").command("--wait", "0.3", "--json")

    assert result.exit_code == 1 and result.stderr.count("does not answer") >= 2
    assert "does not answer" in json.loads(result.stdout)["error"]
    assert SECRET not in result.output


def test_a_lake_that_refuses_is_not_waited_for(loaded, tmp_path):
    (tmp_path / "a file").touch()

    result = Published(loaded, tmp_path / "a file" / "lake").command()

    assert result.exit_code == 1 and result.stderr.count("lake failed") == 1


def test_the_state_is_not_upgraded_under_a_runner_of_an_older_release(loaded, lake):
    loaded.sql("drop table curated.staging_lake_copy")
    loaded.sql("delete from curated.staging_curator_format where format_version > 1")
    held = "update curated.staging_curator_status set mes_curator_service_host = 'old', "
    loaded.sql(held + "service_last_ran_utc = :then", then=ago(minutes=1))

    result = lake.command()

    assert result.exit_code == 2 and "The runner on old" in result.stderr
    assert "staging_lake_copy" not in loaded.tables()
    loaded.sql(held + "service_last_ran_utc = :then", then=ago(minutes=6))
    assert lake.command().exit_code == 0


@pytest.mark.parametrize(
    "options", ["--verify --repair", "--follow --take-over", "--allow-pending"]
)
def test_options_that_do_not_go_together(lake, options):
    result = lake.command(*options.split())

    assert result.exit_code == 2 and options.split()[0] in result.stderr


def test_without_the_extra_only_the_lakes_commands_are_missed(tmp_path):
    without = """
import sys
sys.modules.update(deltalake=None, pyarrow=None)
import mes_curator.start, mes_curator.commands.status
from click.testing import CliRunner
from mes_curator.cli import main
for command in sys.argv[1:]:
    result = CliRunner().invoke(main, command)
    print(result.exit_code, *result.stderr.split())
"""
    commands = ["publish --to lake", "fleet --from lake", "demo --plants 3"]

    printed = subprocess.check_output(
        [sys.executable, "-c", without, *commands], cwd=tmp_path, text=True
    )

    for line, command in zip(printed.splitlines(), commands, strict=True):
        assert line.startswith("2 ") and "needs the extra `lake`" in line, command
        assert "[lake]" in line
    assert not list(tmp_path.iterdir())
