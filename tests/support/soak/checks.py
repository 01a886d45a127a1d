"""Compares the copy, its versions, the marts and the lake with what is true. Each names the row."""

from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

from pytest import approx

from support.lake import PLANT, as_bag, differing, is_published, lake_rows
from support.postgres import PASSWORD
from support.s3 import SECRET
from support.soak.project import MARTS
from support.true_plant import KEYS, LOGGED

OWN_COLUMNS = {"curated_at_utc", "is_deleted", "deleted_at_utc", "delete_context"}


def witness_mes(site):
    """Before the first write."""
    site.sql(Path(__file__).with_name("witness.sql").read_text(encoding="utf-8"))
    for name in KEYS:
        _witness(site, "dbo", name, f"select to_jsonb(found) from dbo.{name} as found")


def witness_copy(site):
    """After the first load, with no service running."""
    site.sql(Path(__file__).with_name("witness_triggers.sql").read_text(encoding="utf-8"))
    for name in KEYS:
        rows = f"select content - 'replaced_at_utc' - 'curator_departure' from {_every_one(name)}"
        _witness(site, "curated", name, rows)


def _witness(site, schema, name, rows_so_far):
    site.sql(f"""
        insert into witness.written (schema_name, table_name, content)
        select '{schema}', '{name}', * from ({rows_so_far}) as so_far;
        create trigger witness after insert or update on {schema}.{name}
        for each row execute function witness.note_row()""")


def _every_one(table):
    """The versions and the rows, as `content`, in the order in which they were written."""
    return f"""(
        select to_jsonb(v), curated_at_utc from curated.{table}_versions as v
        union all select to_jsonb(c), curated_at_utc from curated.{table} as c
    ) as every_one (content, place) order by place"""


def check_first_load(site):
    """The copy has every row of MES, and no audit has had to bring one."""
    for table in KEYS:
        own = f"array{sorted(OWN_COLUMNS)}"
        lacking = site.sql(f"""
            select to_jsonb(mes) from dbo.{table} as mes
            except select to_jsonb(copy) - {own} from curated.{table} as copy""")
        assert not lacking, f"The first load of {table} lacks {lacking[0][0]}."
    late = "upserted > 0 and window_kind = 'audit' or swept > 0"
    healed = site.sql(f"select step from curated.staging_run_log where {late}")
    assert not healed, f"The first load of {healed[0][0]} left rows to an audit or a sweep."


def lacking_rows(site):
    """What is in the lookback of a type that is polled in each cycle, and not in the copy."""
    rows = site.sql("""
        select witness.lacking(staging_type_id, curated_through_utc)
        from curated.staging_write_status join curated.staging_type_config using (staging_type_id)
        where is_enabled and curate_frequency = 0""")
    return [debt for (debt,) in rows]


def check_watermarks(site):
    broken = site.sql("select debt from witness.broken")
    assert not broken, f"A build committed its watermark, and {broken[0][0]}"


def check_rows(site, plant):
    """Each true row counts once, no other does, and each that has left has the right verdict."""
    for table, key in KEYS.items():
        names = sorted({name for row in plant.rows[table] for name in row.values})
        found, wanted = Counter(), Counter()
        for row, verdict in _lives(site, table, key):
            if verdict not in ("deleted", "replaced"):
                found[tuple(row[name] for name in names), verdict if table in LOGGED else None] += 1
        for row in plant.rows[table]:
            verdict = "purged" if table in LOGGED and not row.is_in_mes else None
            wanted[tuple(map(row.values.get, names)), verdict] += row.is_true
        lost = wanted - found
        if table == "job":
            # With no log and no event, a job that takes the key of another can pass for its edit.
            versions = site.rows("curated.job_versions")
            lost -= Counter((tuple(row[name] for name in names), None) for row in versions)
        for what, rows in {"does not count": lost, "wrongly counts": found - wanted}.items():
            for values, verdict in rows:
                row = ", ".join(
                    f"{name} {value}" for name, value in zip(names, values, strict=True)
                )
                raise AssertionError(f"{table} {what}, as {verdict or 'a row of MES'}: {row}")


