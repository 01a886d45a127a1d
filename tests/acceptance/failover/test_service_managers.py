"""The command lines, signals and timeouts in deploy/, held to a real runner.

Shawl cannot run here, so the tests do what its source does: start the command in a process group,
read its output as UTF-8, and send Ctrl-C, which is SIGINT, to the whole group.
"""

import configparser
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from mes_curator.base import watchdog
from mes_curator.base.errors import CuratorError, SetupError
from support.failover.fleet import NOW, Fleet, wait_for

pytestmark = pytest.mark.slow

DEPLOY = Path(__file__).parents[3] / "deploy"
LONGEST_STOP_SECONDS = watchdog.STOP_GRACE_SECONDS + watchdog.CLEAN_UP_SECONDS
HOST = "Werk-Süd"


def service_command(folder):
    """Shawl's arguments, and the command that it runs, as the script registers them."""
    script = (DEPLOY / "install-service.ps1").read_text(encoding="ascii")
    line = re.search(r"\$commandLine = @'\n(.*?)\n'@", script, re.DOTALL)[1]
    words = shlex.split(line.replace("\\", "/").format(folder, "run", "mes-curator", "logs"))
    return words[: words.index("--")], words[words.index("--") + 1 :]


def value(arguments, option):
    return arguments[arguments.index(option) + 1]


class ShawlLauncher:
    def __init__(self, folder):
        self._shawl, self._command = service_command(folder)
        self._children = {}
        python = Path(self._command[0])
        python.parent.mkdir(parents=True)
        # Like a venv's python.exe: it outlives Ctrl-C, waits for its child, and passes on the code.
        python.write_text(f'#!/bin/sh\ntrap : INT\n{shlex.quote(sys.executable)} "$@"\nexit $?\n')
        python.chmod(0o755)
        self._plant = Path(value(self._shawl, "--cwd"))
        self._plant.mkdir()
        (self._plant / "click.py").write_text("raise SystemExit('Imported from the plant folder.')")

    def start(self, arguments, folder, *_):
        (self._plant / "profiles.yml").write_bytes((folder / "profiles.yml").read_bytes())
        options = ["--json", "--host", HOST, "--select", "item_prod", "--interval", "0.3"]
        # As on Windows, the system's encoding is not UTF-8.
        environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
        with (folder / "stdout").open("ab") as output, (folder / "stderr").open("ab") as log:
            child = subprocess.Popen(
                [*self._command, *options],
                cwd=self._plant,
                env=environment,
                stdout=output,
                stderr=log,
                start_new_session=True,
            )
        self._children[child.pid] = child
        return child.pid

    def exit_code(self, pid):
        return self._children[pid].poll()

    def close(self):
        for pid, child in self._children.items():
            if child.poll() is None:
                os.killpg(pid, signal.SIGKILL)


@pytest.fixture
def windows(fleet_server, tmp_path):
    launcher = ShawlLauncher(tmp_path / "MES Curator")
    with closing(Fleet(fleet_server, launcher, tmp_path)) as fleet, closing(launcher):
        yield fleet


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("is_building", [False, True], ids=["at rest", "in a build that hangs"])
def test_a_stop_of_the_windows_service_frees_the_lease_and_leaves_no_process(windows, is_building):
    service = windows.start("service")
    service.reaches("active")
    assert windows.holder() == HOST
    processes = psutil.Process(service.pid).children(recursive=True)

    with windows.gate("before the mark"):
        if is_building:
            windows.sql(f"insert into dbo.item_prod (row_id, last_edit_at) values (1, {NOW})")
            windows.stalled(service)
        os.killpg(service.pid, signal.SIGINT)
        assert service.wait() == 0

    assert windows.holder() is None
    assert processes and wait_for(lambda: all(map(has_ended, processes)), "the last process")
    assert f"Took the lease as {HOST}." in service.log


def test_shawl_outwaits_a_stop_and_restarts_after_all_but_a_wrong_configuration():
    shawl, _ = service_command("C:/mes-curator")
    not_restarted = set(map(int, value(shawl, "--restart-if-not").split(",")))

    assert int(value(shawl, "--stop-timeout")) / 1000 >= 2 * LONGEST_STOP_SECONDS
    assert "--kill-process-tree" in shawl
    assert SetupError.exit_code in not_restarted and CuratorError.exit_code not in not_restarted


@pytest.mark.parametrize("name", sorted(path.name for path in DEPLOY.glob("*.service")))
def test_systemd_outwaits_a_stop_and_restarts_after_all_but_a_wrong_configuration(name):
    unit = configparser.ConfigParser(interpolation=None, strict=False)
    unit.read(DEPLOY / name, encoding="utf-8")
    service = unit["Service"]

    assert service.getint("TimeoutStopSec") >= 2 * LONGEST_STOP_SECONDS
    assert service["Restart"] == "always"
    assert service.getint("RestartPreventExitStatus") == SetupError.exit_code
