"""`plant` is a site whose SQL Server is a stand-in that records each batch."""

from contextlib import closing

import mssql_python
import pytest

from support import refusing, scriptdom
from support.backend import Backend
from support.recording import PROFILE, RecordingServer
from support.site import Site, ago
from support.spelling import faults


@pytest.fixture(scope="module")
def server():
    # Skips, when the parser is not installed, before the project is parsed.
    scriptdom.syntax_errors("select 1")
    server = RecordingServer()
    server.mes["item_prod"] |= {"mod_id": "rowversion", "notes": "ntext", "it's ?": "money"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mssql_python, "connect", server.connect)
        yield server


@pytest.fixture(scope="module")
def recorded_backend(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    with closing(Backend(PROFILE, folder, vars={"mes_database": "MES"})) as backend:
        nodes = backend.dbt.manifest.nodes.values()
        server.documented_columns = {node.name: node.columns for node in nodes}
        yield backend


@pytest.fixture
def plant(server, recorded_backend):
    server.curated.clear()
    server.answers.clear()
    server.unset.clear()
    server.status = {}
    server.mark = ago(minutes=1)
    server.batches.clear()
    with closing(Site(recorded_backend)) as site:
        yield site


@pytest.fixture
def check(server):
    """Checks what was sent since the last check, which has to hold each of `expected`."""

    def check(*expected):
        batches, server.batches = server.batches, []
        assert faults(batches) == []
        sent = " ".join(" ".join(batches).split())
        assert [text for text in expected if text not in sent] == []

    return check


@pytest.fixture(scope="module")
def refusing_server():
    scriptdom.syntax_errors("select 1")
    server = refusing.RefusingServer()
    with pytest.MonkeyPatch.context() as patch:
        server.stand_in(patch)
        yield server


@pytest.fixture(scope="module")
def refusing_backend(refusing_server, tmp_path_factory):
    refusing_server.reset()
    profile = refusing.PROFILE | {"password": "never-sent"}
    folder = tmp_path_factory.mktemp("refusing")
    with closing(Backend(profile, folder, vars={"mes_database": "MES"})) as backend:
        yield backend
