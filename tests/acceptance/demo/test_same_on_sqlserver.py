"""The demo's plant through the commands, on SQL Server and on PostgreSQL beside it."""

import json
from contextlib import closing
from datetime import timedelta

import pytest

from mes_curator.apps.serve.reading import BoardReader
from support.site import Site, ago
from support.twins import Twins, rows_of, same

pytestmark = pytest.mark.on("sqlserver")
TYPES = ("item_prod", "item_cons", "util_history", "shift_history", "job_event")
SELECT = [part for name in TYPES for part in ("--select", name)]


@pytest.fixture
def twins(site, postgres_backend):
    postgres_backend.reset()
    with closing(Site(postgres_backend)) as other:
        twins = Twins(site, other)
        twins.fill(hours=18)
        yield twins


def edit_delete_and_purge(twins):
    now, ((first,),) = ago(), twins.sql("select min(shift_start_utc) from mes.item_prod")
    of_first = "select row_id from mes.{} where shift_start_utc = :first and row_id <= 40"
    for site in twins:
        site.update("item_prod", "row_id in (300, 301)", qty_prod=7, last_edit_by="Ann Lee")
        site.delete("item_prod", 310)
        site.delete("util_history", 120)
        for table, context in (("item_prod", "Nightly purge"), ("item_cons", "MES Client")):
            for (key,) in site.sql(of_first.format(table), first=first):
                site.delete(table, key, context, at=now)
        later = first + timedelta(minutes=1)
        shift = f"ent_id = 11 and shift_start_utc = '{first.isoformat()}'"
        site.update("shift_history", shift, shift_start_utc=later)


def test_the_marts_and_the_pages(twins, tmp_path):
    twins.command("run", "--once")
    twins.assert_same_tables("curated_marts")

    edit_delete_and_purge(twins)
    twins.command("run", "--once", "--force")
    twins.assert_same_tables("curated_marts")
    assert twins.sites[0].rows("curated_marts.fct_oee_restatement")

    for lot in (["L00001"], ["l00010", "--back"]):
        traces = twins.command("trace", *lot, "--json", "--stale-after", 3600)
        assert len(same([[x["lot_no"] for x in json.loads(y)["lots"]] for y in traces])) > 1
    boards = [BoardReader().board(site.session) for site in twins]
    assert same([[(x.entity, x.newest_shift.start) for x in board.lines] for board in boards])
    twins.command("report", "--output", tmp_path / "{site}.html")
    twins.command("powerbi", tmp_path / "{site}")


def test_the_copy_its_history_and_its_lake(twins, tmp_path):
    for site in twins:
        site.configure(load_batch_rows=200, plant_id="leeds")
    twins.command("run", "--once", *SELECT)
    edit_delete_and_purge(twins)
    twins.command("run", "--once", "--force", *SELECT)
    for decision in (["--as", "purge"], ["--undo"], ["--as", "purge"]):
        twins.command("deletes", "item_cons", *decision, "--yes")

    # A reused key, a new column, and changes that only a sweep or an audit finds.
    for site in twins:
        site.insert("item_prod", row_id=1, qty_prod=5, shift_start_utc=ago(hours=1))
        site.sql("alter table mes.item_prod add column spare1 varchar(40)")
        site.sql("update mes.item_prod set spare1 = 'x' where row_id > 350")
        site.sql("update mes.item_cons set qty_cons = 1 where row_id = 150")
        site.sql("delete from mes.job_event where row_id = 5")
        for name in TYPES:
            site.set_marks(name, last_swept_at_utc=ago(days=2))
    twins.command("run", "--once", *SELECT)
    twins.assert_same_tables("curated")
    twins.command("verify", "--select", "item_prod", "--select", "item_cons")
    lives = [json.loads(x)["lives"] for x in twins.command("history", "item_prod", 1, "--json")]
    assert same([[life["verdict"] for life in each] for each in lives])[0] == "purged"

    twins.command("erase", "--column", "last_edit_by", "--value", "ann lee", "--yes")
    twins.command("publish", "--to", tmp_path / "{site}")
    twins.command("publish", "--to", tmp_path / "{site}", "--verify")
    kept = len(rows_of(twins.sites[0], "curated.item_prod_versions"))
    for site in twins:
        site.close()
        for name in site.tables():
            site.sql(f"drop table curated.{name}")
    # The second goes through the statements for a copy that has rows.
    for _ in range(2):
        twins.command("restore", "--from", tmp_path / "{site}")
        twins.assert_same_tables("curated")
    assert len(rows_of(twins.sites[0], "curated.item_prod_versions")) == kept > 0
