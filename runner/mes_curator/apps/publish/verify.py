"""`curator publish --verify`: compares every value in the lake with the copy."""

from dataclasses import dataclass, field
from datetime import datetime

import duckdb

from mes_curator.apps.lake import plant
from mes_curator.apps.lake.location import Lake, LakeDown
from mes_curator.apps.publish.changes import EPOCH, MICROSECOND, STAMP, whole_table
from mes_curator.apps.publish.claim import Claim, plant_id_of
from mes_curator.apps.publish.difference import difference, drop_rounding
from mes_curator.apps.publish.lake_table import LakeTable
from mes_curator.apps.publish.results import TABLE_FAULTS, cause_of
from mes_curator.apps.publish.spool import spooled
from mes_curator.apps.publish.survey import Survey
from mes_curator.apps.publish.tables import CopyTable, describe
from mes_curator.apps.publish.transfer import Transfer
from mes_curator.apps.publish.values import conformed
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
    with spooled(session.engine, table, [whole_table(session, table)], schema, plant_id) as spool:
        # Asked again, so that it has every change that the rows above can have.
        transfer, files = survey.transfer(table, in_lake), in_lake.files()
        rows = spool.rows + sum(file.summary.rows for file in files)
        ours = (spool.read(part) for part in spool.parts)
        theirs = (conformed(in_lake.read(file), schema, "") for file in files)
        with difference(schema, _key(transfer), rows, ours, theirs) as database:
            if table.described["kind"] == "view":
                drop_rounding(database, schema)
            trimmed_through = survey.status(table, "versions_from_utc")
            return _count(database, transfer, Comparison(table.name, spool.rows), trimmed_through)


def _column(transfer: Transfer, name: str) -> str:
    """Its name in `differing`."""
    return f"c{[each.lower() for each in transfer.schema.names].index(name.lower())}"


def _key(transfer: Transfer) -> list[str]:
    return [_column(transfer, column.name) for column in transfer.table.key]


def _count(
    database: duckdb.DuckDBPyConnection,
    transfer: Transfer,
    found: Comparison,
    trimmed_through: datetime | None,
) -> Comparison:
    table, key = transfer.table, _key(transfer)
    stamp = table.stamp and _column(transfer, table.stamp.name)
    if table.described["kind"] == "versions":
        is_trimmed = f"{stamp} <= ? and {_column(transfer, 'curator_departure')} is null"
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
