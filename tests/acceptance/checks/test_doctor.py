"""`curator doctor`. Rights, triggers and gaps in the delete log are tested in other files."""

from datetime import datetime

import pytest

from support.doctor import doctor, only_enable, problems, said
from support.site import ago


@pytest.mark.every_database
def test_a_sound_set_up_has_no_problem_and_doctor_writes_nothing(site):
    site.configure(delete_source="compare", purge_age_days=90)
    site.insert("item_prod", row_id=1, created_at_utc=ago(hours=1))

    findings = doctor(site)

    assert not said(findings, "problem", "") and said(findings, "ok clock", "UTC")
    assert site.tables() == set()


def test_each_broken_table_is_named_unless_its_type_is_disabled(site):
    site.curate("uom")
    site.sql("drop table curated.uom")
    site.sql("drop table mes.wo")
    site.sql("drop table mes.job_event")
    site.sql("drop table mes.shift")
    site.sql("create table mes.shift (other int, last_edit_at timestamp)")
    site.sql("alter table mes.job drop column last_edit_at")
    disable = "update curated.staging_type_config set is_enabled = :no"
    site.sql(f"{disable} where staging_type_id = 'job_event'", no=False)

    findings = doctor(site)

    assert said(findings, "problem wo", "is missing")
    assert said(findings, "problem job:", "change_columns")
    assert said(findings, "problem shift", "no key column shift_id")
    assert said(findings, "problem uom", "backup")
    assert not said(findings, "problem job_event", "")


def test_stamps_in_the_future_or_in_local_time(site):
    only_enable(site, "item_prod", "uom", "wo")
    site.insert("wo", wo_id="W", last_edit_at=datetime(2050, 1, 1))
    site.insert("uom", uom_id=1, last_edit_at=ago(hours=-2))
    site.insert("item_prod", row_id=1, created_at_utc=ago(), last_edit_at=ago(hours=7))

    findings = doctor(site)

    assert said(findings, "warning wo", "far in the future")
    assert said(findings, "problem uom", "2.0 hours. If MES stamps in local time")
    assert said(findings, "problem item_prod", "7.0 hours before their created_at_utc")

    site.sql("delete from mes.uom")
    site.sql("delete from mes.wo")
    site.configure(mes_time_zone="America/Phoenix")
    assert said(doctor(site), "ok clock", "America/Phoenix")


@pytest.mark.on("postgres", "sqlserver")
def test_missing_triggers_and_indexes(site):
    site.sql("create index edits on mes.wo (last_edit_at)")

    findings = doctor(site)

    assert said(findings, "problem item_inv", "no enabled delete trigger")
    assert said(findings, "warning indexes", "item_prod")
    assert not said(findings, "warning indexes", " wo,")


@pytest.mark.on("duckdb")
def test_a_misspelt_var_is_a_warning(site):
    site.configure(purge_contxt="x")

    found = site.command("doctor").stdout

    assert "vars: The curator has no var purge_contxt. Did you mean purge_context?" in found


@pytest.mark.on("duckdb", "postgres")
def test_no_odd_time_stops_a_check_or_hides_what_the_other_rows_show(site):
    only_enable(site, "item_prod", "uom", "wo")
    ancient = "0044-03-15 (BC)" if site.name == "duckdb" else "0044-03-15 BC"
    odd = ("infinity", "-infinity", "0001-01-01", "9999-12-31", ancient, "200000-01-01")
    for key, time in enumerate(odd, 10):
        site.insert("item_prod", row_id=key, last_edit_at=time)
        site.insert("item_prod", row_id=key + 10, created_at_utc=time, last_edit_at=ago(hours=7))
        site.insert("item_prod", row_id=key + 20)
    site.insert("item_prod", row_id=1, created_at_utc=ago(), last_edit_at=ago(hours=7))
    site.insert("item_prod", row_id=2, last_edit_at=ago(days=40))
    site.insert("uom", uom_id=1, last_edit_at="-infinity")
    site.insert("wo", wo_id="W", last_edit_at=ancient)
    site.curate("item_prod")
    for key, time in enumerate(odd, 10):
        site.delete("item_prod", key, "odd row")
        site.delete("item_prod", key + 20, "odd entry", at=time)
    site.delete("item_prod", 2, "odd row")

    findings = doctor(site)

    assert not said(findings, "problem", "could not be")
    assert said(findings, "problem item_prod", "7.0 hours before their created_at_utc")
    assert said(findings, "warning item_prod", "rows, 40 to 40 days old")
    assert said(findings, "ok item_prod", "rows, of unknown age")


