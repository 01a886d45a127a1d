"""`curator serve` in the test's own process, and requests to it."""

import shutil
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from mes_curator.apps.pages.server import listen
from mes_curator.apps.serve import health, server
from mes_curator.apps.serve.source import Source


@contextmanager
def serving(session, every=0.3, port=0, allowed_hosts=()):
    """Gives its address. It reads the database every so many seconds."""
    source = Source(lambda: session)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(server, "BOARD_EVERY_SECONDS", every)
        patch.setattr(health, "EVERY_SECONDS", every)
        with (
            listen("127.0.0.1", port, allowed_hosts) as listener,
            server.serving(listener, source, stale_after=300),
        ):
            yield listener.url


def get(url, method="GET", **headers):
    try:
        response = build_opener(ProxyHandler({})).open(Request(url, None, headers, method=method))
    except HTTPError as error:
        response = error
    with response:
        return SimpleNamespace(
            status=response.status, text=response.read().decode(), headers=response.headers
        )


def get_when(url, is_awaited):
    """The first answer of which `is_awaited` is true."""
    deadline = time.monotonic() + 60
    while not is_awaited(answer := get(url)):
        assert time.monotonic() < deadline, answer.text
        time.sleep(0.1)
    return answer


def words(locator):
    return " ".join(locator.inner_text().split())


def rows(page, table):
    return [" ".join(row.split()) for row in page.locator(f"{table} tr").all_inner_texts()]


def promtool():
    """On the PATH, or where `make .tools/promtool` puts it."""
    found = shutil.which("promtool") or shutil.which(
        "promtool", path=Path(__file__).parents[2] / ".tools"
    )
    return found or pytest.skip("promtool is not installed, so the metrics were not checked by it.")
