"""A bad set-up is one message with its cause and fix, and no secret is in any message."""

import json
import socket

import pytest

from mes_curator.base.errors import CuratorError
from mes_curator.redo.connection import parse_connection
from mes_curator.redo.queue import RedoQueue
from support.libraries import need_mssql_python
from support.senzing.tables import Queue

one_sdk = pytest.mark.parametrize("sdk", ["senzing3"])
LICENCE = "AQAAADgCAAAAAAAAU2VuemluZyBQdWJsaWMgVGVzdC/+IExpY2Vuc2U="


def only_problem(redo):
    outcome = redo.drain()
    assert (outcome.processed, outcome.failed, outcome.stopped) == (0, 0, True)
    assert redo.check() == [outcome.error]
    assert "\n" not in outcome.error
    return outcome.error


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:  # Bound, but not listening: it refuses every connection.
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def test_a_good_set_up_has_no_problem_and_checking_changes_nothing(start, queue, native):
    queue.add(["one", "two"])
    redo = start("\ufeff " + queue.configuration() + "\r\n")
    assert redo.backlog() == 2
    assert native.read("calls") == []
    assert redo.check() == []
    assert (queue.messages(), native.received) == (["one", "two"], [])


@one_sdk
def test_senzing_is_not_imported_when_redo_is_off(start, tmp_path):
    redo = start(" \r\n", environment={"A_PROCESS_OF_ITS_OWN": "1"})
    arguments = {"folder": "", "state_url": "sqlite://", "settings": {}}
    assert redo.open(configuration=" \r\n", **arguments) is False
    assert not [name for name in redo.imported() if name.startswith(("senzing", "dbt"))]


def test_a_missing_native_library(start, queue):
    queue.add(["one"])
    redo = start(queue.configuration(), environment={"LD_LIBRARY_PATH": ""})
    problem = only_problem(redo)
    assert ".so: cannot open shared object file" in problem and "LD_LIBRARY_PATH" in problem
    assert redo.drain().remaining == 1


@one_sdk
def test_a_plain_install_has_no_sdk_that_can_reach_an_engine(start, queue):
    problem = only_problem(start(queue.configuration(), environment={"PYTHONPATH": ""}))
    assert "SDK is not installed" in problem and "mes-curator[senzing4]" in problem


def test_an_engine_that_does_not_start_is_tried_again_by_the_next_drain(start, queue, native):
    queue.add(["one"])
    native.set("init_error", "7220E|No engine configuration registered")
    redo = start(queue.configuration())
    assert "did not start (7220E|No engine configuration registered)" in only_problem(redo)
    native.unset("init_error")
    assert redo.drain().processed == 1


@one_sdk
def test_an_encrypted_repository_is_refused(start, queue, native):
    queue.add(["ciphertext"])
    encryption = {"ENCRYPTION_PLUGIN_NAME": "g2EncryptDataAES256CBC", "ENCRYPTION_KEY": "68402346"}
    problem = only_problem(start(queue.configuration(DATA_ENCRYPTION=encryption)))
    assert "is encrypted" in problem and "Senzing's own redoer" in problem
    assert (queue.messages(), native.read("calls")) == (["ciphertext"], [])


@one_sdk
def test_malformed_json_is_located_but_not_quoted(start):
    redo = start('{"SQL": {"CONNECTION": "postgresql://g2:hunter2pw@db:5432:G2"')
    problem = only_problem(redo)
    assert "not valid JSON" in problem and "line 1, column 62" in problem
    assert "hunter2pw" not in problem
    assert redo.backlog() == problem


@one_sdk
def test_a_missing_sqlite_file_is_not_created_and_is_found_later(start, tmp_path):
    path = tmp_path / "later.db"
    redo = start(json.dumps({"SQL": {"CONNECTION": f"sqlite3://na:na@{path}"}}))
    assert f"at {path} cannot be used (unable to open database file)" in only_problem(redo)
    assert not path.exists()
    path.touch()
    assert "no such table: SYS_EVAL_QUEUE" in only_problem(redo)
    Queue.in_sqlite(path).add(["one"])
    assert redo.drain().processed == 1


@one_sdk
def test_a_table_of_another_shape(start, queue):
    queue.execute("alter table SYS_EVAL_QUEUE drop column MSG")
    assert "has no column MSG" in only_problem(start(queue.configuration()))


@one_sdk
def test_an_unreachable_server(start, closed_port):
    connection = f"postgresql://g2:hunter2pw@127.0.0.1:{closed_port}:G2"
    redo = start(json.dumps({"SQL": {"CONNECTION": connection}}))
    problem = only_problem(redo)
    assert f"postgresql://127.0.0.1:{closed_port}:G2" in problem and "refused" in problem
    assert "hunter2pw" not in problem
    assert redo.drain().remaining is None


@one_sdk
@pytest.mark.parametrize(
    ("scheme", "option", "cause"),
    [
        ("postgresql", "port=abc", "non-integer port"),
        ("postgresql", "colour=red", 'invalid connection option "colour"'),
        ("mssql", "Encrypt=perhaps", "Invalid value specified"),
    ],
)
def test_an_option_that_the_driver_refuses(start, closed_port, scheme, option, cause):
    if scheme == "mssql":
        need_mssql_python()
    connection = f"{scheme}://g2:hunter2pw@127.0.0.1:{closed_port}:G2?{option}"
    problem = only_problem(start(json.dumps({"SQL": {"CONNECTION": connection}})))
    assert cause in problem and "hunter2pw" not in problem


def test_senzings_own_options_for_sql_server_get_past_the_driver(closed_port, monkeypatch, caplog):
    need_mssql_python()
    monkeypatch.setattr("mes_curator.redo.queue.TIMEOUT_SECONDS", 1)
    options = "TrustServerCertificate=True&Encrypt=False&AutoTranslate=No"
    queue = RedoQueue(parse_connection(f"mssql://g2:pw@127.0.0.1:{closed_port}:G2/?{options}"))
    with pytest.raises(CuratorError, match="TCP Provider"):
        queue.count(seconds=1)
    assert "mssql-python lacks: autotranslate." in caplog.text


@one_sdk
def test_a_broken_record_of_failures_stops_the_drain_before_any_message(start, queue, native):
    queue.add(["one"])
    redo = start(queue.configuration())
    redo.execute(sql="drop table staging_redo_failure")
    assert "staging_redo_failure, cannot be used" in redo.drain().error
    assert (queue.messages(), native.received) == (["one"], [])


def test_an_engine_that_echoes_its_configuration_leaks_no_secret(start, queue, native):
    other = "postgresql://g2:hunter%402pw@db:5432:G2"
    configuration = queue.configuration(
        PIPELINE={"LICENSESTRINGBASE64": LICENCE}, C1={"DB_1": other}
    )
    echo = f"{configuration}, {other}, password=hunter@2pw, {LICENCE}, {LICENCE[:30]}"
    queue.add(["one"])
    redo = start(configuration)
    said = []
    for name, code in [("init_error", 18), ("process_error", 1000), ("process_error", 1006)]:
        native.set(name, f"{code:04}E|{echo}")
        said.append(redo.drain().error)
        native.unset(name)
    said.append(redo.failures()[0]["error_text"])
    assert all("***, postgresql://g2:***@db:5432:G2, password=***, ***, ***" in s for s in said)
    everything = " ".join(said) + redo.log.read_text()
    assert "hunter" not in everything and LICENCE[:12] not in everything
