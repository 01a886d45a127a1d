"""`plant` is a site whose SQL Server is a stand-in that records each batch."""

from contextlib import closing
from copy import deepcopy

import mssql_python
import pytest

from mes_curator.core.store.session import connect
from support import scriptdom
from support.backend import Backend
from support.recording import PROFILE, RecordingServer
from support.refusing import RefusingServer
from support.site import Site, ago
from support.spelling import assert_sound


class Plant(Site):
    """Uses the session of its module until it restarts, since a start costs as much as a build."""

    def __init__(self, backend, started):
        super().__init__(backend)
        self._started = started

    @property
    def session(self):
        return self._started if self._started and not self.only_marts else super().session

    def close(self):
        self._started = None
        super().close()


@pytest.fixture(scope="session")
def parsed_backend(tmp_path_factory):
    """One parse serves each stand-in for the server."""
    # Skips, when the parser is not installed, before the project is parsed.
    scriptdom.syntax_errors("select 1")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mssql_python, "connect", RecordingServer().connect)
        backend = Backend(PROFILE, tmp_path_factory.mktemp("tsql"), vars={"mes_database": "MES"})
    with closing(backend):
        yield backend


@pytest.fixture(scope="module")
def server(parsed_backend):
    server = RecordingServer()
    server.mes["item_prod"] |= {"mod_id": "rowversion", "notes": "ntext", "it's ?": "money"}
    nodes = parsed_backend.dbt.manifest.nodes.values()
    server.documented_columns = {node.name: node.columns for node in nodes}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mssql_python, "connect", server.connect)
        yield server


@pytest.fixture(scope="module")
def recorded_backend(server, parsed_backend):
    parsed_backend.engine.dispose()
    parsed_backend.dbt.vars = dict(parsed_backend.vars)
    return parsed_backend


@pytest.fixture(scope="module")
def started(server, recorded_backend):
    """A session, and the state tables that it made."""
    with connect(recorded_backend.dbt) as session:
        yield session, deepcopy(server.curated)


@pytest.fixture
def plant(server, recorded_backend, started):
    session, state_tables = started
    server.curated = deepcopy(state_tables)
    server.answers.clear()
    server.unset.clear()
    server.status = {}
    server.mark = ago(minutes=1)
    server.batches.clear()
    with closing(Plant(recorded_backend, session)) as site:
        yield site


@pytest.fixture
def check(server):
    """Checks what was sent since the last check, which has to hold each of `expected`."""

    def check(*expected):
        batches, server.batches = server.batches, []
        assert_sound(batches, *expected)

    return check


@pytest.fixture
def only_item_prod(plant, server):
    """Doctor passes over the other types, which saves most of its time."""
    enabled = [(name, int(name == "item_prod")) for name in server.mes]
    server.answers.append((r"as is_enabled from \S+staging_type_config", enabled))


@pytest.fixture(scope="module")
def refusing_server():
    scriptdom.syntax_errors("select 1")
    server = RefusingServer()
    with pytest.MonkeyPatch.context() as patch:
        server.stand_in(patch)
        yield server


@pytest.fixture(scope="module")
def refusing_backend(refusing_server, parsed_backend):
    refusing_server.reset()
    parsed_backend.engine.dispose()
    return parsed_backend


@pytest.fixture(autouse=True)
def no_audits(monkeypatch):
    """The stand-in stores no progress, so a step would be one more usual build."""
    monkeypatch.setattr("mes_curator.core.service.turn.Turn.audit", lambda _: [])
