"""A first load, a repair and a mark that was set back go in batches, each with its progress."""

import json
import os
import random

import pytest

from support.history import departures
from support.loads import begin, fill, one_batch, rows_a_batch, stamps
from support.site import ago
from support.small_project import dbt_messages


@pytest.fixture
def site(site):
    site.configure(load_batch_rows=4)
    fill(site, "item_prod", range(1, 11), wo_id="first")
    return site


def values(site, schema="curated"):
    live = " where is_deleted = false" if schema == "curated" else ""
    return site.sql(f"select row_id, wo_id from {schema}.item_prod{live} order by 1")


def test_plain_dbt_finishes_a_first_load_in_batches(site):
    assert site.plain_dbt("build", "--select", "item_prod").success

    assert rows_a_batch(site, "item_prod") == [4, 4, 2]
    assert site.marks("item_prod")["last_mes_polled_at_utc"] > ago(minutes=1)
    assert site.command("verify", "-s", "item_prod").exit_code == 0


@pytest.mark.on("postgres")
def test_batches_keep_only_two_indexes_and_the_first_sweep_makes_the_other(site):
    def indexed():
        of_table = "select indexrelid from pg_index where indrelid = 'curated.item_prod'::regclass"
        found = site.sql(f"select attname from pg_attribute where attrelid in ({of_table})")
        return sorted(name for (name,) in found)

    assert site.curate("item_prod") == (10, 0)
    assert indexed() == ["curated_at_utc", "row_id"]
    # The first batch got its time from a default, which no later row may take.
    with_default = "attrelid = 'curated.item_prod'::regclass and atthasdef"
    assert site.sql(f"select attname from pg_attribute where {with_default}") == [("is_deleted",)]

    site.last_ran("item_prod", hours=2)
    site.curate("item_prod")
    assert indexed() == ["curated_at_utc", "last_edit_at", "row_id"]
    assert rows_a_batch(site, "item_prod") == [4, 4, 2]


@pytest.mark.every_database
def test_a_load_goes_on_where_it_was_and_takes_what_happened_meanwhile(site):
    assert begin(site, "item_prod").loading == {"rows": 4, "total": 10}
    had = stamps(site, "item_prod")
    assert sorted(had) == [1, 2, 3, 4] and not site.marks("item_prod")["last_mes_polled_at_utc"]

    site.update("item_prod", "row_id in (1, 9)", wo_id="edited")
    site.delete("item_prod", 2)
    site.delete("item_prod", 3, context="Purge")
    site.delete("item_prod", 7)
    site.insert("item_prod", row_id=0, wo_id="before all")
    run = site.command("run", "--once", "--json", "-s", "item_prod")

    (result,) = json.loads(run.stdout)["types"]
    assert result == {"type": "item_prod", "status": "curated", "upserted": 7, "deleted": 1}
    assert values(site) == sorted([*values(site, "mes"), (3, "first")])
    assert departures(site, "item_prod") == {2: "deleted", 3: "purged"}
    assert [key for key, at in stamps(site, "item_prod").items() if had.get(key) == at] == [3, 4]
    assert site.value("select count(*) from curated.item_prod_versions") == 2


def test_until_it_is_whole_no_check_passes_and_no_mart_is_built(site):
    begin(site, "item_prod")

    verify = site.command("verify", "-s", "item_prod")
    assert verify.exit_code == 1 and "still loading: 4 of 10 rows" in verify.stdout
    assert "loading, 40%" in site.command("status").stdout
    strict = json.loads(site.command("status", "--strict", "--json").stdout)
    assert "loading" in [each["check"] for each in strict["reasons"]]
    assert "still loading, with 4 of 10 rows" in site.command("doctor").stdout
    mart = site.plain_dbt("run", "--select", "fct_production")
    assert "item_prod, which is still loading" in dbt_messages(mart)


def test_a_mark_that_is_set_back_is_read_in_batches_and_from_then_on(site):
    fill(site, "item_prod", [11, 12], wo_id="first", last_edit_at=ago(days=9))
    site.curate("item_prod")
    site.sql("update mes.item_prod set wo_id = 'unstamped'")
    site.set_marks("item_prod", last_mes_polled_at_utc=(back := ago(days=3)))

    assert begin(site, "item_prod").loading == {"rows": 0, "total": 10}
    assert one_batch(site, "item_prod").upserted == 4
    assert site.marks("item_prod")["last_mes_polled_at_utc"] == back
    assert site.curate("item_prod") == (6, 0)
    assert [key for key, value in values(site) if value == "first"] == [11, 12]


def test_a_mark_that_is_cleared_or_a_table_that_is_emptied_begins_the_load_again(site):
    site.curate("item_prod")
    site.sql("update mes.item_prod set wo_id = 'unstamped' where row_id > 1")
    site.set_marks("item_prod", last_mes_polled_at_utc=ago(days=3))
    begin(site, "item_prod")
    one_batch(site, "item_prod")

    site.sql("update mes.item_prod set wo_id = 'old', last_edit_at = '2020-01-01' where row_id = 1")
    site.set_marks("item_prod", last_mes_polled_at_utc=None)
    assert begin(site, "item_prod").loading == {"rows": 0, "total": 10}
    one_batch(site, "item_prod")
    assert values(site)[0] == (1, "old")

    site.sql("delete from curated.item_prod")
    site.curate("item_prod")
    assert values(site) == values(site, "mes")


