"""Rows as Parquet files, with the least and greatest value of each column."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

# An edit rewrites the file that has its row, and one file at a time is in memory.
FILE_ROWS, FILE_BYTES = 100_000, 24_000_000
LONGEST_BOUND = 64
MILLISECOND = timedelta(milliseconds=1)


class Span(NamedTuple):
    """No value is outside it. Both ends are None where they are not known."""

    low: Any = None
    high: Any = None
    nulls: int | None = None

    def meets(self, other: "Span") -> bool:
        if self.low is None or other.low is None or (self.nulls != 0 and other.nulls != 0):
            return True
        return bool(self.low <= other.high and other.low <= self.high)

    def holds(self, values: pa.ChunkedArray) -> pa.ChunkedArray:
        """For each value, whether it may be among the span's."""
        if self.low is None:
            return pc.is_valid(pc.is_valid(values))
        low, high = (pa.scalar(end, values.type) for end in (self.low, self.high))
        is_within = pc.and_(pc.greater_equal(values, low), pc.less_equal(values, high))
        return is_within.fill_null(self.nulls != 0)


@dataclass(frozen=True)
class Summary:
    rows: int
    spans: dict[str, Span]
    # It is at least half as large as a file may be, so it is not compacted.
    is_full: bool

    def span(self, column: str) -> Span:
        return self.spans.get(column, Span())

    @classmethod
    def of_stats(cls, text: str, fields: Iterable[pa.Field], is_full: bool) -> "Summary":
        stats, spans = json.loads(text), {}
        low, high, nulls = (stats.get(n) or {} for n in ("minValues", "maxValues", "nullCount"))
        for field in fields:
            if None not in (ends := (low.get(field.name), high.get(field.name))):
                least, most = (_from_json(end, field.type) for end in ends)
                spans[field.name] = Span(least, most, nulls.get(field.name))
        return cls(stats.get("numRecords") or 0, spans, is_full)

    def as_stats(self) -> str:
        """As the log of a Delta table has them, for readers to skip files by."""
        known = {name: span for name, span in self.spans.items() if span.low is not None}
        return json.dumps(
            {
                "numRecords": self.rows,
                "minValues": {name: span.low for name, span in known.items()},
                "maxValues": {name: span.high for name, span in known.items()},
                "nullCount": {name: span.nulls for name, span in self.spans.items()},
            },
            default=_as_json,
        )


class Packer:
    """Gathers rows, and gives `emit` each file that they fill."""

    def __init__(self, emit: Callable[[bytes, Summary], None]) -> None:
        self._emit = emit
        self._waiting: list[pa.Table] = []
        self._rows = self._bytes = 0

    def add(self, rows: pa.Table) -> None:
        self._waiting.append(rows)
        self._rows, self._bytes = self._rows + len(rows), self._bytes + rows.nbytes
        while self._rows >= FILE_ROWS or self._bytes >= FILE_BYTES:
            self._write(min(FILE_ROWS, 1 + self._rows * FILE_BYTES // self._bytes))

    def finish(self) -> None:
        if self._rows:
            self._write(self._rows)

    def _write(self, count: int) -> None:
        waiting = pa.concat_tables(self._waiting)
        rows, rest = waiting.slice(0, count), waiting.slice(count)
        self._waiting = [rest] if len(rest) else []
        self._rows, self._bytes = len(rest), rest.nbytes if len(rest) else 0
        self._emit(*pack(rows))


def pack(rows: pa.Table) -> tuple[bytes, Summary]:
    content = pa.BufferOutputStream()
    pq.write_table(rows, content, store_schema=False)
    spans = {name: _span(rows[name]) for name in rows.column_names}
    is_full = 2 * len(rows) >= FILE_ROWS or 2 * rows.nbytes >= FILE_BYTES
    return content.getvalue().to_pybytes(), Summary(len(rows), spans, is_full)


def _span(values: pa.ChunkedArray) -> Span:
    """Only of the types whose bounds every reader of Delta Lake takes in the same way."""
    kind, unknown = values.type, Span(nulls=values.null_count)
    is_whole = pa.types.is_integer(kind) or (pa.types.is_decimal(kind) and not kind.scale)
    if not (is_whole or pa.types.is_temporal(kind) or pa.types.is_string(kind)):
        return unknown
    try:
        low, high = (end.as_py() for end in pc.min_max(values).values())
        if isinstance(low, datetime):
            low, high = _whole_milliseconds(low), _whole_milliseconds(high + MILLISECOND)
    except (OverflowError, ValueError):
        return unknown
    if isinstance(low, str) and max(len(low), len(high)) > LONGEST_BOUND:
        return unknown
    return Span(low, high, values.null_count)


def _whole_milliseconds(time: datetime) -> datetime:
    return time.replace(microsecond=time.microsecond // 1000 * 1000)


def _as_json(value: date | Decimal) -> str | int:
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return value.isoformat() if isinstance(value, date) else int(value)


def _from_json(value: Any, kind: pa.DataType) -> object:
    if pa.types.is_timestamp(kind):
        return datetime.fromisoformat(value.replace("Z", "+00:00"))
    if pa.types.is_date(kind):
        return date.fromisoformat(value)
    return Decimal(value) if pa.types.is_decimal(kind) else value
