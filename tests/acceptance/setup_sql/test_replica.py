"""MES is a logical replica of a second server."""

import time
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from psycopg2.extensions import make_dsn

from support.backend import MES_SCHEMA
from support.dba import READER, Postgres
from support.doctor import doctor, only_enable, problems, said
from support.postgres import PostgresServer

pytestmark = pytest.mark.on("postgres")

LOG = "curator_log.staging_db_deleted_log"
ROWS = "select row_id from dbo.item_prod order by 1"


def wait_for(run, query, rows):
    deadline = time.monotonic() + 60
    while run(query) != rows:
        assert time.monotonic() < deadline, f"Replication did not bring {rows}."
        time.sleep(0.05)


@pytest.fixture(scope="module")
def primary_server(postgres_server):
    with PostgresServer(wal_level="logical") as server:
        yield Postgres(SimpleNamespace(output=server.output()))


@pytest.fixture
def primary(site, dba, primary_server):
    """Runs SQL on the publisher, which has three rows."""
    only_enable(site, "item_prod")
    dba.run("alter system set wal_retrieve_retry_interval = '100ms'")
    dba.run("select pg_reload_conf()")
    with primary_server.session() as run:
        run(f"create schema dbo; {MES_SCHEMA.replace('create table ', 'create table dbo.')}")
        run(
            "insert into dbo.item_prod (row_id, last_edit_at) "
            "select n, now() at time zone 'UTC' from generate_series(1, 3) as n"
        )
        yield run
        run("drop schema if exists dbo, curator_log cascade")


@pytest.fixture
def subscribed(dba, primary, primary_server):
    @contextmanager
    def subscribed(tables):
        fields = ("host", "port", "dbname", "user", "password")
        address = make_dsn(**{name: primary_server.output[name] for name in fields})
        primary(f"create publication plant for table {tables}")
        dba.run(f"create subscription plant connection $${address}$$ publication plant")
        try:
            wait_for(dba.run, "select distinct srsubstate from pg_subscription_rel", [("r",)])
            yield
        finally:
            dba.run("drop subscription plant")
            primary("drop publication plant")

    return subscribed


def test_a_replicated_delete_is_curated(site, dba, primary, subscribed):
    dba.set_up()
    with subscribed("dbo.item_prod"):
        site.curate("item_prod")
        primary("delete from dbo.item_prod where row_id = 1")
        wait_for(dba.run, ROWS, [(2,), (3,)])

        assert site.curate("item_prod") == (0, 1)
        assert site.live("item_prod") == [2, 3]
        findings = doctor(site)

    assert not said(findings, "problem", "")
    assert said(findings, "warning item_prod", "the purge will be held")


def test_doctor_names_a_trigger_that_would_not_fire_and_the_script_mends_it(
    site, dba, primary, subscribed
):
    dba.set_up()
    # As the first release made it, and as a restore with --disable-triggers leaves it.
    dba.run("alter table dbo.item_prod enable trigger user")
    findings = doctor(site)
    with subscribed("dbo.item_prod"):
        (problem,) = problems(site)
        assert "does not fire for deletes that replication applies" in problem

        dba.set_up()
        primary("delete from dbo.item_prod where row_id = 1")
        wait_for(dba.run, ROWS, [(2,), (3,)])

        assert dba.run(f"select key_value from {LOG}") == [("1",)]
        assert problems(site) == []
    assert not said(findings, "problem", "")
    assert said(findings, "warning item_prod", "should MES become a replica")


def test_a_replicated_log_keeps_the_publishers_context(site, dba, primary, subscribed):
    primary(f"create role {READER}")
    primary(dba.script())
    dba.set_up()
    with subscribed(f"dbo.item_prod, {LOG}"):
        site.curate("item_prod")
        primary("delete from dbo.item_prod where row_id = 1")
        primary(f"{dba.server.as_purge}; delete from dbo.item_prod where row_id = 2")
        wait_for(dba.run, ROWS, [(3,)])
        site.curate("item_prod")

        assert site.live("item_prod") == [2, 3]
        assert dba.run(f"select count(*) from {LOG}") == [(2,)]
        (problem,) = problems(site)
        assert "whose triggers cannot be checked from here" in problem
