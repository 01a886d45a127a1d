"""A copy that an earlier release wrote carries on, whole."""

from datetime import datetime
from pathlib import Path

import pytest

from support.history import departures, query, versions

FORMAT_1 = Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8")
TYPES = ("-s", "item_prod", "-s", "uom")


@pytest.mark.on("duckdb", "postgres")
def test_a_copy_in_format_1_carries_on(site):
    with site.backend.engine.connect() as connection:
        connection.exec_driver_sql(FORMAT_1)
    site.insert("uom", uom_id=1, description="kilogram", last_edit_at=datetime(2025, 1, 5))
    site.insert("item_prod", row_id=3, qty_prod=30, last_edit_at=datetime(2025, 1, 5))
    rows, log = site.rows("curated.item_prod"), site.rows("curated.staging_run_log")
    site.configure(purge_age_days=90)
    assert site.command("verify", *TYPES).exit_code == 0

    site.insert("item_prod", row_id=4, qty_prod=40)
    site.configure(run_log_days=36500)
    assert site.command("run", "--once", *TYPES).exit_code == 0

    assert site.rows("curated.item_prod")[:3] == rows and site.live("item_prod") == [1, 3, 4]
    assert site.rows("curated.staging_run_log")[:3] == [r | {"window_kind": None} for r in log]
    recorded = "select table_name, source_table from curated.staging_curated_table order by 1"
    assert site.sql(recorded) == [("item_prod", "dbo.item_prod"), ("uom", "dbo.uom")]
    assert site.value("select max(format_version) from curated.staging_curator_format") == 3
    assert site.command("verify", *TYPES).exit_code == 0

    assert departures(site)[2] == "deleted" and versions(site) == []
    site.update("item_prod", "row_id = 3", qty_prod=31)
    site.curate("item_prod")
    assert versions(site) == [(30,)]
    then = "select row_id, qty_prod from {{{{ as_of('item_prod', '{}') }}}} as made order by 1"
    assert query(site, then.format("2025-02-02")) == [(1, 10), (3, 30)]
    # Row 2 was live at that time, and format 1 kept no version of it.
    with pytest.raises(ValueError, match="whole only from"):
        query(site, then.format("2025-02-01 21:40:22"))
