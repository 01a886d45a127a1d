"""Nothing but the strategy `curate` writes over a curated table."""

from pathlib import Path

import pytest

from mes_curator.base.errors import SetupError
from support.small_project import configure, dbt_messages, replace, site_of, write

MODEL, YAML = "models/events/item_prod.sql", "models/events/item_prod.yml"
SNAPSHOT = """
{% snapshot history %}
{{ config(alias='item_inv', unique_key='row_id', strategy='check', check_cols='all') }}
select * from {{ source('mes', 'item_prod') }}
{% endsnapshot %}
"""
STORED_FAILURES = "{{ config(store_failures=true, schema=none) }} select 1 as row_id"
# Each builds over another table, so that one parse tries them all. {file: (that table, its text)}
RIVALS = {
    "models/mine.sql": ("item_prod", "{{ config(alias='item_prod') }} select 1 as row_id"),
    "models/item_prod_departures.sql": ("item_prod_departures", "select 1 as other"),
    "seeds/item_cons.csv": ("item_cons", "row_id\n7\n"),
    "snapshots/history.sql": ("item_inv", SNAPSHOT),
    "tests/job_event.sql": ("job_event", STORED_FAILURES),
}


def without_the_type(folder):
    (folder / MODEL).unlink()
    (folder / YAML).unlink()


def as_table(folder):
    configure(folder, MODEL, "materialized='table'")


def with_another_strategy(folder):
    configure(folder, MODEL, "incremental_strategy='append', full_refresh=true")


def moved_out_of_its_folder(folder):
    (folder / MODEL).rename(folder / "models" / "item_prod.sql")


def without_the_hook(folder):
    replace(folder, "dbt_project.yml", "{{ prepare_target() }}", "select 1")
    moved_out_of_its_folder(folder)


def without_the_flag(folder):
    replace(folder, "dbt_project.yml", "start_fails: true", "start_fails: false")
    moved_out_of_its_folder(folder)


def check_refused(site, folder, *names):
    """Under plain dbt and under the runner, before any model has run."""
    with site_of(site.backend, folder) as edited:
        call = edited.plain_dbt("build", "--full-refresh")
        assert not call.success
        with pytest.raises(SetupError) as refused:
            edited.cycle()
    for said in (dbt_messages(call), str(refused.value)):
        assert [name for name in names if name not in said.partition("Nothing was built")[2]] == []
    assert "uom" not in site.tables()


def test_a_type_cannot_become_a_table(site, project, purged):
    as_table(project)
    check_refused(site, project, "item_prod")
    assert site.rows("curated.item_prod") == purged


@pytest.mark.on("duckdb")
@pytest.mark.parametrize("edit", [with_another_strategy, without_the_flag])
def test_no_other_edit_builds_over_a_curated_table(site, project, purged, edit):
    edit(project)
    check_refused(site, project, "item_prod")
    assert site.rows("curated.item_prod") == purged


@pytest.mark.on("duckdb")
def test_no_other_kind_of_node_builds_over_a_table_whose_type_is_gone(site, project, purged):
    others = ("item_cons", "item_inv", "job_event")
    for table in others:
        site.insert(table, row_id=1)
    site.cycle(*others)
    site.close()
    before = {table: site.rows(f"curated.{table}") for table, _ in RIVALS.values()}
    without_the_type(project)
    for file, (_, text) in RIVALS.items():
        write(project, file, text)

    check_refused(site, project, *(f"({Path(file)}) would build over" for file in RIVALS), *before)

    assert {table: site.rows(f"curated.{table}") for table in before} == before
    assert site.sql("select row_id from curated.item_prod_departures") == []


@pytest.mark.on("duckdb")
def test_nothing_builds_over_the_history_of_a_type(site, project, purged):
    write(project, "models/item_prod_versions.sql", "select 1 as other")

    check_refused(site, project, "item_prod_versions")
    assert site.sql("select row_id from curated.item_prod_versions") == []


def test_a_project_that_has_lost_its_hook_is_refused_too(site, project, purged):
    without_the_hook(project)
    check_refused(site, project, "item_prod")
    assert site.rows("curated.item_prod") == purged


@pytest.mark.on("postgres")
def test_a_copy_that_has_no_records_yet_is_guarded(site, project, purged):
    site.sql("drop table if exists curated.staging_curated_table")
    moved_out_of_its_folder(project)
    check_refused(site, project, "item_prod")
    assert site.rows("curated.item_prod") == purged


@pytest.mark.on("duckdb")
def test_the_state_tables_cannot_be_rebuilt(site, project, purged):
    marks = site.rows("curated.staging_write_status")
    replace(project, "dbt_project.yml", "+materialized: state", "+materialized: table")
    check_refused(site, project, "state table")
    assert site.rows("curated.staging_write_status") == marks


@pytest.mark.on("postgres")
def test_a_project_under_another_target_schema_cannot_reach_the_copy(site, project):
    with site_of(site.backend, project, {"schema": "curated_marts"}) as first:
        first.insert("uom", uom_id=1)
        first.curate("uom")
    write(project, "models/marts/mine.sql", "{{ config(alias='uom') }} select 1 as other")

    check_refused(site, project, "curated_marts")
    assert site.sql("select uom_id from curated_marts.uom") == [(1,)]


@pytest.mark.on("postgres")
def test_dbt_clone_leaves_a_curated_table_alone(site, project, purged, tmp_path):
    with site_of(site.backend, project, {"schema": "curated_marts"}) as other:
        other.curate("item_prod")
        other.dbt.manifest.write(str(tmp_path / "manifest.json"))
    with site_of(site.backend, project) as own:
        call = own.plain_dbt("clone", "--full-refresh", "-s", "item_prod", "--state", str(tmp_path))

    assert "Nothing was built" in dbt_messages(call)
    assert site.rows("curated.item_prod") == purged


@pytest.mark.on("postgres")
def test_renaming_the_curated_table_frees_its_name(site, project, purged):
    site.sql("alter table curated.item_prod rename to item_prod_history")
    without_the_type(project)
    write(project, "models/item_prod.sql", "select * from curated.item_prod_history")

    with site_of(site.backend, project) as edited:
        for _ in range(2):
            assert edited.plain_dbt("run").success
    assert site.rows("curated.item_prod") == purged


@pytest.mark.on("duckdb")
def test_a_new_alias_names_the_table_that_has_the_purged_rows(site, project, purged):
    configure(project, MODEL, "alias='item_prod_v2'")

    with site_of(site.backend, project) as edited:
        message = edited.failure("item_prod")

    assert '"item_prod", and its alias' in message and "= null" not in message


@pytest.mark.on("duckdb")
def test_a_mart_that_does_not_narrow_its_rows_fails_at_its_first_build(site, project):
    config = "{{ config(materialized='mart', meta={'replace_by': ['uom_id']}) }}"
    write(project, "models/marts/mine.sql", config + " select uom_id from {{ ref('uom') }}")

    with site_of(site.backend, project) as edited:
        assert "is_stale()" in dbt_messages(edited.plain_dbt("run"))
