"""What the guards against another MES and another server send, through Microsoft's parser."""

import json

from mes_curator.apps.publish.server import server_marks


def test_a_finding_is_made_and_withdrawn(plant, server, check):
    plant.curate("item_prod")
    server.answers += [
        ("'other row'", [("update", 0, 20), ("other row", 0, 20)]),
        ("as old_others", [(20, 20, 0)]),
        ("as part_1", [("7",)]),
    ]
    assert "--accept-source" in plant.failure("item_prod")
    check("as same_in_mes", "rollback transaction; begin transaction;", "set other_source = N'{")

    server.answers[:] = [("as same_in_mes", [(1, 0)]), ("other_source = null", [(None,)])]
    server.status = {"other_source": json.dumps({"type": "item_prod", "keys": [["7"]]})}
    plant.curate("item_prod")
    server.answers.append(("as server_identity", [("a group", "a replica")]))
    server_marks(plant.session)
    check("""curated."row_id" = cast(N'7' as int)""", "other_source = null", "group_database_id")
