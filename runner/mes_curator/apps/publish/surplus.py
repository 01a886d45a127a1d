"""Counts the curated rows that a lake has and the copy lacks, as after a loss or a restore."""

from mes_curator.apps.publish.changes import STAMP, digest, time_of
from mes_curator.apps.publish.tables import CopyTable
from mes_curator.apps.publish.transfer import Transfer
from mes_curator.core.store.database import fetch
from mes_curator.ops.checks.lakes import RowCount

# A larger table is counted only when it is read whole, or its `basis` has changed.
MOST_ROWS_TO_COUNT_EACH_TIME = 1_000_000


def counted(transfer: Transfer, in_lake: int, is_whole: bool, before: RowCount | None) -> RowCount:
    """The transfer has been sent, and has left that many rows `in_lake`."""
    table = transfer.table
    before = before or RowCount(more=0, accepted=0, basis=None)
    # It moves when the table is loaded anew. The stamp is another if the whole copy was restored.
    history = table.status.get("versions_from_utc")
    basis: int | None = digest(transfer.now[STAMP], history)
    is_known = not is_whole and before["basis"] == digest(transfer.since[STAMP], history)
    if is_known and in_lake > MOST_ROWS_TO_COUNT_EACH_TIME:
        return before | {"basis": basis}
    sent, rows = count_rows(table, transfer.now[STAMP])
    # A row that was written since the transfer began may be new, or an edit of one that it sent.
    least, most = max(in_lake - rows, 0), max(in_lake - sent, 0)
    more = min(max(before["more"], least), most)
    accepted = min(before["accepted"], more)
    return RowCount(more=more, accepted=accepted, basis=basis if least == most else None)


def count_rows(table: CopyTable, stamp: int) -> tuple[int, int]:
    """Those that were last written up to `stamp`, and all."""
    assert table.stamp
    time = f"cast('{time_of(stamp).isoformat(timespec='microseconds')}' as {table.stamp.sql_type})"
    later = f"count(case when {table.stamp.sql} > {time} then 1 end)"
    query = f"select {later} as later, count(*) as row_count from {table.described['relation']}"
    (found,) = fetch(table.session.engine, query)
    return found.row_count - found.later, found.row_count
