"""From a lake's rows back to the database's columns and values.

A value that its column's type cannot hold is kept as text in the column curator_exact, which is a
JSON object such as {"start_utc": "20260-01-01T06:00:00"}. A table gets it when it needs it.
"""

import json
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

EXACT = "curator_exact"
METADATA_PREFIX = "curator."


class Origin(NamedTuple):
    """A column as the database has it. It is kept in the metadata of the lake's column."""

    name: str
    # The dbt adapter whose type this is: duckdb, postgres or sqlserver.
    database: str
    sql_type: str
    collation: str
    # Counted from 1. It is 0 once the copy's table no longer has the column.
    place: int

    def as_metadata(self) -> dict[str, str]:
        return {METADATA_PREFIX + name: str(value) for name, value in self._asdict().items()}


def origin(field: pa.Field) -> Origin | None:
    """None for a column that the publisher adds, or that left the copy before origins were kept."""
    found = [(field.metadata or {}).get((METADATA_PREFIX + n).encode()) for n in Origin._fields]
    texts = [each.decode() for each in found if each is not None]
    if len(texts) < len(found):
        return None
    name, database, sql_type, collation, place = texts
    return Origin(name, database, sql_type, collation, int(place))


def exact_texts(rows: pa.Table, name: str, has_zone: bool = False) -> pa.Array:
    texts, odd = as_text(rows[name].combine_chunks()), odd_values(rows, name)
    if has_zone:
        texts = pc.binary_join_element_wise(texts, "+00", "")
    return texts if odd is None else pc.coalesce(odd, texts)


def odd_values(rows: pa.Table, name: str) -> pa.Array | None:
    """What curator_exact has for one column. None if it has nothing."""
    if EXACT not in rows.column_names:
        return None
    if not pc.any(pc.match_substring(rows[EXACT], f"{json.dumps(name)}:")).as_py():
        return None
    return pa.array([t and json.loads(t).get(name) for t in rows[EXACT].to_pylist()], pa.string())


def exact_column(odd: Mapping[str, pa.Array], count: int) -> pa.Array:
    """The inverse of odd_values(), for all columns."""
    if not odd:
        return pa.nulls(count, pa.string())
    names = sorted(odd)
    rows = zip(*(odd[name].to_pylist() for name in names), strict=True)
    found = (
        {n: text for n, text in zip(names, row, strict=True) if text is not None} for row in rows
    )
    return pa.array([json.dumps(each) if each else None for each in found], pa.string())


def as_text(values: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(values.type):
        return plain_times(values.cast(pa.timestamp("us")).cast(pa.string()))
    if pa.types.is_binary(values.type):
        found = values.to_pylist()
        return pa.array([None if b is None else f"\\x{b.hex()}" for b in found], pa.string())
    texts = values.cast(pa.string())
    if not pa.types.is_decimal(values.type):
        return texts
    if pc.any(pc.match_substring(texts, "E")).as_py():
        texts = pa.array([t and f"{Decimal(t):f}" for t in texts.to_pylist()], pa.string())
    return pc.replace_substring_regex(texts, r"(\.\d*[1-9])0+$|\.0+$", r"\1")


def plain_times(texts: pa.Array) -> pa.Array:
    """One spelling for each time, which every database reads whatever its language."""
    texts = pc.replace_substring_regex(texts, r"^(\d+-\d\d-\d\d) (\d\d:)", r"\1T\2")
    return pc.replace_substring_regex(texts, r"(T[\d:]{8})(?:(\.\d*[1-9])|\.)0*(\D|$)", r"\1\2\3")
