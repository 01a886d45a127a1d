"""What CI relies on in conftest.py: no skip goes unseen, and no test runs twice."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
FILES = {
    "test_plain.py": "def test_plain(): pass\ndef test_late(): pytest.importorskip('x')",
    "test_early.py": "pytest.importorskip('x')\ndef test_early(): pass",
}


@pytest.fixture
def run(tmp_path):
    """Runs a suite of three tests, two of which need the module x, and returns what each did."""
    (tmp_path / "unit").mkdir()
    shutil.copy(TESTS / "conftest.py", tmp_path)
    for name, text in FILES.items():
        (tmp_path / "unit" / name).write_text(f"import pytest\n{text}")
    own = {name: value for name, value in os.environ.items() if "CURATOR_TEST" not in name}
    own["PYTHONPATH"] = os.pathsep.join([str(TESTS), *sys.path])

    def run(**variables):
        command = [sys.executable, "-m", "pytest", "-rA", "--continue-on-collection-errors"]
        done = subprocess.run(
            command, cwd=tmp_path, env=own | variables, capture_output=True, text=True
        )
        outcomes = re.findall(r"^(PASSED|FAILED|ERROR) unit\S*(test_\w+)", done.stdout, re.M)
        return done.returncode, {name: outcome for outcome, name in outcomes}

    return run


def test_a_forbidden_skip_fails_at_collection_too(run):
    outcomes = {"test_plain": "PASSED", "test_late": "FAILED", "test_early": "ERROR"}

    assert run(CURATOR_TEST_NO_SKIP="1") == (1, outcomes)


def test_a_second_run_takes_what_did_not_pass_in_the_first(run, tmp_path):
    passed = str(tmp_path / "passed")
    assert run(CURATOR_TEST_PASSED=passed) == (0, {"test_plain": "PASSED"})
    (tmp_path / "x.py").touch()

    assert run(CURATOR_TEST_PASSED=passed) == (0, {"test_late": "PASSED", "test_early": "PASSED"})
