"""`curator serve` as a process of its own."""

import re
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from mes_curator.core.store.session import connect
from support.backend import write_profile
from support.board import get, get_when, serving
from support.plant import RUN, Plant, build, just_now, use_only
from support.postgres import PASSWORD

pytestmark = pytest.mark.on("postgres")
MANUAL = Path(__file__).parents[3] / "docs/how-to/board.md"


@pytest.fixture
def board_login(site):
    """As the manual makes it."""
    (grants,) = re.findall(r"```sql\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    site.sql(grants.replace("...", PASSWORD).replace("mes_curator", site.backend.output["user"]))
    yield "mes_board"
    site.sql("drop owned by mes_board; drop role mes_board")


def test_it_only_reads_listens_on_loopback_and_outlives_outages(
    site, board_login, postgres_server, tmp_path
):
    use_only(site, "ent", "util_reas", "shift_history", "util_history")
    plant = Plant(site)
    plant.line(1)
    plant.shift(1, just_now(hours=1))
    plant.event(1, just_now(hours=1), RUN)
    build(site)
    write_profile(tmp_path, site.backend.output | {"user": board_login})
    quickly = (
        "from mes_curator.apps.serve import health, server; from mes_curator.cli import main; "
    )
    quickly += "health.EVERY_SECONDS = server.BOARD_EVERY_SECONDS = 0.5; main()"
    command = [sys.executable, "-c", quickly, "serve", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}

    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        try:
            with postgres_server.stopped():
                url = re.search(r"http://\S+/", process.stdout.readline())[0]
                assert get(f"{url}healthz").status == 503
                assert "cannot read the database" in get(url).text
            get_when(f"{url}healthz", lambda answer: answer.status == 200)
            get_when(url, lambda answer: "Running" in answer.text)

            with postgres_server.stopped("immediate"):
                down = get_when(f"{url}healthz", lambda answer: "Cannot connect" in answer.text)
                board = get_when(url, lambda answer: "the last data that it read" in answer.text)
                assert (down.status, get(f"{url}trace?lot=1").status) == (503, 503)
                assert "Running" in board.text and "status_known 0" in get(f"{url}metrics").text
            get_when(f"{url}healthz", lambda answer: answer.status == 200)
            sockets = psutil.Process(process.pid).net_connections()
        finally:
            process.terminate()
        log = process.stderr.read()

    assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"]
    assert process.returncode == 0 and "Traceback" not in log
    assert PASSWORD not in log + down.text + board.text


def test_it_creates_nothing_in_a_database_that_no_runner_has_met(site):
    with connect(site.dbt, create_state=False) as session, serving(session) as url:
        assert (
            "A runner creates them" in get_when(f"{url}healthz", lambda x: "runner" in x.text).text
        )
        assert get(f"{url}trace?lot=1").status == 503

    assert site.tables() == set()


def test_wrong_options_are_refused_at_once(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        for arguments, message in {
            ("serve", "--port", port): f"Cannot listen on port {port}",
            ("serve", "--host", " "): "give an address",
            ("serve", "--allow-host", "https://board.example"): "give a name alone",
        }.items():
            result = site.command(*arguments)
            assert result.exit_code == 2 and message in result.output
