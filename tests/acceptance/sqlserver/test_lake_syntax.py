"""What publishing sends to SQL Server, through Microsoft's parser."""

import pyarrow as pa
import pytest

from mes_curator.apps.publish import changes, freshness, stages, surplus
from mes_curator.apps.publish.spool import spooled
from mes_curator.apps.publish.tables import describe
from support.site import ago

TYPES = {"item", "item_prod", "shift", "shift_history", "util_history"}
TYPES |= {"util_reas", "util_reas_grp", "util_state"}
MARTS = ("dim_shift", "fct_utilization", "fct_production", "fct_consumption")


def test_the_builds_of_marts_log_their_keys_and_the_publisher_reads_them(plant, server, check):
    # test_whole_cycles.py parses the builds of the other types and marts.
    plant.only_marts = ["fct_downtime_reason"]
    plan = plant.session.plan
    plan["defaults"] = [each for each in plan["defaults"] if each["staging_type_id"] in TYPES]
    for _ in range(2):
        assert plant.cycle(marts=True)["marts"]["error"] is None
    check(
        'insert into "mes_curated"."curated"."staging_mart_change"',
        "N'fct_downtime_reason', row_number() over (order by convert(nvarchar(4000), ",
    )

    server.curated["fct_downtime_reason"] = {"ent_id": "int", "month_start": "date"}
    server.curated["item_prod"]["zoned"] = "datetimeoffset(3)"
    server.curated["item_prod"]["fine"] = "datetime2(7)"
    server.answers += [
        (r"^select max\((\"|recorded)", [(ago(),)]),
        ("object_definition", [("a view",)]),
    ]
    server.answers.append(("as earlier\\s+where", []))
    session = plant.session
    tables = {table.name: table for table in describe(session)}
    for name in (
        "item",
        "item_prod",
        "item_prod_versions",
        "item_prod_departures",
        "fct_downtime_reason",
    ):
        table = tables[name]
        now, _ = changes.position(table, "a copy")
        since = {mark: value - 1 for mark, value in now.items()}
        found = changes.changes_since(table, since, now, table.schema())
        statements = [changes.select(table)]
        statements += found.statements if found else changes._by_keys(table, [("1", None)])
        with spooled(table, statements, table.schema(), "leeds") as spool:
            assert spool.schema.field("plant_id").type == pa.string()
    with pytest.raises(IndexError):  # The recording server keeps no row.
        freshness.note_lake(session.state, "s3://lake")
    freshness.note_try(session.state, "s3://lake", error=None, has_failed=False)
    assert surplus.count_rows(tables["item_prod"], 1) == (0, 0)
    server.answers.append(("fetch next 1 rows", []))
    assert stages.end_of_stage(tables["item_prod"], '"row_id" > 1') is None
    freshness.types_through(session.state)
    freshness.marts_through(session.state, MARTS, ago())

    check(
        "object_definition(object_id(",
        '"curated_at_utc" > cast(? as datetime2(6))',
        '"item_versions" as earlier',
        'convert(varchar(50), "zoned", 126)',
        'convert(varchar(50), "fine", 126)',
        "or ended_at_utc > cast(? as datetime2(6))",
        "rows fetch next 1 rows only",
        '"ent_id" = cast(? as int) and "month_start" is null',
        "[curated].staging_mart_change",
        "INSERT INTO [curated].staging_lake_status",
    )
