"""What `curator plan` sends to SQL Server, through Microsoft's parser."""

import json

from support.site import ago


def test_a_plan_of_a_type_and_the_marts(plant, server, check):
    plant.curate("item_prod")
    for name, columns in server.documented_columns.items():
        if name.startswith(("fct_", "dim_")):
            server.curated[name] = dict.fromkeys(columns, "float") | {"wo_id": "nvarchar(40)"}
    server.curated["fct_production"]["shift_start_utc"] = "datetime"
    server.curated["item_prod__given"] = server.mes["item_prod"] | {
        "deleted_row_id": "int",
        "is_deleted": "int",
        "deleted_at_utc": "datetime2(6)",
        "delete_context": "nvarchar(max)",
        "twice": "int",
    }
    server.curated["item_prod__given"] |= {"mod_id": "binary(8)", "notes": "nvarchar(max)"}
    server.answers += [
        (r"select status\.\*", []),
        (r"as model_name", []),
        (r"as is_enabled from", [(0,)]),
        (r"as is_allowed from", [(1,)]),
        (r"as is_locked", [(1,)]),
        (r"as can_enter", [(1, 1)]),
        (r"select oee_ratios from|as compared|select \* from #curator_pairs", []),
    ]
    server.batches.clear()

    done = plant.command("plan", "--json", "--keep", "--since", f"{ago(days=9):%Y-%m-%d}")

    assert json.loads(done.stdout)["errors"] == []
    check(
        "set transaction isolation level snapshot; begin transaction;",
        "select * into #curator_pairs from pairs",
        'item_prod__derived" select * from curator_model',
        "year(shift_day) as in_year",
        "where shift_start_utc <",
        "set is_kept = 1",
    )
