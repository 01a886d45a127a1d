"""Doctor passes only triggers that log every delete, and the script mends its own."""

import pytest

from support.doctor import doctor, only_enable, problems, said

pytestmark = pytest.mark.on("postgres")

OURS = "mes_curator_log_item_prod"
ENTRIES = "select key_value from curator_log.staging_db_deleted_log order by row_id"


def add_trigger(dba, name, body):
    dba.run(
        f"create function dbo.{name}() returns trigger language plpgsql as "
        f"$$ begin {body}\n return null; end $$;"
        f"create trigger {name} after delete on dbo.item_prod "
        f"for each row execute function dbo.{name}()"
    )


@pytest.fixture(autouse=True)
def one_type(site):
    only_enable(site, "item_prod")


def test_an_audit_trigger_does_not_stand_in_for_ours(site, dba):
    dba.set_up()
    script = dba.script()
    add_trigger(dba, "audit", "-- insert into curator_log.staging_db_deleted_log")
    for damage, words in [
        (f"alter table dbo.item_prod disable trigger {OURS}", f"{OURS} is disabled"),
        (f"alter table dbo.item_prod enable replica trigger {OURS}", f"{OURS} is disabled"),
        (f"drop trigger {OURS} on dbo.item_prod", "Create it with `curator setup-sql`"),
        (
            f"create or replace trigger {OURS} after delete on dbo.item_prod for each row "
            "execute function curator_log.log_delete('item_prod', 'former_key')",
            "another table name or key column",
        ),
    ]:
        dba.run(damage)

        (problem,) = problems(site)
        assert problem.startswith("item_prod: ") and words in problem, damage

        dba.run(script)
        assert problems(site) == [], damage


def test_a_trigger_from_an_earlier_release_gets_a_warning_until_the_script_is_run(site, dba):
    dba.set_up()
    assert not said(doctor(site), "warning item_prod", "an edit of a key")
    dba.run(
        f"create or replace trigger {OURS} after delete on dbo.item_prod for each row "
        "execute function curator_log.log_delete('item_prod', 'row_id');"
        f"alter table dbo.item_prod enable always trigger {OURS}"
    )

    assert said(doctor(site), "warning item_prod", "an edit of a key")
    dba.set_up()
    assert not said(doctor(site), "warning item_prod", "an edit of a key")


def test_a_trigger_counts_only_for_the_log_that_the_curator_reads(site, dba):
    # The vars of the script's heading are not set, so the curator reads AVEVA's log.
    dba.run(dba.script())

    (problem,) = problems(site)
    assert f"{OURS} does not write there" in problem

    add_trigger(
        dba,
        "aveva",
        "INSERT INTO dbo.staging_db_deleted_log values (1, now(), 'item_prod', old.row_id);",
    )
    assert problems(site) == []


def test_meta_names_a_trigger_that_logs_through_other_code(site, dba, monkeypatch):
    meta = site.dbt.manifest.flat_graph["nodes"]["model.mes_curator.item_prod"]["config"]["meta"]
    add_trigger(dba, "indirect", "call dbo.log_it(old.row_id);")
    assert "If indirect writes there through other code" in problems(site)[0]

    monkeypatch.setitem(meta, "delete_trigger", "Indirect")
    assert problems(site) == []

    dba.run("alter table dbo.item_prod disable trigger indirect")
    assert "indirect is disabled" in problems(site)[0]

    monkeypatch.setitem(meta, "delete_trigger", False)
    assert said(doctor(site), "warning item_prod", "is not checked")


@pytest.mark.parametrize(
    ("parent", "child"),
    [
        ("partition by list (row_id)", "partition of dbo.item_prod for values in (1)"),
        ("", "() inherits (dbo.item_prod)"),
    ],
    ids=["partition", "inheritance"],
)
def test_each_part_of_a_table_has_to_log(site, dba, parent, child):
    dba.run("drop table dbo.item_prod")
    dba.run(f"create table dbo.item_prod (row_id int, last_edit_at timestamp) {parent}")
    dba.run(f"create table dbo.part {child}")
    dba.set_up()
    dba.run("alter table dbo.part disable trigger user")

    (problem,) = problems(site)
    assert "dbo.part has no enabled delete trigger" in problem

    dba.set_up()
    site.insert("part", row_id=1)
    dba.run("set session_replication_role = replica; delete from dbo.item_prod; reset all")
    assert dba.run(ENTRIES) == [("1",)]
    assert problems(site) == []


@pytest.mark.parametrize("kind", ["view", "materialized view"])
def test_a_view_is_passed_over_and_the_advice_works(site, dba, kind):
    site.insert("item_prod", row_id=1)
    site.insert("item_prod", row_id=2)
    dba.run("alter table dbo.item_prod rename to production")
    dba.run(f"create {kind} dbo.item_prod as select * from dbo.production")

    dba.set_up()

    (notice,) = [each for each in dba.server.notices if "dbo.item_prod" in each]
    (problem,) = problems(site)
    assert all(
        "is a view" in text and "delete_source to compare" in text for text in (notice, problem)
    )
    assert sum("mes_curator_log_" in name for name in dba.objects()) == 3

    site.configure(delete_source="compare", purge_age_days=90)
    site.curate("item_prod")
    dba.run("delete from dbo.production where row_id = 1")
    if kind != "view":
        dba.run("refresh materialized view dbo.item_prod")
    site.curate("item_prod")
    assert site.live("item_prod") == [2]
    findings = doctor(site)
    assert not said(findings, "problem", "")
    assert said(findings, "warning indexes", "behind these views could not be checked")
    dba.run("drop table dbo.production cascade")
