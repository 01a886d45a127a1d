"""`curator publish --verify`: compares every value in the lake with the copy."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import duckdb
import pyarrow as pa

from mes_curator.errors import CuratorError
from mes_curator.lake import plant
from mes_curator.lake.location import Lake, LakeDown
from mes_curator.publish.changes import EPOCH, MICROSECOND, STAMP, whole_table
from mes_curator.publish.claim import Claim, plant_id_of
from mes_curator.publish.lake_table import LakeTable
from mes_curator.publish.results import TABLE_FAULTS, cause_of
from mes_curator.publish.spool import spooled
from mes_curator.publish.survey import Survey
from mes_curator.publish.tables import CopyTable, describe
from mes_curator.publish.transfer import Transfer
from mes_curator.publish.values import conformed
from mes_curator.store.session import Session

SAMPLE_KEYS = 5
# A view sums anew in each query, and the last digits of a float depend on the order of the parts.
VIEW_TOLERANCE = 1e-10
SHORTENED = {
    pa.string(): "if(strlen({0}) < 64, {0}, sha256({0}))",
    pa.binary(): "if(octet_length({0}) < 64, {0}, encode(sha256({0})))",
}
# DuckDB does the comparing, and spills to the temporary folder past this.
SETTINGS: dict[str, Any] = {
    "memory_limit": "96MB",
    "threads": 1,
    "autoinstall_known_extensions": False,
}


@dataclass
class Comparison:
    table: str
    rows: int = 0
    # A row that differs counts on both sides.
    only_in_copy: int = 0
    only_in_lake: int = 0
    # Rows that differ, of keys that have changed since the table was last published.
    pending: int = 0
    sample: list[str] = field(default_factory=list)
    # Why it could not be compared.
    error: str | None = None

    def differs(self, allow_pending: bool) -> bool:
        is_behind = self.pending and not allow_pending
        return bool(self.error or self.only_in_copy or self.only_in_lake or is_behind)


def verify(session: Session, lake: Lake) -> tuple[list[Comparison], list[str]]:
    """Each table's comparison, and the names in the lake that the copy does not publish."""
    plant_id = plant_id_of(session)
    claim = Claim(session, lake, plant_id)
    if not claim.check():
        raise CuratorError(f"Nothing has been published as {plant_id} in {lake.uri}.")
    survey, comparisons = Survey(session, plant_id, claim.copy_id() or ""), []
    for table in filter(survey.should_exist, describe(session)):
        try:
            comparisons.append(_compare(survey, table, LakeTable(lake, plant_id, table.name)))
        except LakeDown:
            raise
        except (*TABLE_FAULTS, duckdb.Error) as error:
            comparisons.append(Comparison(table.name, error=cause_of(error)))
    if not comparisons:
        raise CuratorError("The copy has no table that this login can see, so none was compared.")
    known = {plant.TABLE, *(each.table for each in comparisons)}
    return comparisons, [name for name in lake.folders(plant_id) if name not in known]


def _compare(survey: Survey, table: CopyTable, in_lake: LakeTable) -> Comparison:
    transfer = survey.transfer(table, in_lake)
    session, schema, plant_id = transfer.session, transfer.schema, transfer.plant_id
    if in_lake.schema is None:
        raise CuratorError("The lake does not have it.")
    if schema != in_lake.schema:
        names = {f.name for f in set(schema) ^ set(in_lake.schema)} or {"their order"}
        raise CuratorError(f"The lake's columns differ: {', '.join(sorted(names))}.")
    with (
        spooled(session.engine, table, [whole_table(session, table)], schema, plant_id) as spool,
        tempfile.TemporaryDirectory(prefix="curator-") as folder,
        duckdb.connect(config=SETTINGS | {"temp_directory": folder}) as database,
    ):
        # Asked again, so that it has every change that the rows above can have.
        transfer = survey.transfer(table, in_lake)
        ours = (spool.read(part) for part in spool.parts)
        theirs = (conformed(in_lake.read(file), schema, "") for file in in_lake.files())
        database.register("in_copy", _numbered(schema, ours))
        database.register("in_lake", _numbered(schema, theirs))
        database.execute(f"""
            create table differing as
            select {", ".join(_compared(schema, table))}, sum(side) as surplus
            from (select *, 1 as side from in_copy union all select *, -1 as side from in_lake)
            group by all
            having sum(side) <> 0
        """)
        if table.described["kind"] == "view":
            _drop_rounding(database, schema)
        trimmed_through = survey.status(table, "versions_from_utc")
        return _count(database, transfer, Comparison(table.name, spool.rows), trimmed_through)


