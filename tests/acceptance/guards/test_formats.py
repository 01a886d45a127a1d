"""A copy that an earlier release wrote carries on, whole."""

import shutil
from datetime import datetime
from pathlib import Path

import pytest

from support.history import departures, query, strict_reasons, versions
from support.lake import Published, as_bag
from support.plant import build, pick

HERE = Path(__file__).parent
TYPES = ("-s", "item_prod", "-s", "uom")
FORMAT_2_TYPES = [
    "oee_exec",
    "util_reas",
    "shift_history",
    "job",
    "job_history",
    "util_history",
    "item_prod",
]
# For each line of format_2.sql: the true OEE of its shifts, and what format 2 had made of them.
LINES = {
    1: [0.5],  # Its old job was closed, and then purged: 0.0625.
    2: [0.5],  # Its shift was removed: no row.
    3: [0.5],  # Its reason was renamed, and then deleted: null.
    4: [0.5, 0.125],  # Its job and production were purged, and their keys used again: null.
    5: [0.5, 0.125],  # The same between two polls, once with an unknown context: null.
    6: [0.5],  # A repair turned its purge into deletes: null.
    7: [0.5, 0.5],  # A small purge with an unknown context: null.
    8: [0.5],  # The start of a young run was corrected.
    9: [0.5],  # The start of an old run was corrected: it had two.
    11: [0.5],  # Its default rate was doubled later: 0.25.
    12: [0.5, 0.6],  # Three real deletes, of which one key was used again.
}


def restore(site, name):
    script = (HERE / name).read_text(encoding="utf-8")
    with site.backend.engine.connect() as connection:
        connection.exec_driver_sql(script.replace("into mes.", f"into {site.backend.mes}."))


@pytest.mark.on("duckdb", "postgres")
def test_a_copy_in_format_1_carries_on(site):
    restore(site, "format_1.sql")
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


def stored_values(site):
    """Each set of values from MES that the copy has, in a curated table or among its versions."""
    own = {"curated_at_utc", "is_deleted", "deleted_at_utc", "delete_context"}
    own |= {"replaced_at_utc", "curator_departure"}
    return {
        (name, *(value for column, value in row.items() if column not in own))
        for name in FORMAT_2_TYPES
        for table in (name, f"{name}_versions")
        for row in site.rows(f"curated.{table}")
    }


@pytest.mark.on("duckdb", "postgres")
@pytest.mark.every_database
def test_what_format_2_hid_or_displaced_counts_again(site):
    restore(site, "format_2.sql")
    values = stored_values(site)
    site.configure(purge_context="DB maintenance", purge_age_days=365)

    build(site)

    shifts = site.rows("curated_marts.fct_oee_shift", "shift_start_utc")
    assert {n: [row["oee"] for row in shifts if row["ent_id"] == n] for n in LINES} == LINES
    assert pick(site.rows("curated_marts.fct_job_run"), "wo_id", ent_id=9) == [("old",)]
    assert stored_values(site) == values
    cleanup = dict.fromkeys([*range(100, 104), *range(140, 144)], "held")
    assert departures(site) == {7: "purged", 8: "purged", 15: "deleted", 17: "deleted"} | cleanup
    assert "'cleanup'" in strict_reasons(site, *FORMAT_2_TYPES)["deletes_held"]

    site.configure(purge_context="cleanup")
    site.only_marts = ["fct_oee_shift"]
    build(site)
    assert site.rows("curated_marts.fct_oee_shift", "shift_start_utc") == shifts
    assert site.command("verify", "-s", ",".join(FORMAT_2_TYPES)).exit_code == 0


@pytest.mark.on("postgres")
def test_a_lake_of_format_2_carries_on(site, tmp_path):
    restore(site, "format_2.sql")
    lake = Published(site, shutil.copytree(HERE / "format_2_lake", tmp_path / "lake"))
    published = lake.rows("item_prod_versions")
    assert pick(lake.rows("fct_oee_shift"), "oee", ent_id=6) == [(None,)]

    build(site)
    lake.publish()

    assert pick(lake.rows("fct_oee_shift"), "oee", ent_id=6) == [(0.5,)]
    assert "last_edit_by" not in lake.types("item_prod_versions")
    assert site.command("erase", "--to", lake.uri, "--yes").exit_code == 0
    assert not as_bag(published) - as_bag(lake.rows("item_prod_versions"))
    assert lake.differing() == [] and lake.verify() == (0, {})
