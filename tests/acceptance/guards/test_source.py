"""A copy has one source, until an operator accepts another."""

from contextlib import closing

import pytest

from support.backend import Backend
from support.site import Site, ago
from support.small_project import dbt_messages, replace, site_of, write_project

RUN = ("run", "--once", "--force", "--no-marts")


@pytest.fixture
def second_mes(site):
    """The schema `trial` has another row under key 1, with an old stamp."""
    site.sql("drop schema if exists trial cascade")
    site.sql("create schema trial")
    for table in ("item_prod", "uom", "staging_db_deleted_log"):
        site.sql(f"create table trial.{table} as select * from mes.{table} where 1 = 0")
    insert = "insert into trial.item_prod (row_id, qty_prod, last_edit_at) values (:key, 99, :at)"
    site.sql(insert, key=1, at=ago())
    site.sql(insert, key=3, at=ago(days=30))
    yield
    site.sql("drop schema trial cascade")


@pytest.fixture
def other(site, second_mes, copies, tmp_path_factory):
    """The same copy, under a project that reads `trial`."""
    if site.name not in copies:
        folder = write_project(tmp_path_factory.mktemp("trial"))
        variables = site.backend.vars | {"mes_schema": "trial"}
        copies[site.name] = Backend(site.backend.output, folder / "profile", folder, variables)
    with closing(Site(copies[site.name])) as other:
        yield other


def test_a_second_mes_is_refused_until_it_is_accepted(site, purged, other):
    run, verify = other.command(*RUN), other.command("verify", "--repair")
    plain = other.plain_dbt("run")
    for said in (run.output, verify.output, dbt_messages(plain)):
        assert "'dbo'" in said and "'trial'" in said and "--accept-source" in said
    assert (run.exit_code, verify.exit_code, plain.success) == (2, 2, False)
    assert other.command("verify", "-s", "item_prod").exit_code == 1
    assert site.rows("curated.item_prod") == purged and "uom" not in site.tables()

    assert other.command(*RUN, "--accept-source").exit_code == 0
    assert other.command(*RUN).exit_code == 0
    rows = site.sql("select row_id, qty_prod from curated.item_prod order by 1")
    assert rows == [(1, 99), (2, 6), (3, 99)]
    assert site.command(*RUN).exit_code == 2


@pytest.mark.on("postgres")
def test_a_service_that_runs_on_with_the_old_source_writes_nothing(site, other):
    site.curate("item_prod")
    assert other.plain_dbt("run-operation", "accept_source").success
    site.insert("item_prod", row_id=1)

    assert "'trial'" in site.failure("item_prod")
    assert site.rows("curated.item_prod") == []


@pytest.mark.on("duckdb", "postgres")
def test_a_copy_adopts_the_first_source_that_has_its_tables(site, project, purged, other):
    site.sql("drop table if exists curated.staging_curated_table")
    with site_of(site.backend, project, mes_schema="misspelt") as misspelt:
        assert misspelt.command(*RUN).exit_code == 1
        # This run builds another type, and has to adopt the source all the same.
        assert site.command(*RUN, "-s", "uom").exit_code == 0
        refused = misspelt.command(*RUN, "--accept-source")
        assert refused.exit_code == 2 and "not accepted" in refused.output
    assert other.command(*RUN).exit_code == 2
    assert site.rows("curated.item_prod") == purged


@pytest.mark.on("duckdb")
def test_a_type_cannot_read_another_table_into_its_own(site, project, purged):
    site.insert("item_cons", row_id=1, wo_id="other")
    replace(project, "models/events/item_prod.sql", "'item_prod'", "'item_cons'")
    with site_of(site.backend, project) as edited:
        run = edited.command(*RUN)

    assert run.exit_code == 2 and "dbo.item_prod" in run.output and "dbo.item_cons" in run.output
    assert site.rows("curated.item_prod") == purged


@pytest.mark.on("duckdb")
def test_another_key_cannot_write_over_a_purged_row(site, project, purged):
    site.insert("item_prod", row_id=3, wo_id="A")
    replace(project, "models/events/item_prod.yml", "row_id", "wo_id")
    replace(project, "models/events/item_prod.sql", "row_id", "wo_id")
    with site_of(site.backend, project) as edited:
        run = edited.command(*RUN)
        assert run.exit_code == 2 and "(row_id)" in run.output and "(wo_id)" in run.output
        assert site.rows("curated.item_prod") == purged

        site.curate("item_prod")
        run = edited.command(*RUN, "--accept-source")
        assert run.exit_code == 2 and "repeated" in run.output
