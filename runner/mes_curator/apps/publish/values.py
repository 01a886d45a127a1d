"""The database's values as those of the lake's columns."""

from collections.abc import Sequence
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from mes_curator.apps.publish.tables import PLANT_COLUMN, Column
from mes_curator.base.errors import CuratorError

ENDS_OF_TIME = {"infinity": "9999-12-31 23:59:59.999999", "-infinity": "0001-01-01 00:00:00"}


class Misfit(CuratorError):
    """A value that its column's type in the lake cannot hold, such as a decimal's NaN."""

    def __init__(self, column: str) -> None:
        super().__init__(f"The column {column} has a value that its type in the lake cannot hold.")
        self.column = column


def converted(values: Sequence[pa.Array], columns: Sequence[Column], schema: pa.Schema) -> pa.Table:
    """`values` has an array for each of `columns`. They get the name and type in `schema`."""
    fields = {field.name.lower(): field for field in schema}
    arrays = {}
    for array, column in zip(values, columns, strict=True):
        field = fields[column.name.lower()]
        try:
            is_text = pa.types.is_string(array.type)
            arrays[field.name] = _parsed(array, field.type) if is_text else array.cast(field.type)
        except pa.ArrowInvalid as error:
            raise Misfit(column.name) from error
    return pa.table(arrays)


def conformed(rows: pa.Table, schema: pa.Schema, plant_id: str) -> pa.Table:
    """With the columns of `schema`, in its types. One that `rows` lacks is null."""
    found = {name.lower(): rows[name] for name in rows.column_names}
    found.setdefault(PLANT_COLUMN, pa.repeat(plant_id, len(rows)))
    arrays = [found.get(field.name.lower(), pa.nulls(len(rows))) for field in schema]
    return pa.table([_cast(*each) for each in zip(arrays, schema, strict=True)], schema=schema)


def _cast(values: pa.ChunkedArray, field: pa.Field) -> pa.ChunkedArray:
    if values.null_count == len(values):
        return pa.nulls(len(values), field.type)
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        cast = values.cast(field.type)
        is_wider = (values.type, field.type) == (pa.float32(), pa.float64())
        # pyarrow's own check lets 5 become true, and rounds a double.
        if is_wider or field.type in (values.type, pa.string()):
            return cast
        if cast.cast(values.type).equals(values):
            return cast
    raise Misfit(field.name)


def _parsed(texts: pa.Array, wanted: pa.DataType) -> pa.Array:
    if pa.types.is_boolean(wanted):
        return pc.starts_with(texts, "t")
    if pa.types.is_binary(wanted):
        return pa.array([t and bytes.fromhex(t[2:]) for t in texts.to_pylist()], wanted)
    try:
        return texts.cast(wanted)
    except pa.ArrowInvalid:
        if not pa.types.is_temporal(wanted):
            raise
    for name, time in ENDS_OF_TIME.items():
        time = time[:10] if pa.types.is_date(wanted) else time + ("Z" if wanted.tz else "")
        texts = pc.if_else(pc.equal(texts, name), time, texts)
    # The lake keeps microseconds.
    return pc.replace_substring_regex(texts, r"(\.\d{6})\d+", r"\1").cast(wanted)