def test_a_repair_reports_the_drift_of_all_its_batches(site):
    site.curate("item_prod")
    site.sql("update mes.item_prod set wo_id = 'unstamped' where row_id in (2, 6, 10)")
    site.sql("delete from mes.item_prod where row_id = 5")
    site.log_delete("item_prod", 5, at=ago(days=1, hours=12))

    repair = site.command("verify", "--repair", "--json", "-s", "item_prod")

    (found,) = json.loads(repair.stdout)["types"]
    assert found["status"] == "repaired"
    assert found["different"] == {"rows": 3, "sample": ["2", "6", "10"]}
    assert found["wrongly_live"] == {"rows": 1, "sample": ["5"]}
    assert len({stamps(site, "item_prod")[key] for key in (2, 6, 10)}) == 3
    assert values(site) == values(site, "mes")


def test_a_repair_that_was_ended_looks_again_at_what_it_had_passed(site):
    site.curate("item_prod")
    assert begin(site, "item_prod", verify="repair", load_seconds=0.001).loading["rows"] == 4
    site.sql("update mes.item_prod set wo_id = 'unstamped' where row_id in (1, 9)")
    assert site.cycle("item_prod")["types"][0]["loading"]["rows"] == 4

    repair = site.command("verify", "--repair", "--json", "-s", "item_prod")

    assert json.loads(repair.stdout)["types"][0]["different"]["sample"] == ["9", "1"]


def test_no_batch_slips_past_the_brake(site):
    site.configure(brake_rows=5)
    site.curate("item_prod")
    for key in range(1, 7):
        site.delete("item_prod", key)
    fill(site, "item_prod", range(11, 13))
    site.sql("update mes.staging_db_deleted_log set deleted_time_utc = :at", at=ago(hours=30))
    site.configure(load_batch_rows=2, brake_share=0.4)
    site.set_marks("item_prod", last_mes_polled_at_utc=None)

    assert "Brake: 6 rows have left MES" in site.failure("item_prod")
    assert len(site.live("item_prod")) == 12
    assert site.command("verify", "-s", "item_prod").exit_code == 1


def test_a_column_that_mes_gains_during_a_load_is_filled_in_every_row(site):
    begin(site, "item_prod")
    site.sql("alter table mes.item_prod add column grade int")
    site.sql("update mes.item_prod set grade = row_id")

    site.curate("item_prod")

    assert site.sql("select count(grade) from curated.item_prod") == [(10,)]
    unfilled = "select count(unfilled_columns) from curated.staging_write_status"
    assert site.value(unfilled) == 0


@pytest.mark.every_database
def test_a_key_of_text_numbers_and_times_is_cut_anywhere(site):
    chance, keys = random.Random(1), set()
    while len(keys) < 14:
        words = chance.choices(["a", "B", "it's", "é", "10", "9", "x y", "\\"], k=2)
        start = ago(days=3).replace(microsecond=chance.choice([0, 3000, 997000]))
        keys.add((chance.randint(1, 2), *words, chance.randint(-1, 1), start))
    for key in keys:
        names = ("ent_id", "wo_id", "oper_id", "seq_no", "job_start_utc")
        site.insert("job_history", **dict(zip(names, key, strict=True)), last_edit_at=ago(days=2))

    assert site.curate("job_history") == (14, 0)
    assert rows_a_batch(site, "job_history") == [4, 4, 4, 2]


@pytest.mark.on("duckdb", "postgres")
@pytest.mark.parametrize("key", ["null", "9"])
def test_a_null_or_repeated_key_is_refused_in_any_batch(site, key):
    site.sql("create table mes.loose as select * from mes.item_prod")
    site.sql("drop table mes.item_prod")
    site.sql("alter table mes.loose rename to item_prod")
    fill(site, "item_prod", [key])

    assert "null or repeated" in site.failure("item_prod")
    assert site.marks("item_prod")["last_mes_polled_at_utc"] is None


@pytest.mark.parametrize("seed", range(int(os.environ.get("CURATOR_TEST_SEEDS", 1))))
def test_whatever_happens_between_batches_the_copy_ends_equal_to_mes(site, seed):
    chance, purged = random.Random(seed), []
    fill(site, "item_prod", range(20, 60, 2), wo_id="first")
    begin(site, "item_prod")

    for step in range(10):
        for _ in range(3):
            key, value = chance.choice(values(site, "mes"))
            action = chance.choice(["edit", "delete", "purge", "insert"])
            if action == "edit":
                site.update("item_prod", f"row_id = {key}", wo_id=f"step {step}")
            elif action == "insert":
                site.insert("item_prod", row_id=chance.choice([-1, 1]) * chance.randint(100, 10**9))
            elif action == "delete":
                site.delete("item_prod", key)
            elif (key, value) in values(site):
                site.delete("item_prod", key, context="Purge")
                purged.append((key, value))
        if chance.random() < 0.2:
            site.set_marks("item_prod", last_mes_polled_at_utc=chance.choice([None, ago(days=3)]))
        chance.choice([begin, one_batch, one_batch])(site, "item_prod")
    site.curate("item_prod")

    assert values(site) == sorted(values(site, "mes") + purged)
    assert site.command("verify", "-s", "item_prod").exit_code == 0