def _lives(site, table, key):
    """(row, its verdict or None), for the curated rows and for those that lost their key."""
    records = [r for r in site.rows(f"curated.{table}_departures") if not r["corrected_at_utc"]]
    standing = {(_key(r, key), None): r["departure"] for r in records if not r["ended_at_utc"]}
    for record in records:
        if record["displaced_at_utc"]:
            standing[_key(record, key), record["displaced_at_utc"]] = record["departure"]
    for row in site.rows(f"curated.{table}"):
        verdict = standing.get((_key(row, key), None))
        assert row.get("is_deleted", False) == (verdict == "deleted"), f"{verdict}, but: {row}"
        yield row, verdict
    for row in site.rows(f"curated.{table}_versions"):
        if verdict := standing.get((_key(row, key), row["replaced_at_utc"])):
            yield row, verdict


def check_versions(site):
    """They are what the builds wrote, each once, in MES's order, and their periods join up."""
    written = defaultdict(list)
    for row in site.rows("witness.written"):
        key = _key(row["content"], KEYS[row["table_name"]])
        written[row["schema_name"], row["table_name"], key].append(row["content"])
    for table, key in KEYS.items():
        kept = defaultdict(list)
        for (row,) in site.sql(f"select content from {_every_one(table)}"):
            kept[_key(row, key)].append(row)
        for each in {k for schema, name, k in written if (schema, name) == ("curated", table)}:
            versions, what = kept.pop(each, []), f"{table} {each}"
            ends = [row.pop("replaced_at_utc", None) for row in versions]
            starts = [row["curated_at_utc"] for row in versions]
            versions = [_without(row, {"curator_departure"}) for row in versions]
            assert versions == written["curated", table, each], (
                f"{what}: a version is lost or doubled."
            )
            assert ends == [*starts[1:], None], f"{what}: periods from {starts} until {ends}."
            for one, other in pairwise(_without(row, {"curated_at_utc"}) for row in versions):
                assert one != other, f"{what} was written twice: {one}"
            in_mes = written["dbo", table, each]
            for values in (_without(row, OWN_COLUMNS) for row in versions):
                assert values in in_mes, f"{what}: made up, or older than the last: {values}"
                in_mes = in_mes[in_mes.index(values) :]
        assert not kept, f"{table} has versions that no build wrote: {list(kept)}"


def wrong_figures(site, plant):
    columns = "runtime_seconds, downtime_seconds, expected_qty, good_qty, rejected_qty"
    rows = site.sql(f"select ent_id, shift_start_utc, {columns} from curated_marts.fct_oee_shift")
    found, wanted = {row[:2]: row[2:] for row in rows}, plant.figures()
    for (line, start), figures in wanted.items():
        if (has := found.get((line, start))) != approx(figures):
            return f"Line {line} at {start} has {columns} {has}, and not {figures}."
    return len(rows) != len(wanted) and f"fct_oee_shift has {len(rows)} shifts of {len(wanted)}."


def check_figures(site, plant):
    assert not (wrong := wrong_figures(site, plant)), wrong


def check_rebuild(site):
    """With no service running."""
    before = {name: as_bag(site.rows(f"curated_marts.{name}")) for name in MARTS}
    site.sql("drop schema curated_marts cascade")
    site.command("run", "--once")
    for name, rows in before.items():
        rebuilt = as_bag(site.rows(f"curated_marts.{name}"))
        assert rows == rebuilt, f"{name} had {_one(rows - rebuilt)}, not {_one(rebuilt - rows)}."


def check_lake(site):
    listed = "select table_schema, table_name from information_schema.tables"
    tables = {
        name: site.rows(f"{schema}.{name}")
        for schema, name in site.sql(f"{listed} where table_schema ~ '^curated'")
        if is_published(name)
    }
    for name in differing(site.lake, tables):
        rows = as_bag(row | {"plant_id": PLANT} for row in tables[name])
        sent = as_bag(lake_rows(f"{site.lake}/{PLANT}/{name}"))
        raise AssertionError(
            f"{name}: the lake lacks {_one(rows - sent)}, and has {_one(sent - rows)}."
        )


def check_logs(site):
    for process in site.processes:
        assert "Traceback" not in process.log, f"{process.host}:\n{process.log}"
        for path in filter(Path.is_file, process.folder.rglob("*")):
            for secret in (PASSWORD, SECRET):
                assert secret.encode() not in path.read_bytes(), f"A password is in {path}."


def _one(bag):
    """One row of what as_bag() gives."""
    return next(
        ({name: value for name, value in row if value is not None} for row in bag), "nothing"
    )


def _key(row, names):
    return tuple(row[name] for name in names)


def _without(row, names):
    return {name: value for name, value in row.items() if name not in names}
