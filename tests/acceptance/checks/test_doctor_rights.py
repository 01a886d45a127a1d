"""`curator doctor` fails for each right whose lack fails a build, and passes with all of them."""

import re
from contextlib import closing

import pytest

from support.backend import Backend
from support.doctor import doctor, only_enable, problems, said
from support.site import Site

pytestmark = pytest.mark.on("postgres")

LOGIN = "curator_test_builder"
LOCK = "function pg_advisory_xact_lock_shared(bigint)"


@pytest.fixture(scope="module")
def builder_backend(postgres_backend, tmp_path_factory):
    with postgres_backend.engine.connect() as admin:
        admin.exec_driver_sql(f"create role {LOGIN} login password 'builds-only'")
        output = postgres_backend.output | {"user": LOGIN, "password": "builds-only"}
        with closing(Backend(output, tmp_path_factory.mktemp("builder"))) as backend:
            yield backend
        admin.exec_driver_sql(f"drop owned by {LOGIN} cascade; drop role {LOGIN}")


@pytest.fixture
def builder(site, builder_backend):
    """The same database through a login with few rights. `site` is its DBA."""
    site.sql(f"grant usage on schema dbo to {LOGIN}")
    site.sql(f"grant select on all tables in schema dbo to {LOGIN}")
    site.insert("uom", uom_id=1)
    with closing(Site(builder_backend)) as builder:
        yield builder


@pytest.fixture
def owner(site, builder):
    """That login, once it owns its schemas and has curated a type."""
    for schema in ("curated", "curated_marts"):
        site.sql(f"create schema {schema} authorization {LOGIN}")
    only_enable(builder, "uom")
    builder.curate("uom")
    return builder


def test_a_login_that_can_only_read_some_of_mes(site, builder):
    site.sql(f"revoke select on mes.uom from {LOGIN}")

    findings = doctor(builder)

    assert said(findings, "problem rights", "This login cannot create tables in curated")
    assert said(findings, "problem uom", "This login may not read")
    assert not said(findings, "problem wo", "")


def test_the_owner_of_both_schemas_passes_and_the_trials_leave_nothing(site, owner):
    objects = (
        "select oid from pg_class union all select oid from pg_namespace where nspname !~ '^pg_'"
    )
    before = sorted(site.sql(objects))

    assert problems(owner) == []
    assert sorted(site.sql(objects)) == before


def test_one_missing_right_is_the_one_problem(site, owner):
    for right, holder, words in [
        ("temporary on database postgres", "public", "grant it TEMPORARY"),
        ("usage on language plpgsql", "public", "USAGE on the language plpgsql"),
        (f"execute on {LOCK}", "public", "pg_advisory_xact_lock_shared"),
        ("usage on schema curated_marts", LOGIN, "cannot create tables in curated_marts"),
        ("update on curated.uom", LOGIN, "may not UPDATE curated.uom."),
        ("delete on curated.staging_run_log", LOGIN, "may not DELETE curated.staging_run_log."),
    ]:
        site.sql(f"revoke {right} from {holder}")
        try:
            (problem,) = problems(owner)
        finally:
            site.sql(f"grant {right} to {holder}")

        assert problem.startswith("rights: ") and words in problem


def test_a_table_that_another_login_restored(site, owner):
    site.sql("alter table curated.uom owner to current_user")
    site.sql(f"grant all on curated.uom to {LOGIN}")
    site.sql("alter table mes.uom add column factor int")
    site.update("uom", "uom_id = 1", factor=7)

    (problem,) = problems(owner)

    assert "may not ALTER curated.uom. Have a DBA make it their owner" in problem
    assert "must be owner" in owner.failure("uom")


def test_a_database_that_takes_no_writes(site, owner):
    site.sql(f"alter role {LOGIN} set default_transaction_read_only = on")
    try:
        findings = doctor(owner)
    finally:
        site.sql(f"alter role {LOGIN} reset all")

    assert said(findings, "problem rights", "in a read-only transaction")
    assert said(findings, "ok clock", "UTC")


@pytest.mark.parametrize("table", ["wo", "orders"], ids=["on the table", "behind a view"])
def test_row_security_that_hides_rows_is_named(site, owner, table):
    only_enable(owner, "wo")
    site.insert("wo", wo_id="W")
    if table != "wo":
        site.sql(f"alter table mes.wo rename to {table}")
        site.sql(f"create view mes.wo with (security_invoker) as select * from mes.{table}")
        site.sql(f"grant select on mes.wo to {LOGIN}")
    site.sql(f"alter table mes.{table} enable row level security")
    assert owner.sql("select * from mes.wo") == []

    run = owner.command("doctor")

    assert run.exit_code == 1
    assert re.search(r"problem +wo: .*[Rr]ow security", run.stdout)
    site.sql(f"alter role {LOGIN} bypassrls")
    try:
        assert problems(owner) == []
    finally:
        site.sql(f"alter role {LOGIN} nobypassrls")
