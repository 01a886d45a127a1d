"""Why SQL Server refused a sign-in, through the real adapter and a stand-in for each driver."""

import re
import time
import uuid
from contextlib import closing

import pytest
from dbt.adapters.factory import load_plugin

from mes_curator.base import messages
from mes_curator.base.errors import SetupError
from mes_curator.base.messages import is_outage
from mes_curator.base.watchdog import Watchdog
from mes_curator.core.service.cycle import Curator
from mes_curator.core.service.run_options import RunOptions
from mes_curator.core.store.database import open_engine
from support import scriptdom
from support.recording import PROFILE
from support.refusing import LOGIN_FAILED, database_state
from support.site import Site

both_drivers = pytest.mark.parametrize("driver", ["mssql-python", "pyodbc"])
RECOVERING = database_state(state="RECOVERING")
MISSING = database_state(None, None, None)
MES_ERRORS = [
    "Database 'MES' is being recovered. Waiting until recovery is finished.",
    "The target database, 'MES', is participating in an availability group and is currently not "
    "accessible for queries.",
]


@pytest.fixture
def server(refusing_server):
    refusing_server.reset()
    return refusing_server


@pytest.fixture
def plant(server, refusing_backend):
    server.curated.clear()
    server.reset()
    with closing(Site(refusing_backend)) as site:
        yield site


def credentials_of(driver, **fields):
    """With a password of its own, since a refused one is remembered."""
    kind = load_plugin("sqlserver")
    profile = PROFILE | {"backend": driver, "password": uuid.uuid4().hex} | fields
    given = {name: value for name, value in profile.items() if value is not None}
    return kind.from_dict(kind.translate_aliases(given))


def refusal(credentials):
    with pytest.raises(SetupError) as refused:
        open_engine(credentials)
    return str(refused.value)


@both_drivers
@pytest.mark.parametrize(
    ("state", "words", "is_waited_for"),
    [
        (RECOVERING, "its state is RECOVERING", True),
        (database_state(state="RESTORING"), "its state is RESTORING", True),
        (database_state(state="OFFLINE"), "its state is OFFLINE", True),
        (database_state(state=None, user_access=None), "it is offline, or", True),
        (database_state(user_access="RESTRICTED_USER"), "set to RESTRICTED_USER", True),
        (database_state(is_opening=1), "still opening", True),
        (database_state(is_replica=1), "its availability group", True),
        (MISSING, "has no database mes_curated. Correct the profile's database", False),
        (database_state(), "create user [curator] for login [curator]", False),
    ],
)
def test_master_tells_why_a_database_does_not_open(server, driver, state, words, is_waited_for):
    server.closed_as = state

    message = refusal(credentials_of(driver))

    assert words in message and "password" not in message
    assert is_outage(message) == is_waited_for
    assert server.sign_ins == ["mes_curated", "master"]


def test_the_query_and_the_suggested_statements_are_t_sql_in_a_servers_own_letter_case(server):
    server.closed_as = database_state()
    message = refusal(credentials_of("mssql-python", database="it's [odd]"))

    query = server.batches[-1]
    statements = re.findall(r"use \[.*?;(?= If|$)", message)
    assert len(statements) == 2
    assert [error for sql in [query, *statements] for error in scriptdom.syntax_errors(sql)] == []
    assert set(re.findall(r"\b(?:sys|db)\.(\w+)", query, re.IGNORECASE)) == {
        *("databases", "name", "state_desc", "user_access_desc"),
        *("collation_name", "is_auto_close_on", "replica_id"),
    }


@both_drivers
@pytest.mark.parametrize("words", [LOGIN_FAILED, "Fehler bei der Anmeldung für den Benutzer."])
def test_a_wrong_password_is_sent_twice_and_then_not_for_an_hour(
    server, driver, words, monkeypatch
):
    server.refusal, credentials = words, credentials_of(driver)

    said = {refusal(credentials) for _ in range(3)}

    assert server.sign_ins == ["mes_curated", "master"]
    (message,) = said
    assert "Correct the user and password" in message and not is_outage(message)

    refusal(credentials_of(driver))
    assert len(server.sign_ins) == 4, "Another password is tried at once."

    an_hour_on = time.monotonic() + 3600
    monkeypatch.setattr(time, "monotonic", lambda: an_hour_on)
    refusal(credentials)
    assert len(server.sign_ins) == 6


