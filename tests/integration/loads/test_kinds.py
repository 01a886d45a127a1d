"""Tables with no change column, with no key, and with names that need quotes."""

import json
import random
from collections import Counter
from contextlib import closing

import pytest

from support.loads import begin, rows_a_batch
from support.site import Site, ago
from support.small_project import write, write_project

SELECT = "select {{{{ mes_columns() }}}}{key} from {{{{ source('mes', '{name}') }}}}"
ROW_KEY = ", {{ row_identity() }} as curator_row_key"
YAML = """
sources:
  - name: mes
    database: "{{ var('mes_database', target.database) }}"
    schema: dbo
    tables: [{name: order_line, identifier: Order Line}, {name: note}, {name: reading}]
models:
  - name: order_line
    config: {unique_key: [select], meta: {change_column: false}}
    data_tests: [valid_key]
  - name: note
    config: {unique_key: [curator_row_key], meta: {change_column: false}}
    data_tests: [valid_key]
  - name: reading
    config: {unique_key: [curator_row_key]}
"""
TABLES = {
    '"Order Line"': '"select" int not null primary key, "it\'s" varchar(20)',
    "note": "a varchar(20), b varchar(20), amount double precision",
    "reading": "sensor int, last_edit_at timestamp",
}


@pytest.fixture
def site(backend, copies, tmp_path_factory):
    if backend.name not in copies:
        folder = write_project(tmp_path_factory.mktemp("kinds"))
        write(folder, "models/events/kinds.yml", YAML)
        for name, key in {"order_line": "", "note": ROW_KEY, "reading": ROW_KEY}.items():
            write(folder, f"models/events/{name}.sql", SELECT.format(name=name, key=key))
        copies[backend.name] = backend.with_project(folder, folder / "profile")
    copies[backend.name].reset()
    with closing(Site(copies[backend.name])) as site:
        for name, columns in TABLES.items():
            site.sql(f"create table mes.{name} ({columns})")
        yield site


def add(site, table, *rows):
    for row in rows:
        values = {f"v{n}": value for n, value in enumerate(row)}
        site.sql(f"insert into mes.{table} values (:{', :'.join(values)})", **values)


def notes(site, where="curated.note where is_deleted = false"):
    return Counter(site.sql(f"select a, b, amount from {where}"))


def verified(site, name, *options):
    (found,) = json.loads(site.command("verify", "--json", "-s", name, *options).stdout)["types"]
    return found["status"], {
        k: v["rows"] for k, v in found.items() if type(v) is dict and v["rows"]
    }


def test_a_table_with_no_change_column_is_compared_whole(site):
    add(site, '"Order Line"', (1, "one"), (2, "two"), (3, "three"))
    assert site.curate("order_line") == (3, 0)
    site.sql("""update mes."Order Line" set "it's" = 'One' where "select" = 1""")
    site.sql("""delete from mes."Order Line" where "select" = 2""")
    run = site.command("verify", "-s", "order_line")
    assert run.exit_code == 0 and "1 recent change waiting for the next cycle" in run.stdout
    assert verified(site, "order_line", "--before", "2020-01-01") == ("drift", {"different": 1})

    assert [site.curate("order_line"), site.curate("order_line")] == [(1, 0), (0, 0)]

    rows = """select "select", "it's" from curated.order_line{} order by 1"""
    assert site.sql(rows.format("")) == [(1, "One"), (2, "two"), (3, "three")]
    assert site.sql(rows.format("_versions")) == [(1, "one")]
    assert verified(site, "order_line") == ("ok", {})
    assert site.plain_dbt("build", "--select", "order_line").success
    assert "One" in site.command("history", "Order Line", "1").stdout


@pytest.mark.every_database
def test_equal_rows_stay_two_and_an_edit_is_a_deleted_row_and_a_new_one(site):
    twin, other = ("x", None, 0.1), (None, "x", 0.1)
    add(site, "note", twin, twin, other, (None, None, None))
    assert site.curate("note") == (4, 0)

    site.sql("update mes.note set a = 'X' where a is null and b = 'x'")
    assert verified(site, "note") == ("ok", {"pending_deletes": 1})
    assert verified(site, "note", "--before", "2020-01-01") == ("drift", {"missing": 1})
    assert [site.curate("note"), site.curate("note")] == [(1, 1), (0, 0)]
    assert notes(site, "curated.note where is_deleted = true") == {other: 1}

    site.sql("delete from mes.note where a = 'x' and b is null")
    add(site, "note", twin)
    site.sql("alter table mes.note add column extra int")
    assert site.curate("note") == (0, 1)
    assert notes(site) == notes(site, "mes.note") and notes(site)[twin] == 1
    assert site.value("select count(*) from curated.note_versions") == 2
    assert verified(site, "note") == ("ok", {})


