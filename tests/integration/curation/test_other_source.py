"""Another MES behind the same names is known by what its keys hold."""

import pytest

from support.history import strict_reasons, sweep
from support.site import ago

START = ago(days=20).replace(microsecond=0)


def put(site, keys, name, happened, stamp=None):
    """Rows of the system `name`, in place of any that have these keys."""
    site.sql(f"delete from mes.item_prod where row_id between {keys[0]} and {keys[-1]}")
    rows = ", ".join(
        f"({key}, 1, '{name}-{key}', 'item', '{name}', {key + len(name)}, :happened, :stamp)"
        for key in keys
    )
    columns = "row_id, ent_id, wo_id, item_id, lot_no, qty_prod, shift_start_utc, last_edit_at"
    insert = f"insert into mes.item_prod ({columns}) values {rows}"
    site.sql(insert, happened=happened, stamp=stamp or ago())


@pytest.fixture
def copied(site):
    put(site, range(1, 41), "plant", START, START)
    site.cycle("item_prod", "uom")
    return site.rows("curated.item_prod")


def lots(site):
    return dict(site.sql("select lot_no, count(*) from curated.item_prod group by lot_no"))


@pytest.mark.every_database
def test_another_mes_stops_every_type_until_it_is_accepted(site, copied):
    put(site, range(1, 51), "test", ago(days=25))
    assert "--accept-source" in site.failure("item_prod")

    # Its rows leave every window, and another type has something to write.
    site.sql("update mes.item_prod set last_edit_at = :at", at=ago(days=3))
    site.insert("uom", uom_id=1)
    assert [each["status"] for each in site.cycle("item_prod", "uom")["types"]] == ["failed"] * 2
    assert not site.plain_dbt("run", "--select", "uom").success
    assert site.rows("curated.item_prod") == copied and site.rows("curated.uom") == []
    assert "in item_prod" in strict_reasons(site, "item_prod", "uom")["other_source"]
    assert "another MES" in site.command("doctor").stdout

    site.configure(load_batch_rows=25)
    assert site.command("run", "--once", "--no-marts", "--accept-source").exit_code == 0
    assert lots(site) == {"test": 50} and len(site.rows("curated.uom")) == 1

    put(site, range(1, 51), "a third", ago(days=30))
    assert "--accept-source" in site.failure("item_prod")


def test_old_rows_of_another_mes_stop_it_until_the_right_one_is_back(site, copied):
    # A clone of the plant's MES, which has gone its own way since row 20.
    put(site, range(21, 41), "test", ago(days=15), ago(days=15))
    repair = site.command("verify", "--repair", "-s", "item_prod")
    assert repair.exit_code == 1 and "--accept-source" in repair.output
    assert "another MES" in site.failure("uom")

    put(site, range(21, 41), "plant", START, START)
    assert site.curate("item_prod") == (0, 0) and site.curate("uom") == (0, 0)

    # One row in the window is enough to have the others looked at.
    put(site, range(1, 41), "test", ago(days=15), ago(days=15))
    put(site, [40], "test", ago())
    assert "--accept-source" in site.failure("item_prod")
    assert site.rows("curated.item_prod") == copied


def test_the_same_mes_is_never_stopped(site, copied):
    site.update("item_prod", "1 = 1", qty_prod=0, wo_id="corrected", lot_no="corrected")
    assert site.curate("item_prod") == (40, 0)
    site.update("item_prod", "1 = 1", shift_start_utc=ago(days=21), ent_id=2)
    assert site.curate("item_prod") == (40, 0)

    # A restore brings back the rows as they were before both corrections.
    put(site, range(1, 41), "plant", START, START)
    assert site.command("verify", "--repair", "-s", "item_prod").exit_code == 0
    # Another loses the newest rows, and the plant uses their keys again.
    put(site, range(21, 41), "after a restore", ago(hours=2))
    assert site.curate("item_prod") == (20, 0)

    site.sql("truncate table mes.item_prod")
    put(site, range(1, 16), "truncated", ago(hours=1))
    assert site.curate("item_prod") == (15, 0)
    sweep(site, "item_prod")
    put(site, range(16, 41), "truncated", ago(hours=1))
    assert site.curate("item_prod") == (25, 0)


def test_the_audit_stops_at_old_rows_of_another_mes(site, copied):
    put(site, range(1, 41), "test", ago(days=15), ago(days=15))
    site.set_marks("item_prod", last_audited_at_utc=ago(days=1))

    assert "--accept-source" in site.cycle("item_prod")["audits"][0]["error"]
    assert "--accept-source" in site.failure("item_prod")
    assert site.rows("curated.item_prod") == copied