def _compared(schema: pa.Schema, table: CopyTable) -> Iterator[str]:
    """A long value stands as its digest, which is longer than any value that stands as itself."""
    key = {column.name.lower() for column in table.key}
    for place, each in enumerate(schema):
        shorter = SHORTENED.get(each.type) if each.name.lower() not in key else None
        yield f"{(shorter or '{0}').format(f'c{place}')} as c{place}"


def _drop_rounding(database: duckdb.DuckDBPyConnection, schema: pa.Schema) -> None:
    """Pairs the rows that differ only in floats, and drops the pairs that are close."""
    is_float = {f"c{n}": pa.types.is_floating(kind) for n, kind in enumerate(schema.types)}
    exact = ", ".join(name for name in is_float if not is_float[name])
    close = f" or abs(a.{{0}} - b.{{0}}) < {VIEW_TOLERANCE} * greatest(1, abs(a.{{0}}))"
    same = " and ".join(
        f"(a.{name} is not distinct from b.{name}{close.format(name) * is_float[name]})"
        for name in is_float
    )
    database.execute(f"""
        with ranked as (
            select *, rowid as id, row_number() over (
                partition by {exact}, surplus order by {", ".join(is_float)}
            ) as place
            from differing
        )
        delete from differing where rowid in (
            select a.id from ranked as a
            inner join ranked as b on a.surplus = -b.surplus and a.place = b.place and {same}
        )
    """)


def _count(
    database: duckdb.DuckDBPyConnection,
    transfer: Transfer,
    found: Comparison,
    trimmed_through: datetime | None,
) -> Comparison:
    table, names = transfer.table, [name.lower() for name in transfer.schema.names]
    key = [f"c{names.index(column.name.lower())}" for column in table.key]
    stamp = table.stamp and f"c{names.index(table.stamp.name.lower())}"
    if table.described["kind"] == "versions":
        is_trimmed = f"{stamp} <= ? and c{names.index('curator_departure')} is null"
        database.execute(
            f"delete from differing where surplus = -1 and {is_trimmed}", [trimmed_through]
        )

    has_pending = False
    if stamp and transfer.is_same_shape:
        mark = EPOCH + (transfer.since[STAMP] or 0) * MICROSECOND
        query = f"select {', '.join(key)} from differing where surplus > 0 and {stamp} > ?"
        database.execute(f"create table pending as {query}", [mark])
        has_pending = True
    elif not stamp and (changes := transfer.changes()) and changes.stale_keys:
        database.register("pending", changes.stale_keys.rename_columns(key))
        has_pending = True
    if has_pending:
        same = " and ".join(f"pending.{name} is not distinct from differing.{name}" for name in key)
        rows = f"from differing where exists (select 1 from pending where {same})"
        found.pending = _numbers(database, f"select sum(abs(surplus)) {rows}")[0]
        database.execute(f"delete {rows}")

    found.only_in_copy, found.only_in_lake = _numbers(
        database, "select sum(greatest(surplus, 0)), sum(greatest(-surplus, 0)) from differing"
    )
    if key:
        keys = f"select distinct {', '.join(key)} from differing order by all limit {SAMPLE_KEYS}"
        texts = database.execute(f"select concat_ws('/', *columns(*)) from ({keys})").fetchall()
        found.sample = [text for (text,) in texts]
    return found


def _numbers(database: duckdb.DuckDBPyConnection, query: str) -> list[int]:
    return [int(number or 0) for number in database.execute(query).fetchall()[0]]


def _numbered(schema: pa.Schema, tables: Iterable[pa.Table]) -> pa.RecordBatchReader:
    """The columns are c0, c1 and so on, so that no name of MES is in the SQL."""
    numbered = pa.schema((f"c{place}", each.type) for place, each in enumerate(schema))

    def batches() -> Iterator[pa.RecordBatch]:
        for rows in tables:
            yield from rows.rename_columns(numbered.names).cast(numbered).to_batches()
            pa.default_memory_pool().release_unused()

    return pa.RecordBatchReader.from_batches(numbered, batches())
