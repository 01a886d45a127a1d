"""The audit finds what no window does, with nobody running `verify`."""

import json

import pytest

from support.history import departures, strict_reasons
from support.site import ago

OLD = ago(days=40).replace(microsecond=0)


def add_rows(site, keys):
    rows = [f"({key}, {key}, '{OLD.isoformat()}')" for key in keys]
    # SQL Server takes 1,000 rows at a time.
    for start in range(0, len(rows), 1000):
        values = ", ".join(rows[start : start + 1000])
        site.sql(f"insert into mes.item_prod (row_id, qty_prod, last_edit_at) values {values}")


def quantities(site, schema="curated"):
    return dict(site.sql(f"select row_id, qty_prod from {schema}.item_prod"))


def status(site, name="item_prod"):
    types = json.loads(site.command("status", "--json").stdout)["types"]
    return next(each for each in types if each["type"] == name)


def one_step(site):
    """A new runner whose cycle has no time left."""
    runner = site.runner(select=("item_prod",), interval=0)
    cycle = runner.cycle().as_json()
    runner.lease.release()
    return [(each["mended"], each["is_whole"]) for each in cycle["audits"]]


@pytest.mark.every_database
def test_a_daily_audit_mends_range_by_range_and_goes_on_under_another_runner(site):
    site.configure(load_batch_rows=4)
    add_rows(site, range(1, 11))
    site.update("item_prod", "row_id = 10", last_edit_at=ago(days=400))
    assert site.cycle("item_prod")["audits"] == [] and status(site)["audit_age_seconds"] < 600

    site.sql("update mes.item_prod set qty_prod = 0 where row_id in (2, 10)")
    add_rows(site, [0, 99])
    site.sql("delete from mes.item_prod where row_id in (6, 7)")
    site.log_delete("item_prod", 7, at=ago(days=3))
    site.set_marks("item_prod", last_audited_at_utc=ago(hours=31))
    assert "item_prod" in strict_reasons(site, "item_prod")["audit_overdue"]

    # The row that the purge takes next has the highest key, and is mended first.
    assert one_step(site) == [(1, False)] and quantities(site)[10] == 0
    assert one_step(site) == [(2, False)] and status(site)["auditing"] == "audit"
    assert site.cycle("item_prod")["audits"][0]["is_whole"]

    assert quantities(site) == quantities(site, "mes") | {6: 6, 7: 7}
    assert departures(site) == {6: "missing", 7: "deleted"}
    assert site.sql("select qty_prod from curated.item_prod_versions where row_id = 2") == [(2,)]
    assert (status(site)["audit_found"], status(site)["auditing"]) == (5, None)
    assert "audit_overdue" not in strict_reasons(site, "item_prod")
    assert site.cycle("item_prod")["audits"] == []


def test_a_small_table_is_audited_with_each_sweep_and_a_large_one_is_not(site):
    site.insert("uom", uom_id=1, description="old", last_edit_at=OLD)
    add_rows(site, range(10_001))
    site.cycle("uom", "item_prod")
    for description, build in (
        ("by the runner", lambda: site.cycle("uom", "item_prod")),
        ("by plain dbt", lambda: site.plain_dbt("run", "--select", "uom", "item_prod")),
    ):
        site.sql("update mes.uom set description = :text", text=description)
        site.sql("update mes.item_prod set qty_prod = -1 where row_id = 5")
        for name in ("uom", "item_prod"):
            site.last_ran(name, minutes=59)
            site.set_marks(name, last_swept_at_utc=ago(hours=2))
        build()

        assert site.value("select description from curated.uom") == description
        assert quantities(site)[5] == 5


def test_a_type_that_is_not_due_is_audited_and_keeps_its_recent_changes_for_its_turn(site):
    site.configure(load_batch_rows=2)
    add_rows(site, range(1, 5))
    site.curate("item_prod")
    site.set_marks("item_prod", last_audited_at_utc=ago(hours=25))
    one_step(site)
    site.sql("update curated.staging_type_config set curate_frequency = 60")
    site.sql("update mes.item_prod set qty_prod = 0 where row_id = 4")
    site.update("item_prod", "row_id = 3", qty_prod=0)
    site.insert("item_prod", row_id=5)
    site.delete("item_prod", 1)

    cycle = site.cycle("item_prod", force=False)

    assert cycle["types"] == [] and cycle["audits"][0]["is_whole"]
    assert quantities(site) == {1: 1, 2: 2, 3: 3, 4: 0} and departures(site) == {}
    assert site.curate("item_prod") == (2, 1)