@pytest.mark.every_database
def test_a_bag_follows_random_edits_through_a_load_in_batches(site):
    chance = random.Random(7)
    texts, amounts = ["", "1:", "1", "a", "A", "a ", "é", None], [0.1 + 0.2, 0.3, None]

    def edit():
        rows = [(*chance.choices(texts, k=2), chance.choice(amounts)) for _ in range(5)]
        site.sql("delete from mes.note where a = :a", a=chance.choice(texts))
        add(site, "note", *rows, *rows[:2])

    site.configure(load_batch_rows=3, accept_deletes="note")
    edit()
    assert begin(site, "note").loading == {"rows": 3, "total": 7}
    for _ in range(4):
        edit()
        site.curate("note")
        assert notes(site) == notes(site, "mes.note")
    assert rows_a_batch(site, "note")[0] <= 3
    assert verified(site, "note", "--repair") == ("ok", {})


def test_a_purge_of_a_bag_is_held_and_then_told_by_age(site):
    old = ago(days=100).replace(microsecond=0)
    site.sql(
        f"insert into mes.reading values {', '.join(f'({n}, :old)' for n in range(120))}", old=old
    )
    add(site, "reading", (1, ago().replace(microsecond=0)), (2, ago().replace(microsecond=0)))
    site.curate("reading")
    live = "select count(*) from curated.reading where is_deleted = false"

    site.sql("delete from mes.reading where last_edit_at = :old", old=old)
    assert site.curate("reading") == (0, 0)
    assert verified(site, "reading") == ("drift", {"held": 120})

    site.configure(purge_age_days=90)
    site.sql("delete from mes.reading where sensor = 1")
    assert (site.curate("reading"), site.value(live)) == ((0, 1), 121)
    assert verified(site, "reading") == ("ok", {})


@pytest.mark.parametrize("new_rows", [0, 5])
def test_a_purge_of_a_table_with_no_key_and_no_time_is_held(site, new_rows):
    add(site, "note", *((str(n), "b", 1) for n in range(9)))
    site.curate("note")
    site.sql("delete from mes.note where a < '4'")
    add(site, "note", *((f"new {n}", "b", 1) for n in range(new_rows)))

    assert site.curate("note") == (new_rows, 0)
    assert verified(site, "note") == ("drift", {"held": 4})
    assert "They look like a purge" in site.command("status", "--strict").stdout


def test_an_old_row_that_has_a_successor_was_edited_and_not_purged(site):
    site.configure(purge_age_days=90)
    times = [ago(days=days).replace(microsecond=0) for days in (200, 100)]
    add(site, "reading", *zip((1, 2), times, strict=True))
    site.curate("reading")
    live = "select sensor from curated.reading where is_deleted = false order by 1"

    site.sql("delete from mes.reading where sensor = 1")
    site.sql("update mes.reading set sensor = 3")
    assert (site.curate("reading"), site.sql(live)) == ((1, 1), [(1,), (3,)])

    site.sql("delete from mes.reading")
    assert (site.curate("reading"), site.sql(live)) == ((0, 0), [(1,), (3,)])
    assert verified(site, "reading") == ("ok", {})


@pytest.mark.on("postgres")
def test_no_setting_of_the_session_changes_a_rows_key(site, monkeypatch):
    site.sql(
        "alter table mes.note add days date[] default '{2026-03-01}', "
        "add span interval default '1 day', add photo bytea default 'a'"
    )
    add(site, "note", ("a", "b", 1 / 7))
    site.curate("note")

    settings = "extra_float_digits=0 intervalstyle=iso_8601 bytea_output=escape datestyle=ISO,DMY"
    monkeypatch.setenv("PGOPTIONS", " ".join(f"-c {each}" for each in settings.split()))

    assert site.curate("note") == (0, 0)


@pytest.mark.on("postgres")
def test_a_month_is_not_thirty_days(site):
    site.sql("""alter table mes."Order Line" add column span interval""")
    site.sql("""insert into mes."Order Line" values (1, 'a', interval '1 month')""")
    site.curate("order_line")

    site.sql("""update mes."Order Line" set span = interval '30 days'""")

    assert site.curate("order_line") == (1, 0)


def test_an_emptied_bag_is_braked(site):
    site.configure(brake_empty_rows=1)
    add(site, "note", ("a", "b", 1), ("a", "b", 1))
    site.curate("note")
    site.sql("delete from mes.note")

    assert "Brake: 2 rows have left MES" in site.failure("note")


@pytest.mark.on("postgres")
def test_doctor_setup_sql_and_status_know_each_kind(site):
    site.insert("item_prod", row_id=1)
    site.cycle()

    doctor = " ".join(site.command("doctor").stdout.split())
    assert "compared whole when they are due: order_line." in doctor
    assert "as bags of rows: note, reading." in doctor and "marked deleted: note." in doctor
    assert "5 of 5 enabled types" in doctor and "change column of item_prod, staging" in doctor
    script = site.command("setup-sql").stdout
    assert "('dbo', 'Order Line', null)" in script and "('dbo', 'reading', null)" in script
    assert site.command("status", "--strict").exit_code == 0
