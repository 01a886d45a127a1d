"""What a restore sends to SQL Server, through Microsoft's parser."""

import pyarrow as pa

from mes_curator.apps.restore import writing


def test_the_statements_of_a_restore(plant, server, check):
    plant.cycle("item_prod")
    server.answers.append((r"as erasures$", [(f"{'a' * 32} {'b' * 64} last_edit_by",)]))
    columns = server.curated["item_prod"] | {"stamp": "datetime", "place": "geography"}
    table = {"columns": [{"name": n, "type": t, "collation": None} for n, t in columns.items()]}
    found = {"item_prod": dict.fromkeys(("type", "versions", "departures"), table | {"blank": []})}
    session = plant.session
    plan = session.dbt.ask("restore_plan", found=found, published="2026-01-01T00:00:00.000001")
    (own,) = plan["types"]

    with session.engine.connect() as connection:
        writing.run(connection, [*own["reshape"], own["likeness"], *own["join_histories"]])
        writing.run(connection, [*plan["erase"], *own["finish"], own["note_last_write"]])
        for load in own["loads"].values():
            writing.run(connection, [load["make_stage"], *load["indexes"], *load["merge"]])
        writing.run(connection, plan["figures"]["fct_oee_shift"]["merge"][:1])
        load = own["loads"]["type"]
        rows = {each["name"]: ["1", None] for each in load["columns"]}
        rows = pa.table(rows | {"ent_id": pa.nulls(2, pa.string())})
        writing.insert(connection, load["stage"], load["columns"], rows)

    check(
        "into #curator_restore",
        "cast(? as datetime2(7))",
        "values (?, null, ?",
        "as taken",
        "curator_place = 1",
        "hashbytes(",
    )
