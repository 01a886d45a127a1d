"""An earlier release, taken from git, built and installed as a wheel."""

import io
import json
import os
import subprocess
import sys
import tarfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]
FIRST_RELEASE, FORMAT_2 = "8f70871", "bf55613"
NO_HISTORY = "This checkout lacks the history that has an earlier release"


def check_out(commit, folder):
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"{NO_HISTORY}, so no upgrade from {commit} was tested.")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        for member in files:
            if member.isfile():
                (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                (folder / member.name).write_bytes(files.extractfile(member).read())
    return folder


def install(commit, folder):
    """The environment in which Python imports that release."""
    source = check_out(commit, folder / "source")
    (wheel,) = WheelBuilder(str(source)).build(directory=str(folder), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(folder / "installed")
    return {"PYTHONPATH": str(folder / "installed"), "XDG_CACHE_HOME": str(folder / "cache")}


@contextmanager
def commands(environment, cwd):
    """Yields a function that runs a command of that release, which has to succeed."""
    own = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    script = [sys.executable, "-P", Path(__file__).with_name("command_process.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(script, cwd=cwd, env=own | environment, **pipes) as process:

        def run(line):
            print(json.dumps(line.split()), file=process.stdin, flush=True)
            exit_code, output = json.loads(process.stdout.readline())
            assert exit_code == 0, output

        try:
            yield run
        finally:
            process.kill()
