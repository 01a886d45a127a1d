"""The image builds the wheel, and that fails if a file which goes into it was not copied."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_image_copies_all_that_the_wheel_takes():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    lines = (ROOT / "deploy" / "Dockerfile").read_text("utf-8").splitlines()

    copied = {name for line in lines if line.startswith("COPY ") for name in line.split()[1:-1]}

    assert {path.split("/")[0] for path in (*wheel["packages"], *wheel["force-include"])} <= copied