@pytest.mark.on("duckdb", "postgres")
def test_a_check_that_fails_is_a_problem_and_the_others_go_on(site):
    only_enable(site, "uom", "wo")
    site.sql("alter table mes.uom rename to units")
    stamp = "cast(description as timestamp) as last_edit_at"
    site.sql(f"create view dbo.uom as select uom_id, {stamp} from dbo.units")
    site.insert("units", uom_id=1, description="no time")
    site.insert("wo", wo_id="W", last_edit_at=ago(hours=-2))

    unchecked, ahead = problems(site)

    assert unchecked.startswith("uom: Its stamps could not be checked. The error: ")
    assert ahead.startswith("wo: 1 row is stamped in the future")


def test_a_clock_with_no_stamp_to_show_does_not_pass(site):
    only_enable(site, "uom")

    findings = doctor(site)

    assert said(findings, "warning clock", "could not be checked")
    assert not said(findings, "ok clock", "")


def test_a_date_as_the_change_column_is_not_taken_for_a_local_time(site):
    only_enable(site, "job_event")
    site.sql("drop table mes.job_event")
    site.sql("create table mes.job_event (row_id int, created_at_utc timestamp, last_edit_at date)")
    today = ago().replace(hour=0, minute=0, second=0, microsecond=0)
    site.insert("job_event", row_id=1, created_at_utc=today.replace(hour=6), last_edit_at=today)

    assert said(doctor(site), "ok clock", "UTC")


@pytest.mark.on("postgres")
def test_a_mes_database_that_cannot_be_opened_is_one_problem(site):
    site.configure(mes_database="elsewhere")

    (problem,) = problems(site)

    assert "cannot open the database elsewhere, so no type was checked" in problem


def test_each_type_is_checked_in_the_zone_of_its_own_change_column(site):
    site.configure(
        mes_time_zone="America/Phoenix", change_columns={"item_transfer": "transfer_time_utc"}
    )
    only_enable(site, "item_transfer", "uom")
    site.insert("item_transfer", trans_id=1, transfer_time_utc=ago())
    site.insert("uom", uom_id=1, last_edit_at=ago(hours=7))
    assert said(doctor(site), "ok clock", "UTC and America/Phoenix")

    site.insert("uom", uom_id=2, last_edit_at=ago())

    assert said(doctor(site), "problem uom", "in the future, by up to 7.0 hours")


@pytest.mark.on("duckdb", "postgres")
def test_another_mes_is_a_problem(site):
    only_enable(site, "uom")
    site.curate("uom")
    site.sql("create schema trial; create table trial.uom as select * from mes.uom")
    site.configure(mes_schema="trial")
    try:
        found = problems(site)
    finally:
        site.sql("drop schema trial cascade")

    assert said(found, "copy: ", "made from the MES in 'dbo', and the vars")


def test_a_model_that_would_build_over_a_curated_table_is_a_problem(site, monkeypatch):
    only_enable(site, "uom")
    site.curate("uom")
    config = site.dbt.manifest.flat_graph["nodes"]["model.mes_curator.uom"]["config"]
    monkeypatch.setitem(config, "materialized", "table")
    monkeypatch.setitem(config, "incremental_strategy", None)

    (problem,) = problems(site)

    assert problem.startswith("copy: ") and "would build over" in problem


def test_a_copy_whose_state_tables_are_not_yet_upgraded_passes_unchanged(site):
    only_enable(site, "uom")
    site.curate("uom")
    site.sql("drop table curated.staging_curated_table")
    site.sql("alter table curated.staging_write_status drop column last_written_at_utc")

    assert problems(site) == []
    assert "staging_curated_table" not in site.tables()
