"""Runs the drain in a process for each official SDK, over the stand-in native library."""

import json
import os
import subprocess
import sys
import uuid
from urllib.parse import quote

import pytest

from mes_curator.core.service.results import DrainResult
from mes_curator.redo.connection import parse_connection
from support.senzing import native as stand_in
from support.senzing.tables import Queue

SERVER = "mssql" if os.environ.get("CURATOR_TEST_SQLSERVER") else "postgresql"


class DrainProcess:
    """Calls the commands of drain_process.py. Tests share the process, unless one kills it."""

    def __init__(self, environment, log):
        self.log = log
        with log.open("w") as stderr:
            self.process = subprocess.Popen(
                [sys.executable, stand_in.HERE / "drain_process.py"],
                env=os.environ | environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                text=True,
            )

    def begin(self, name, **arguments):
        print(json.dumps([name, arguments]), file=self.process.stdin, flush=True)

    def finish(self):
        line = self.process.stdout.readline()
        assert line, self.log.read_text()
        answer = json.loads(line)
        return DrainResult(**answer) if isinstance(answer, dict) else answer

    def __getattr__(self, name):
        def call(**arguments):
            self.begin(name, **arguments)
            return self.finish()

        return call

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    if missing := stand_in.what_is_missing():
        pytest.skip(missing)
    return stand_in.build_library(tmp_path_factory.mktemp("native"))


@pytest.fixture(scope="session")
def processes():
    running = {}
    yield running
    for process in running.values():
        process.kill()


@pytest.fixture(params=stand_in.SDK_FOLDERS)
def sdk(request):
    return request.param


@pytest.fixture
def native(tmp_path):
    return stand_in.Native(tmp_path / "native")


@pytest.fixture
def queue(tmp_path):
    return Queue.in_sqlite(tmp_path / "G2C.db")


@pytest.fixture
def start(sdk, library, processes, native, tmp_path, tmp_path_factory):
    """Open a Redo on a configuration. A second call is a restart, with the same state."""
    opened = []

    def close():
        if opened and (process := opened.pop()).process.poll() is None:
            native.set("resume")
            process.close()

    def start(configuration, *, state_url=None, environment=None, **settings):
        close()
        environment = stand_in.sdk_environment(sdk, library) | (environment or {})
        name = json.dumps(environment)
        if name not in processes or processes[name].process.poll() is not None:
            processes[name] = DrainProcess(environment, tmp_path_factory.mktemp("log") / "stderr")
        opened.append(processes[name])
        processes[name].open(
            configuration=configuration,
            folder=str(native.folder),
            state_url=state_url or f"duckdb:///{tmp_path / 'state.duckdb'}",
            settings=settings,
        )
        return processes[name]

    yield start
    close()


@pytest.fixture(params=["sqlite", SERVER])
def make_queue(request, tmp_path):
    """Make a queue of a given layout, once in each database."""
    if request.param == "sqlite":
        return lambda layout: Queue.in_sqlite(tmp_path / "G2C.db", layout)
    schema = f"senzing_{uuid.uuid4().hex[:8]}"
    if request.param == "postgresql":
        output = request.getfixturevalue("postgres_server").output()
        place = f"{output['host']}:{output['port']}:{output['dbname']}/?schema={schema}"
    else:
        output = request.getfixturevalue("sqlserver_backend").output
        encrypt = "yes" if output.get("encrypt", True) else "no"
        trust = "yes" if output.get("trust_cert") else "no"
        place = f"{output['server']}:{output.get('port', 1433)}:{output['database']}"
        place += f"?schema={schema}&Encrypt={encrypt}&TrustServerCertificate={trust}"
    login = ":".join(quote(str(output[name]), safe="") for name in ("user", "password"))
    connection = f"{request.param}://{login}@{place}"
    return lambda layout: Queue(parse_connection(connection).url, connection, layout, schema)
