"""An erasure, and the builds after it, send valid T-SQL."""


def test_an_erasure_and_a_later_build(plant, server, check):
    plant.cycle("item_prod")
    server.answers.append((r'^select "last_edit_by", count', [("Quill", 2)]))
    server.answers.append((r'^select "delete_context", count', [("login=Quill;", 1)]))
    server.answers.append((r"row_count from \S+ group by|^SELECT .*(erased_column|lake_uri)", []))
    check()

    result = plant.command("erase", "--column", "last_edit_by", "--value", "quill", "--yes")
    assert result.exit_code == 0
    assert not [sql for sql in server.batches if "quill" in sql.lower()]
    check('set "last_edit_by" = null', 'case "delete_context" when', "last_erased_at_utc=")

    server.status = {"erasures": f"{'a' * 32} {'b' * 64} last_edit_by"}
    assert plant.cycle("item_prod")["types"][0]["status"] != "failed"
    plant.command("verify", "--select", "item_prod")
    check("string_agg(", "from curator_unerased", "hashbytes(", "charindex(")