@both_drivers
@pytest.mark.parametrize(
    "words",
    [
        "Login failed. The login is from an untrusted domain.",
        "SSPI Provider: No Kerberos credentials available",
    ],
)
def test_windows_sign_in_waits_for_a_domain_controller_or_a_ticket(server, driver, words):
    server.refusal = words
    windows = {"windows_login": True, "user": None, "password": None, "retries": 0}

    message = refusal(credentials_of(driver, **windows))

    assert "kinit" in message and is_outage(message)


@both_drivers
def test_a_server_that_is_starting_gets_the_profiles_retries_and_no_pause(
    server, driver, monkeypatch
):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    server.refusal = f"{LOGIN_FAILED} Reason: Server is in script upgrade mode."
    credentials = credentials_of(driver, retries=1)

    assert all(is_outage(refusal(credentials)) for _ in range(2))
    assert server.sign_ins == ["mes_curated"] * 4


def test_a_database_that_opens_while_master_is_asked_is_used(server, monkeypatch):
    server.closed_as, run = database_state(has_access=1), server.run

    def run_and_open(sql):
        answer = run(sql)
        if "has_dbaccess" in sql:
            server.closed_as = None
        return answer

    monkeypatch.setattr(server, "run", run_and_open)
    open_engine(credentials_of("mssql-python")).dispose()

    assert server.sign_ins == ["mes_curated", "master", "mes_curated"]


def test_a_refusal_that_master_cannot_explain_is_not_tried_for_ever(server):
    server.closed_as = database_state(has_access=1)

    assert "Correct the user and password" in refusal(credentials_of("mssql-python"))
    assert server.sign_ins == ["mes_curated", "master", "mes_curated"]


def test_a_service_waits_for_a_recovery_and_then_works(plant, server, monkeypatch):
    server.closed_as = RECOVERING

    def rest(watchdog, until):
        watchdog.is_stopping, server.closed_as = server.closed_as is None, None

    monkeypatch.setattr(Watchdog, "rest", rest)
    run = plant.command("run", "--select", "uom")

    assert run.exit_code == 0, run.stderr
    assert re.search("Cannot start yet.*RECOVERING.*Active: curated uom", run.stderr, re.DOTALL)


def test_a_service_with_a_misnamed_database_exits_2_and_says_so(plant, server):
    server.closed_as = MISSING

    run = plant.command("run")

    assert run.exit_code == 2
    assert "the server has no database mes_curated" in run.stderr


def cycle(curator):
    result = curator.cycle()
    return result.error or result.types[0].error


@pytest.fixture
def curator(plant):
    return Curator(plant.session, RunOptions(select=("uom",), force=True))


def test_in_mid_service_dbts_connection_and_the_runners_both_name_a_recovery(
    plant, server, curator
):
    server.closed_as = RECOVERING
    assert "its state is RECOVERING" in cycle(curator)
    plant.session.engine.dispose()
    assert "its state is RECOVERING" in cycle(curator)

    server.closed_as = None
    assert cycle(curator) is None


def test_in_mid_service_a_changed_password_is_sent_twice(plant, server, curator, monkeypatch):
    # The other tests sign in with the same password, so the pause has to be over for them.
    long_ago = time.monotonic() - 7200
    monkeypatch.setattr(time, "monotonic", lambda: long_ago)
    server.reset()
    server.refusal = LOGIN_FAILED

    errors = [cycle(curator), cycle(curator)]
    plant.session.engine.dispose()
    errors.append(cycle(curator))

    assert [each for each in errors if "Correct the user and password" not in each] == []
    assert server.sign_ins == ["mes_curated", "master"]


@pytest.mark.parametrize("words", MES_ERRORS)
def test_a_service_waits_for_a_mes_that_is_not_ready(server, curator, words):
    server.mes_error = words

    error = cycle(curator)

    assert words.rstrip(".") in error and is_outage(error)
    assert messages.is_refused_connection(error), "Otherwise the type backs off."
