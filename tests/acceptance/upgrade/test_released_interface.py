"""Each command and flag of release 0.1.0 is still there."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from mes_curator.core.project.record import FIRST_RECORD, digest, read_files
from support import interface


@pytest.fixture(scope="module")
def released(first_release):
    command = [sys.executable, "-P", interface.__file__]
    return json.loads(subprocess.check_output(command, env=os.environ | first_release))


def test_every_command_has_its_flags_with_their_defaults(released):
    now = interface.flags()

    assert len(released) == 10
    for command, flags in released.items():
        assert {flag: now[command].get(flag) for flag in flags} == flags


def test_the_record_of_the_first_release_is_true(first_release):
    files = read_files(Path(first_release["PYTHONPATH"], "mes_curator", "dbt_project"))

    recorded = json.loads(FIRST_RECORD.read_text("utf-8"))["files"]

    assert recorded == {name: digest(content) for name, content in files.items()}
