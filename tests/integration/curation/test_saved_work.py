"""What a cycle does not do twice, and when it has to."""

import pytest

from mes_curator.core.store import database
from mes_curator.core.store.database import fetch, fetch_often

PREPARED = "select generic_plans + custom_plans from pg_prepared_statements"


def upserted(site):
    (result,) = site.cycle("uom")["types"]
    return result.get("upserted", 0)


@pytest.mark.on("postgres")
def test_the_scan_is_planned_once_and_follows_a_table_that_takes_the_name(site):
    site.insert("uom", uom_id=1, description="first")
    site.sql("create table mes.other as table mes.uom; update mes.other set description = 'other'")
    assert [upserted(site), upserted(site)] == [1, 0]
    site.insert("uom", uom_id=2)
    assert [upserted(site), upserted(site)] == [1, 0]
    assert fetch(site.session.engine, PREPARED) == [(3,)]

    site.sql("alter table mes.uom rename to former; alter table mes.other rename to uom")

    assert upserted(site) == 1


@pytest.mark.on("postgres")
def test_prepared_queries_outlast_a_failure_and_a_new_connection_and_stay_few(site):
    engine = site.session.engine
    for _ in range(2):
        with pytest.raises(Exception, match="division by zero"):
            fetch_often(engine, "select 1 / 0")
    assert fetch_often(engine, "select '%:a'") == [("%:a",)]
    engine.dispose()
    assert fetch_often(engine, "select '%:a'") == [("%:a",)]

    for number in range(2 * database.MOST_PREPARED):
        assert fetch_often(engine, f"select {number}") == [(number,)]
    assert len(fetch(engine, PREPARED)) <= database.MOST_PREPARED


@pytest.mark.on("postgres")
@pytest.mark.parametrize(
    ("jinja", "is_put_off"),
    [("", True), ("{% set since = watermark() %}", False), ("-- {{ watermark() | upper }}", False)],
)
def test_only_a_plain_model_waits_for_its_lock_to_be_compiled(site, monkeypatch, jinja, is_put_off):
    model = site.dbt.manifest.nodes["model.mes_curator.uom"]
    monkeypatch.setattr(model, "raw_code", f"{jinja}\n{model.raw_code}")
    site.insert("uom", uom_id=1)

    assert site.curate("uom") == (1, 0)
    assert ('"uom_id"' not in model.compiled_code) == is_put_off
