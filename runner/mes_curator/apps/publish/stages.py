"""A large table's first publish is committed in stages, so that one that is killed goes on."""

from collections.abc import Callable, Mapping

import pyarrow as pa

from mes_curator.apps.publish.changes import COPY, SHAPE, STAMP, digest, select, time_of
from mes_curator.apps.publish.lake_table import LakeTable
from mes_curator.apps.publish.reading import Statement
from mes_curator.apps.publish.tables import CopyTable
from mes_curator.core.store.database import fetch

STAGE_ROWS = 200_000
# The mark that has the highest key that a stage has sent.
SENT_THROUGH = "sent through"


def send_stages(
    table: CopyTable,
    in_lake: LakeTable,
    now: Mapping[str, int],
    send: Callable[[Statement, dict[str, int]], None],
) -> Statement:
    """Has `send` commit each stage but the last, and returns the statement for the rest.

    Until that is committed the table has another shape, so that nobody takes it for whole.
    """
    stamp, key = table.stamp, table.key
    if not (stamp and key and pa.types.is_integer(key[0].type)):
        return select(table)
    marks = {COPY: now[COPY], SHAPE: digest(now[SHAPE], "in stages")}
    found = in_lake.marks([*marks, STAMP, SENT_THROUGH])
    began, last = found.pop(STAMP), found.pop(SENT_THROUGH)
    began = now[STAMP] if began is None else began
    if in_lake.schema is not None and (found != marks or began > now[STAMP]):
        return select(table)

    first = key[0].sql
    while (end := end_of_stage(table, rest := _after(first, last))) is not None:
        send(
            select(table, f"{rest} and {first} <= {end}"), marks | {STAMP: began, SENT_THROUGH: end}
        )
        last = end
    if last is None:
        return select(table)
    time = f"cast('{time_of(began).isoformat(timespec='microseconds')}' as {stamp.sql_type})"
    edited = f" or {stamp.sql} > {time}" if began < now[STAMP] else ""
    return select(table, f"{rest} or {first} is null{edited}")


def end_of_stage(table: CopyTable, rest: str) -> int | None:
    """None if the rows of `rest` do not fill one."""
    first = table.key[0].sql
    query = f"select {first} from {table.described['relation']} where {rest} order by {first}"
    found = fetch(
        table.session.engine, f"{query} offset {STAGE_ROWS - 1} rows fetch next 1 rows only"
    )
    return int(found[0][0]) if found else None


def _after(column: str, value: int | None) -> str:
    return f"{column} is not null" if value is None else f"{column} > {value}"
