"""<type>_versions, as_of() and `curator history`."""

import json
from datetime import datetime

import pytest

from mes_curator.base.errors import SetupError
from support.history import compiled, history, query, sweep, versions
from support.site import ago


def edit(site, qty, key=1):
    """Returns a time at which the copy held that value."""
    site.update("item_prod", f"row_id = {key}", qty_prod=qty)
    site.curate("item_prod")
    return site.marks("item_prod")["curated_through_utc"]


@pytest.fixture
def loaded(site):
    site.insert("item_prod", row_id=1, qty_prod=10)
    site.curate("item_prod")
    return site


def as_of(site, time):
    rows = f"{{{{ as_of('item_prod', '{time}') }}}}"
    return query(site, f"select row_id, qty_prod from {rows} as made")


@pytest.mark.every_database
def test_three_values_and_a_delete_are_three_versions_and_four_in_history(loaded):
    site, times = loaded, [loaded.marks("item_prod")["curated_through_utc"]]
    assert versions(site) == []
    times += [edit(site, 11), edit(site, 12)]
    site.insert("item_prod", row_id=2, qty_prod=20)
    site.delete("item_prod", 1)
    site.curate("item_prod")
    sweep(site, "item_prod")

    assert versions(site, columns="qty_prod, is_deleted") == [(10, False), (11, False), (12, False)]
    found = history(site, " Item_Prod", "1")
    seen = [(each["qty_prod"], each["is_deleted"]) for each in found["versions"]]
    assert seen == [(10, False), (11, False), (12, False), (12, True)]
    ends = [each["replaced_at_utc"] for each in found["versions"]]
    assert ends == [each["curated_at_utc"] for each in found["versions"][1:]] + [None]
    assert set(found["versions"][0]) == {*site.rows("curated.item_prod")[0], "replaced_at_utc"}
    assert found["changes"][1] == ["qty_prod", "last_edit_at"]
    said = site.command("history", "item_prod", "1").stdout
    assert "qty_prod: 11.0 -> 12.0" in said and 'with the context "MES Client"' in said

    assert as_of(site, "2020-01-01") == []
    assert [as_of(site, time) for time in times] == [[(1, 10)], [(1, 11)], [(1, 12)]]
    assert as_of(site, "2200-01-01T01:00+01:00") == [(2, 20)]


@pytest.mark.parametrize("way", ["sweep", "repair", "plain dbt"])
def test_every_way_of_building_keeps_the_version(loaded, way):
    stamp = {"sweep": ago(hours=3), "repair": ago(days=9), "plain dbt": ago()}[way]
    loaded.update("item_prod", "row_id = 1", qty_prod=11, last_edit_at=stamp)
    if way == "sweep":
        sweep(loaded, "item_prod")
    elif way == "repair":
        assert loaded.command("verify", "--repair", "-s", "item_prod").exit_code == 0
    else:
        assert loaded.plain_dbt("run", "--select", "item_prod").success

    assert versions(loaded) == [(10,)]


@pytest.mark.on("postgres")
def test_a_build_that_fails_leaves_neither_the_change_nor_its_version(loaded):
    loaded.sql("alter table curated.item_prod add check (qty_prod < 11)")
    loaded.update("item_prod", "row_id = 1", qty_prod=11)

    assert "check constraint" in loaded.failure("item_prod")
    assert versions(loaded) == []


def test_the_versions_follow_added_and_widened_columns(site):
    def remake(columns, **row):
        site.sql("drop table mes.uom")
        site.sql(f"create table mes.uom ({columns}, last_edit_at timestamp not null)")
        site.insert("uom", uom_id=1, **row)
        site.curate("uom")

    remake("uom_id int not null, factor int", factor=1)
    remake("uom_id int not null, factor int", factor=2)
    # Babelfish cannot widen a column that is in an index.
    key = "int" if site.backend.is_babelfish else "bigint"
    wider = f"uom_id {key} not null, factor bigint, replaced_at_utc varchar(9)"
    remake(wider, factor=2**40, replaced_at_utc="MES's own")
    remake(wider, factor=3)

    kept = versions(site, "uom", "factor, mes_replaced_at_utc")
    assert kept == [(1, None), (2, None), (2**40, "MES's own")]
    assert [each["factor"] for each in history(site, "uom", "1")["versions"]] == [1, 2, 2**40, 3]


@pytest.mark.on("postgres")
def test_the_versions_follow_a_column_that_an_operator_renames_or_retypes(loaded):
    loaded.update("item_prod", "row_id = 1", seq_no=5, reas_cd=6)
    edit(loaded, 11)
    edit(loaded, 12)
    for column in ("seq_no", "reas_cd"):
        loaded.sql(f"alter table mes.item_prod alter {column} type text using 'n' || {column}")
    loaded.sql("alter table curated.item_prod rename seq_no to old_seq_no")
    loaded.sql("alter table curated.item_prod alter reas_cd type text")
    edit(loaded, 13)
    edit(loaded, 14)

    kept = versions(loaded, columns="old_seq_no, seq_no, reas_cd")
    assert kept[1:] == [(5, None, "6"), (5, None, "6"), (None, "n5", "n6")]


