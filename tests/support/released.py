"""An earlier release, taken from git, built and installed as a wheel."""

import io
import subprocess
import tarfile
import zipfile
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
