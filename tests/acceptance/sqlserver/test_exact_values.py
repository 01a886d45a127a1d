"""Keys and text that SQL Server or its driver would change or refuse."""

import json
import re

import duckdb
import pytest

from mes_curator.apps.pages.marts import DIMENSIONS, Marts
from mes_curator.apps.publish import changes
from mes_curator.apps.publish.spool import spooled
from mes_curator.apps.publish.tables import describe
from mes_curator.apps.trace.content import Question
from mes_curator.apps.trace.reading import read_trace
from mes_curator.base.errors import CuratorError
from support import scriptdom
from support.site import ago

HALF = "cut \ud83d"


def utf16(text):
    return text.encode("utf-16-le", "surrogatepass")


@pytest.mark.parametrize(
    ("kind", "style", "exact", "rounded"),
    [
        ("datetime", 126, "2026-03-01T06:00:30.003", "Mar  1 2026  6:00AM"),
        ("real", 3, "1.2345678806304932e+000", "-1.23457e+006"),
        ("money", 2, "12.3456", "12.35"),
        ("varbinary(8)", 1, "0x4100", "A"),
    ],
)
def test_only_a_whole_logged_key_names_a_row(
    plant, server, check, monkeypatch, kind, style, exact, rounded
):
    monkeypatch.setitem(server.mes["item_prod"], "row_id", kind)
    plant.curate("item_prod")
    plant.curate("item_prod")

    # The model's view is made from a literal, where each quote is doubled.
    sent = "".join(server.batches).replace("''", "'")
    (test,) = set(re.findall(r"case when ([^\n]*?key_value.*?) then try_", sent))
    # DuckDB's GLOB has the classes of T-SQL's LIKE.
    test = test.replace(" like ", " glob ").replace("%", "*").replace("datalength(", "2 * len(")
    query = f"select {test} from (select ? as key_value)"
    assert [duckdb.execute(query, [text]).fetchone()[0] for text in (exact, rounded)] == [1, 0]
    assert f"(N'{kind.split('(')[0]}', N'{style}')" in plant.command("setup-sql").stdout
    check()


@pytest.mark.usefixtures("only_item_prod")
def test_doctor_names_a_trigger_that_rounds_its_key(plant, server, check, monkeypatch):
    plant.configure(delete_log_schema="curator_log")
    monkeypatch.setitem(server.curated, "staging_db_deleted_log", {"row_id": "bigint"})
    monkeypatch.setitem(server.mes["item_prod"], "row_id", "datetime")
    made = scriptdom.dynamic_statements(plant.command("setup-sql").stdout)
    (old,) = [each for each in made if "trigger [dbo].[mes_curator_log_item_prod]" in each]
    # As the script does it.
    new = old.replace(
        ", cast([row_id] as nvarchar(450)), concat(",
        ", convert(nvarchar(450), [row_id], 126), concat(",
    )
    assert scriptdom.syntax_errors(new) == []

    for text in (old, new):
        server.answers.insert(
            0, ("as fires_on_replica", [("mes_curator_log_item_prod", text, 1, 1, 1)])
        )
        said = " ".join(plant.command("doctor").stdout.split())
        assert ("does not log the key row_id exactly" in said) == (text is old)
    check("convert(nvarchar(450), [row_id],")


def test_a_wide_key_is_not_clustered_and_one_that_no_index_takes_is_refused(
    plant, server, check, monkeypatch
):
    for kind, words in (("nvarchar(max)", "row_id is nvarchar(max)"), ("nchar(851)", "1702 bytes")):
        monkeypatch.setitem(server.mes["item_prod"], "row_id", kind)
        assert words in plant.failure("item_prod")
        assert not any("create table" in sql for sql in server.batches)

    monkeypatch.setitem(server.mes["item_prod"], "row_id", "nvarchar(800)")
    plant.curate("item_prod")
    plant.curate("item_prod")
    check("in (N'row_id')) > 900 create unique nonclustered index", "< 900 then key_value end")


def test_text_is_read_as_bytes_and_is_never_changed(plant, server, check):
    plant.curate("item_prod")
    kinds = {"row_id": "int", "lot_no": "nvarchar(40)", "curated_at_utc": "datetime2(6)"}
    server.curated["item_prod"] = kinds
    (table,) = [each for each in describe(plant.session) if each.name == "item_prod"]

    def published(*texts):
        rows = [(n, text if text is None else utf16(text), ago()) for n, text in enumerate(texts)]
        server.answers.insert(0, ("as published", rows))
        with spooled(table, [changes.select(table)], table.schema(), "leeds") as spool:
            return spool.read(spool.parts[0])["lot_no"].to_pylist()

    texts = [None, "", "\ufeffA", "\ufffeA", "A\0", "\U0001f600"]
    assert published(*texts) == texts
    with pytest.raises(CuratorError, match=r"lot_no has half of a .* at row_id 1, "):
        published("whole", HALF)
    check('cast(cast("lot_no" as nvarchar(40)) as varbinary(80))')

    server.answers.insert(0, ("as curator_replaced_at", [(1, utf16(HALF), ago(), None)]))
    found = json.loads(plant.command("history", "item_prod", "1", "--json").stdout)
    assert found["versions"][0]["lot_no"] == HALF
    assert "cut ?" in plant.command("history", "item_prod", "1").stdout
    check('cast(cast("lot_no" as nvarchar(40)) as', "cast(cast(delete_context as nvarchar(max)) as")


def test_a_page_shows_broken_text_and_a_trace_does_not_pass_over_it(
    plant, server, check, monkeypatch
):
    monkeypatch.setattr(server, "text_sizes", {"ent_name": 80, "ent_path": 0, "lot_no": 40})
    server.answers.append((r"CAST\(dim_entity", [(1, utf16(HALF), None, None, None)]))
    (entity,) = Marts(plant.session, DIMENSIONS, "A page").entities().values()
    assert (entity.ent_name, entity.ent_path) == ("cut \ufffd", None)

    server.answers[:] = [
        (r"DISTINCT .*fct_production.lot_no", [(utf16("L1"),)]),
        (
            r"(?s)FROM .*fct_production.*n.lot_key IN.*GROUP BY",
            [("W1", "10", "0", "Bread", utf16("L1"), 0, 1, 0)],
        ),
        (
            r"(?s)SELECT fct_consumption.wo_id.*fg_lot_key IN",
            [("W1", "10", "0", "L1", 1, "Salt|cut \ufffd")],
        ),
        ("AS is_behind", []),
    ]
    with pytest.raises(CuratorError, match="cannot look up 'cut \ufffd'"):
        read_trace(plant.session, Question("L1", True))
    check(
        "CAST(CAST(dim_entity.ent_name AS NVARCHAR(4000)) AS VARBINARY(8000))",
        "CAST(CAST(dim_entity.ent_path AS NVARCHAR(max)) AS VARBINARY(max))",
    )


def test_days_and_not_minutes_are_added_to_a_date(plant, server, check, monkeypatch):
    """The server refuses minutes, with its error 9810. The adapter's date_trunc gives a date."""
    (compiled,) = plant.plain_dbt("compile", "--select", "dim_date").result.results
    assert "dateadd(day, numbers.n, years.first_day)" in compiled.node.compiled_code
    assert "dateadd(minute" not in compiled.node.compiled_code

    monkeypatch.setitem(server.mes["job_history"], "job_start_utc", "date")
    plant.curate("job_history")
    server.answers += [(r"'recorded', 0", [("insert", 0, 1)]), (r"\) as followed$", [(900,)])]
    plant.curate("job_history")
    check('between dateadd(day, -1, case when newer."job_start_utc"')