def test_a_lost_table_of_versions_stops_its_type_until_an_operator_decides(loaded):
    before = edit(loaded, 11)
    edit(loaded, 12)
    loaded.sql("drop table curated.item_prod_versions")
    loaded.update("item_prod", "row_id = 1", qty_prod=13)

    error = loaded.failure("item_prod")
    assert "item_prod_versions" in error and "is gone" in error
    assert "_versions table" in loaded.command("status", "--strict").stdout
    for check in (("doctor",), ("verify", "-s", "item_prod")):
        run = loaded.command(*check)
        assert run.exit_code == 1 and "is gone" in run.stdout

    loaded.command(*error.split("`")[1].split()[1:])
    loaded.curate("item_prod")
    assert versions(loaded) == [(12,)]
    with pytest.raises(ValueError, match="whole only from"):
        as_of(loaded, before)


def test_someone_elses_table_of_that_name_is_left_alone(site):
    site.curate("uom")
    site.sql("create table curated.wo_versions (note varchar(9))")

    assert "is not the curator's" in site.failure("wo")


def test_versions_days_trims_all_but_the_last_version_of_a_row_that_left(loaded):
    site = loaded
    site.insert("item_prod", row_id=2, qty_prod=20)
    site.insert("item_prod", row_id=3, qty_prod=30)
    early = edit(site, 11)
    edit(site, 21, key=2)
    site.delete("item_prod", 2)
    site.delete("item_prod", 3, "purge")
    site.curate("item_prod")
    site.insert("item_prod", row_id=3, qty_prod=31)
    site.curate("item_prod")
    site.sql("update curated.item_prod_versions set replaced_at_utc = :at", at=ago(days=31))
    edit(site, 12)

    sweep(site, "item_prod")
    assert len(versions(site)) == 5
    site.configure(versions_days=30)
    edit(site, 13)
    assert len(versions(site)) == 6
    # If the database's clock has jumped ahead, it trims no more than it would have.
    left = """{% if execute %}{% do trim_versions({
        'type': describe_type(graph.nodes['model.mes_curator.item_prod'], curator_settings()),
        'window': {'now': modules.datetime.datetime(2999, 1, 1)},
    }) %}{{ count_rows('curated.item_prod_versions') }}{% endif %}"""
    assert compiled(site, left) == "4"
    sweep(site, "item_prod")

    assert versions(site) == [(21,), (30,), (11,), (12,)]
    assert len(as_of(site, early)) == 1
    with pytest.raises(ValueError, match="trimmed by versions_days"):
        as_of(site, ago(days=32))


def test_versions_days_of_0_is_refused(site):
    site.configure(versions_days=0)

    with pytest.raises(SetupError, match="leave it unset"):
        site.cycle()


def test_as_of_takes_only_a_time(loaded):
    for time in ("now()", "2026-03-01 06:00:00; select 1"):
        with pytest.raises(ValueError, match="needs one such as"):
            as_of(loaded, time)


def test_history_of_a_key_with_several_parts(site):
    start, name = datetime(2026, 3, 1, 6, 0, 0, 120000), "O'Neil: 100%"
    run = {"ent_id": 1, "wo_id": name, "oper_id": "O", "seq_no": 0, "job_start_utc": start}
    site.insert("job_history", **run, item_id="a")
    site.insert("job_history", **run | {"seq_no": 1})
    site.curate("job_history")
    site.update("job_history", "seq_no = 0", item_id="a\x1b ")
    site.curate("job_history")
    key = ["1", name, "O", "0", str(start)]

    for typed in (key, ["/".join(key)], [*key[:4], "2026-03-01T07:00:00.12+01:00"]):
        found = history(site, "job_history", *typed)
        assert [each["item_id"] for each in found["versions"]] == ["a", "a\x1b "]
    assert "\x1b" not in site.command("history", "job_history", *key).stdout
    assert site.command("history", "job_history", "1", name).exit_code == 2


def test_an_unknown_key_exits_1(loaded):
    for key in ("2", "1.5", "abc", "1 or 1 = 1", "9" * 30):
        assert loaded.command("history", "item_prod", key).exit_code == 1
    run = loaded.command("history", "--json", "item_prod", "2")
    assert run.exit_code == 1 and json.loads(run.stdout)["versions"] == []
    assert loaded.command("history", "wo", "never loaded").exit_code == 1
    assert loaded.command("history", "no_type", "1").exit_code == 2
