"""`curator publish --verify`: compares every value in the lake with the copy."""

from dataclasses import dataclass, field

import duckdb
import pyarrow as pa

from mes_curator.apps.lake import plant
from mes_curator.apps.lake.exact import EXACT
from mes_curator.apps.lake.location import Lake, LakeDown
from mes_curator.apps.publish.changes import STAMP, select, time_of
from mes_curator.apps.publish.claim import Claim
from mes_curator.apps.publish.difference import difference, drop_rounding
from mes_curator.apps.publish.lake_table import LakeTable
from mes_curator.apps.publish.results import TABLE_FAULTS, cause_of
from mes_curator.apps.publish.spool import spooled
from mes_curator.apps.publish.tables import TIME, CopyTable, describe
from mes_curator.apps.publish.transfer import Transfer
from mes_curator.apps.publish.values import conformed, with_exact
from mes_curator.apps.publish.withholding import check_secret
from mes_curator.base.errors import CuratorError
from mes_curator.core.store.session import Session

SAMPLE_KEYS = 5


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
    claim, comparisons = Claim(session, lake), []
    if not (row := claim.check()):
        raise CuratorError(f"Nothing has been published as {claim.plant_id} in {lake.uri}.")
    for table in describe(session):
        try:
            in_lake = LakeTable(lake, claim.plant_id, table.name)
            check_secret(table, in_lake)
            comparisons.append(_compare(table, in_lake, row.copy_id))
        except LakeDown:
            raise
        except (*TABLE_FAULTS, duckdb.Error) as error:
            comparisons.append(Comparison(table.name, error=cause_of(error)))
    if not comparisons:
        raise CuratorError("The copy has no table that this login can see, so none was compared.")
    known = {plant.TABLE, *(each.table for each in comparisons)}
    return comparisons, [name for name in lake.folders(claim.plant_id) if name not in known]


def _compare(table: CopyTable, in_lake: LakeTable, copy_id: str) -> Comparison:
    schema = Transfer(table, in_lake, copy_id).schema
    if in_lake.schema is None:
        raise CuratorError("The lake does not have it.")
    if schema != in_lake.schema:
        names = {f.name for f in set(schema) ^ set(in_lake.schema)} or {"their order"}
        raise CuratorError(f"The lake's columns differ: {', '.join(sorted(names))}.")
    # DuckDB would show and compare times in this machine's zone.
    plain = pa.timestamp("us")
    schema = with_exact(pa.schema(f.with_type(plain) if f.type == TIME else f for f in schema))
    # Each column's name in `differing`.
    named = {name.lower(): f"c{place}" for place, name in enumerate(schema.names)}
    key = [named[column.name.lower()] for column in table.key]
    with spooled(table, [select(table)], schema, in_lake.plant_id) as spool:
        # Asked again, so that it has every change that the rows above can have.
        transfer, files = Transfer(table, in_lake, copy_id), in_lake.files()
        rows = spool.rows + sum(file.summary.rows for file in files)
        ours = (spool.read(part) for part in spool.parts)
        theirs = (conformed(in_lake.read(file), schema, "") for file in files)
        with difference(schema, key, rows, ours, theirs) as database:
            if table.described["kind"] == "view":
                drop_rounding(database, schema)
            if table.described["kind"] == "versions":
                # Those that the copy has trimmed.
                database.execute(
                    f"delete from differing where surplus = -1 and {named['replaced_at_utc']} <= ? "
                    f"and {named['curator_departure']} is null",
                    [table.status.get("versions_from_utc")],
                )
            stamp = named[table.stamp.name.lower()] if table.stamp else None
            pending = _drop_pending(database, transfer, key, stamp)
            sums = "select sum(greatest(surplus, 0)), sum(greatest(-surplus, 0)) from differing"
            only_in_copy, only_in_lake = _numbers(database, sums)
            sample = _first_keys(database, key) if key else []
    return Comparison(table.name, spool.rows, only_in_copy, only_in_lake, pending, sample)


def _drop_pending(
    database: duckdb.DuckDBPyConnection, transfer: Transfer, key: list[str], stamp: str | None
) -> int:
    """Drops the rows of the keys that the next pass would send, and counts them."""
    if stamp and transfer.is_same_shape:
        query = f"select {', '.join(key)} from differing where surplus > 0 and {stamp} > ?"
        database.execute(f"create table pending as {query}", [time_of(transfer.since[STAMP] or 0)])
    elif not stamp and (changes := transfer.changes()) and changes.stale_keys:
        stale = changes.stale_keys.drop_columns(EXACT)
        plain = [pa.timestamp("us") if kind == TIME else kind for kind in stale.schema.types]
        database.register(
            "pending", stale.rename_columns(key).cast(pa.schema(zip(key, plain, strict=True)))
        )
    else:
        return 0
    same = " and ".join(f"pending.{name} is not distinct from differing.{name}" for name in key)
    rows = f"from differing where exists (select 1 from pending where {same})"
    (count,) = _numbers(database, f"select sum(abs(surplus)) {rows}")
    database.execute(f"delete {rows}")
    return count


def _first_keys(database: duckdb.DuckDBPyConnection, key: list[str]) -> list[str]:
    keys = f"select distinct {', '.join(key)} from differing order by all limit {SAMPLE_KEYS}"
    texts = database.execute(f"select concat_ws('/', *columns(*)) from ({keys})").fetchall()
    return [text for (text,) in texts]


def _numbers(database: duckdb.DuckDBPyConnection, query: str) -> list[int]:
    return [int(number or 0) for number in database.execute(query).fetchall()[0]]
