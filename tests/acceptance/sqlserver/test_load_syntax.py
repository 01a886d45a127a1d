"""The statements of a load in batches and of a bag of rows, through Microsoft's parser."""

import json
from contextlib import closing

import pytest

from mes_curator.core.service.builds import Builder
from support.backend import Backend
from support.loads import begin, one_batch
from support.recording import PROFILE
from support.site import Site, ago
from support.small_project import write, write_project

BAG = """{{ config(unique_key='curator_row_key') }}
select {{ mes_columns() }}, {{ row_identity() }} as curator_row_key
from {{ source('mes', 'item_cons') }}"""


def under_way(server, key, bound, **changes):
    load = {"kind": "first_load", "since": None, "lookback": None, "polled": None, "key": key}
    load |= {"start": bound, "end": bound, "is_read": False, "rows": 1, "total": 9}
    server.status = {"load_progress": json.dumps(load | changes)}


def test_a_first_batch_ends_at_a_key_that_is_found_by_an_index(plant, server, check):
    server.answers.append(("as next_batch", [("1", "it's", "10", "0", "2026-03-01T06:00:00.003")]))
    server.mes["job_history"]["oper_id"] = "varchar(40)"

    assert begin(plant, "job_history").loading

    check(
        "offset 1000000 rows fetch next 1 rows only",
        """(ranged."ent_id" <= cast(N'1' as int) and (ranged."ent_id" < cast(N'1' as int) or """
        """(ranged."wo_id" <= N'it''s' and""",
        "cast(N'10' collate Latin1_General_CI_AS as varchar(40))",
        "job_history__changed_at",
    )


@pytest.mark.parametrize("kind", ["first_load", "verify"])
def test_a_later_batch_and_the_closing_step(plant, server, check, kind):
    plant.curate("item_inv")
    server.answers += [("as has_rows", [(0,)]), ("as next_batch", [("9",)])]
    under_way(server, [["row_id", "int", None]], ["5"], kind=kind)

    assert one_batch(plant, "item_inv").loading
    check("""ranged."row_id" >= cast(N'5' as int)""", "load_progress = N'{")

    under_way(server, [["row_id", "int", None]], ["5"], kind=kind, is_read=True)
    assert not one_batch(plant, "item_inv").loading
    check("load_progress = null", "set last_mes_polled_at_utc = cast(")


def test_each_stage_of_an_audit_and_a_backfill(plant, server, check):
    plant.curate("item_inv")
    server.curated["item_inv"]["dropped"] = "int"
    server.answers += [("as next_batch", [("9",)]), ("as bound", [("2026-03-01T06:00:00",)])]
    server.answers += [
        ("(?s)#curator_derived.*except", [(0,)]),
        (r"select count\(\*\) as row_count from", [(1,)]),
    ]
    audit = {"kind": "audit", "since": None, "key": [["row_id", "int", None]], "start": ["5"]}
    audit |= {"end": None, "began": ago().isoformat(), "found": 0, "is_backfill": True}

    for stage, words in {
        "oldest": ['ranged."last_edit_at" < cast(', "then 'fill'", "is_computed = 1"],
        "keys": ["delete from #curator_missing", """mes."row_id" <= cast(N'9' as int)"""],
        "kept": ["into #curator_kept", '#curator_kept as "item_inv"', '= derived."lot_no"'],
    }.items():
        progress = json.dumps(audit | {"stage": stage, "filling": ["lot_no"]})
        server.status = {"audit_progress": progress}
        request = {"audit": True, "load_seconds": 0}
        (result,) = Builder(plant.session).build(["item_inv"], request)

        assert result.audit == "backfill", result.error
        check(*words)


def test_a_bag_of_rows(plant, server, check, tmp_path):
    folder = write_project(tmp_path)
    write(folder, "models/events/item_cons.sql", BAG)
    server.mes["item_cons"] |= {"cost": "money", "photo": "image", "anything": "sql_variant"}
    with (
        closing(
            Backend(PROFILE, folder, folder, {"purge_age_days": 90, "mes_database": "MES"})
        ) as backend,
        closing(Site(backend)) as site,
    ):
        site.curate("item_cons")
        check("hashbytes(''SHA2_256''", 'cast("qty_cons" as float), 3)')

        server.mark = ago(hours=2)
        server.answers += [("as old_rows", [(900, 900)]), ("as may_be_purge", [(1,)])]
        site.curate("item_cons")
        check("as given full join", "into #curator_followed", "as curator_edge", "'accident' where")

        server.unset = {"judged_under"}
        site.curate("item_cons")
        check("curated.curated_at_utc = newer.curator_came_at")
        assert "drift" in site.command("verify", "--json", "-s", "item_cons").stdout
        check("from curator_model as given")
