"""The file that a build leaves in target/run, pasted into a SQL client."""

import pytest

from support.history import departures, versions
from support.plant import Plant, at, use_only
from support.site import ago


def script_of(site, name):
    (path,) = site.dbt.scratch_dir.glob(f"target/run/mes_curator/models/*/{name}.sql")
    return path.read_text(encoding="utf-8")


def paste(site, script):
    with site.backend.engine.connect() as connection:
        connection.execution_options(no_parameters=True).exec_driver_sql(script)


@pytest.mark.every_database
def test_the_script_in_target_run_writes_what_differs_and_leaves_the_mark(site):
    for key in (1, 2):
        site.insert("item_prod", row_id=key, qty_prod=1)
    site.curate("item_prod")
    assert site.plain_dbt("run", "--select", "item_prod").success
    script, marks = script_of(site, "item_prod"), site.marks("item_prod")
    site.update("item_prod", "row_id = 1", qty_prod=5)
    site.delete("item_prod", 2)
    site.insert("item_prod", row_id=3, qty_prod=7)
    rows = "select row_id, qty_prod, is_deleted from curated.item_prod order by row_id"

    paste(site, script.replace("commit;", "rollback;"))
    assert site.sql(rows) == [(1, 1, False), (2, 1, False)]
    pasted_at = ago()
    paste(site, script)

    assert site.sql(rows) == [(1, 5, False), (2, 1, True), (3, 7, False)]
    assert site.marks("item_prod") == marks
    assert versions(site) == [(1,), (1,)] and departures(site) == {2: "deleted"}
    # An older stamp would hide these rows from the marts.
    assert site.value("select min(curated_at_utc) from curated.item_prod") >= pasted_at
    assert site.curate("item_prod") == (0, 0)


def test_the_script_of_a_first_load_makes_the_table_or_leaves_it(site, monkeypatch):
    monkeypatch.setenv("DBT_TARGET_PATH", str(site.dbt.scratch_dir / "target"))
    site.insert("wo", wo_id="A")
    site.curate("wo")
    script, loaded = script_of(site, "wo"), site.rows("curated.wo")

    paste(site, script)
    assert site.rows("curated.wo") == loaded

    site.sql("drop table curated.wo")
    paste(site, script)
    assert site.sql("select wo_id from curated.wo") == [("A",)]


def test_the_scripts_of_a_mart_rebuild_it_or_replace_its_stale_rows(site):
    use_only(site, "shift_history")
    Plant(site).shift(1)
    scripts = []
    for hours in (7, 6):
        site.update("shift_history", "1 = 1", shift_end_utc=at(hours))
        site.curate("shift_history")
        assert site.plain_dbt("run", "--select", "dim_shift").success
        scripts.append(script_of(site, "dim_shift"))
    assert "every row" in scripts[0] and "rows that are stale" in scripts[1]

    for hours, script in enumerate(scripts, start=1):
        site.update("shift_history", "1 = 1", shift_end_utc=at(hours))
        site.curate("shift_history")
        paste(site, script)
        assert site.value("select shift_end_utc from curated_marts.dim_shift") == at(hours)


@pytest.mark.on("duckdb", "postgres")
def test_verify_leaves_its_query(site):
    site.insert("wo", wo_id="A", last_edit_at=ago(days=9))
    site.curate("wo")
    site.sql("update mes.wo set item_id = 'edited with no stamp'")
    site.command("verify", "--select", "wo")

    with site.backend.engine.connect() as connection:
        found = connection.exec_driver_sql(script_of(site, "wo")).all()

    assert [tuple(row) for row in found] == [("update", 1, 1, "A")]
