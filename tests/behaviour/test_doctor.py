"""`curator doctor`. What it says of the delete log is tested in test_verify.py."""

import json
from datetime import datetime

import pytest

from support.backend import write_profile
from support.process import curator
from support.site import ago


def doctor(site):
    run = site.command("doctor", "--json")
    findings = json.loads(run.stdout)["findings"]
    assert run.exit_code == int(any(each["level"] == "problem" for each in findings))
    return [f"{each['level']} {each['subject']}: {each['message']}" for each in findings]


def said(findings, start, words):
    return any(each.startswith(start) and words in each for each in findings)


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


@pytest.mark.on("postgres")
def test_missing_rights(site, tmp_path):
    site.sql("drop role if exists reader; create role reader login password 'look-only'")
    site.sql("grant usage on schema dbo to reader; grant select on mes.wo to reader")
    write_profile(tmp_path, site.backend.output | {"user": "reader", "password": "look-only"})

    run = curator("doctor", cwd=tmp_path)

    assert run.returncode == 1
    assert "rights: This login cannot create tables in curated" in run.stdout
    assert "uom: This login may not read" in run.stdout and "wo: This login" not in run.stdout


@pytest.mark.on("duckdb")
def test_a_misspelt_var_is_a_warning(site):
    site.configure(purge_contxt="x")

    found = site.command("doctor").stdout

    assert "vars: The curator has no var purge_contxt. Did you mean purge_context?" in found
