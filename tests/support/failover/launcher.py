"""Starts `curator` processes by forking a parent that has imported dbt and parsed the project.

That saves six CPU seconds a start. The parent never connects, and a child runs the real command,
with its own profile and options: only dbt's parser is replaced, by the manifest that it gave.
"""

import gc
import json
import os
import signal
import subprocess
import sys
import traceback
from contextlib import closing
from importlib import import_module
from pathlib import Path

from mes_curator.core.project.location import ProjectOptions, packaged_project


class Launcher:
    def __init__(self, profiles_dir, project_dir=None, modules=()):
        """The parent also imports `modules`."""
        arguments = [project_dir or packaged_project(), profiles_dir, *modules]
        self._parent = subprocess.Popen(
            # A killed child leaves dbt's semaphores, and Python warns as it removes them.
            [sys.executable, "-P", "-W", "ignore:resource_tracker", __file__, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            # Ctrl-C is for the tests. The parent ends its children when its input closes.
            start_new_session=True,
        )

    def start(self, arguments, folder, parse=False, environment=None):
        """The process id. The child writes `stdout`, `stderr` and `temp` in `folder`."""
        arguments, environment = [str(each) for each in arguments], environment or {}
        return self._ask(
            arguments=arguments, folder=str(folder), parse=parse, environment=environment
        )

    def exit_code(self, pid):
        """None while it runs. Once this has given a code, the id is no longer the child's."""
        return self._ask(pid=pid)

    def close(self):
        self._parent.communicate()

    def _ask(self, **request):
        print(json.dumps(request), file=self._parent.stdin, flush=True)
        return json.loads(self._parent.stdout.readline())


class ColdLauncher:
    """Starts each process afresh, as a service manager does."""

    def __init__(self):
        self._children = {}

    def start(self, arguments, folder, parse=True, environment=None):
        command = [Path(sys.executable).with_name("curator"), *map(str, arguments)]
        environment = os.environ | {"TMPDIR": str(folder / "temp")} | (environment or {})
        with (folder / "stdout").open("ab") as output, (folder / "stderr").open("ab") as log:
            child = subprocess.Popen(
                command, cwd=folder, env=environment, stdout=output, stderr=log
            )
        self._children[child.pid] = child
        return child.pid

    def exit_code(self, pid):
        return self._children[pid].poll()


def _parse(project_dir, profiles_dir):
    import dbt.task.build
    import dbt.task.run_operation  # noqa: F401
    import sqlalchemy.dialects.postgresql.psycopg2  # noqa: F401
    from dbt_common.clients.jinja import template_cache

    import mes_curator.cli
    import mes_curator.core.service.cycle
    import mes_curator.core.service.loop  # noqa: F401
    from mes_curator.core.dbt.client import Dbt

    with closing(Dbt(ProjectOptions(project_dir, profiles_dir))) as parsed:
        for macro in parsed.manifest.macros.values():
            if macro.package_name == "mes_curator":
                template_cache.get_node_template(macro)
        return parsed.manifest


def _run_child(manifest, arguments, folder, parse, environment):
    import tempfile

    from dbt.parser.manifest import ManifestLoader

    from mes_curator.cli import main

    os.chdir(folder)
    os.environ.update(environment)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for number, name in ((1, "stdout"), (2, "stderr")):
        os.dup2(os.open(name, os.O_WRONLY | os.O_APPEND | os.O_CREAT), number)
    tempfile.tempdir = str(Path(folder, "temp"))
    if not parse:
        ManifestLoader.load = lambda _: manifest
    try:
        main(arguments, prog_name="curator")
    except SystemExit as stop:
        os._exit(stop.code)
    except BaseException:
        traceback.print_exc()
    os._exit(70)


def _serve(project_dir, profiles_dir):
    manifest, children = _parse(project_dir, profiles_dir), set()
    # A collection in a child would otherwise copy every page of the parent.
    gc.freeze()
    try:
        for request in map(json.loads, sys.stdin):
            if "pid" in request:
                pid, status = os.waitpid(request["pid"], os.WNOHANG)
                children.discard(pid)
                answer = os.waitstatus_to_exitcode(status) if pid else None
            elif answer := os.fork():
                children.add(answer)
            else:
                _run_child(manifest, **request)
            print(json.dumps(answer), flush=True)
    finally:
        for pid in children:
            os.kill(pid, signal.SIGKILL)


if __name__ == "__main__":
    for module in sys.argv[3:]:
        import_module(module)
    _serve(*map(Path, sys.argv[1:3]))
