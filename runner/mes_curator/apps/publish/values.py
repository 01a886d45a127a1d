"""The database's values as those of the lake's columns. lake/exact.py has the way back."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Context, Decimal

import pyarrow as pa
import pyarrow.compute as pc

from mes_curator.apps.lake.exact import (
    EXACT,
    as_text,
    exact_column,
    exact_texts,
    odd_values,
    plain_times,
)
from mes_curator.apps.publish.tables import PLANT_COLUMN, Column
from mes_curator.base.errors import CuratorError

# What stands for a time outside the years 1 to 9999.
ENDS_OF_TIME = {r"^-(infinity|\d+-)|\d \(?BC": datetime.min, r"^(infinity|\d{5,}-)": datetime.max}
BOOLEANS = pa.array(["t", "true", "f", "false"])
NO_FIT = (ValueError, pa.ArrowNotImplementedError)

# Values in a column's type, and the text of those that it does not hold exactly, if there are any.
Fitted = tuple[pa.Array, pa.Array | None]


class Misfit(CuratorError):
    """A value needs the column curator_exact, which its table does not have."""

    def __init__(self) -> None:
        super().__init__("It has a value that its column's type in the lake cannot hold.")


def converted(values: Sequence[pa.Array], columns: Sequence[Column], schema: pa.Schema) -> pa.Table:
    """`values` has an array for each of `columns`. They get the name and type in `schema`."""
    fields = {field.name.lower(): field for field in schema}
    arrays, odd = {}, {}
    for array, column in zip(values, columns, strict=True):
        field = fields[column.name.lower()]
        arrays[field.name], texts = _fitted(array, field.type)
        if texts is not None:
            if pa.types.is_integer(field.type):
                raise CuratorError("Its columns have just changed. The next pass sends it.")
            odd[field.name] = texts
    return pa.table(arrays | {EXACT: exact_column(odd, len(values[0]) if values else 0)})


def conformed(rows: pa.Table, schema: pa.Schema, plant_id: str) -> pa.Table:
    """With the columns of `schema`, in its types. One that `rows` lacks is null."""
    names = {name.lower(): name for name in rows.column_names}
    found = {f: names[f.name.lower()] for f in schema if f.name.lower() in names.keys() - {EXACT}}
    is_as_it_is = {EXACT} <= {*names} & {*schema.names} and all(
        (name, rows[name].type) == (field.name, field.type) for field, name in found.items()
    )
    arrays, odd = {PLANT_COLUMN: pa.repeat(plant_id, len(rows))}, {}
    for field, name in found.items():
        arrays[field.name], texts = (rows[name], None) if is_as_it_is else _moved(rows, name, field)
        if texts is not None:
            odd[field.name] = texts
    if odd and EXACT not in schema.names:
        raise Misfit
    arrays[EXACT] = rows[EXACT] if is_as_it_is else exact_column(odd, len(rows))
    columns = [arrays[f.name] if f.name in arrays else pa.nulls(len(rows), f.type) for f in schema]
    return pa.table(columns, schema=schema)


def with_exact(schema: pa.Schema) -> pa.Schema:
    return schema if EXACT in schema.names else schema.append(pa.field(EXACT, pa.string()))


def _moved(rows: pa.Table, name: str, field: pa.Field) -> Fitted:
    values, odd = rows[name], odd_values(rows, name)
    if values.type == field.type:
        return values, odd
    return _fitted(values.combine_chunks() if odd is None else exact_texts(rows, name), field.type)


def _fitted(values: pa.Array, wanted: pa.DataType) -> Fitted:
    with suppress(*NO_FIT):
        return _cast(values, wanted), None
    if pa.types.is_string(values.type) and pa.types.is_temporal(wanted):
        texts = plain_times(values)
        fitted, is_odd = _nearest_times(texts, wanted)
    elif pa.types.is_decimal(wanted):
        texts = as_text(values)
        fitted, is_odd = _nearest_numbers(texts, wanted)
    else:
        texts, fitted = as_text(values), _or_null(values, wanted)
        is_odd = fitted.is_null()
    odd = pc.if_else(is_odd, texts, None)
    return fitted, None if odd.null_count == len(odd) else odd


def _cast(values: pa.Array, wanted: pa.DataType) -> pa.Array:
    """Raises one of NO_FIT unless it changes no value."""
    if values.null_count == len(values):
        return pa.nulls(len(values), wanted)
    if values.type == wanted or (values.type, wanted) == (pa.float32(), pa.float64()):
        return values.cast(wanted)
    if pa.types.is_string(wanted):
        return as_text(values)
    if pa.types.is_string(values.type):
        return _parsed(values, wanted)
    # pyarrow's own check lets 5 become true, and rounds a double.
    if not (cast := values.cast(wanted)).cast(values.type).equals(values):
        raise ValueError
    return cast


def _parsed(texts: pa.Array, wanted: pa.DataType) -> pa.Array:
    if pa.types.is_boolean(wanted):
        if (places := pc.index_in(texts, BOOLEANS)).null_count > texts.null_count:
            raise ValueError
        return pc.less(places, 2)
    if pa.types.is_binary(wanted):
        if not pc.all(pc.starts_with(texts, "\\x")).as_py():
            raise ValueError
        return pa.array([t and bytes.fromhex(t[2:]) for t in texts.to_pylist()], wanted)
    if pa.types.is_timestamp(wanted):
        # A time with no zone keeps its digits.
        with suppress(pa.ArrowInvalid):
            return texts.cast(pa.timestamp("us")).cast(wanted)
        return texts.cast(pa.timestamp("us", "UTC")).cast(wanted)
    if pa.types.is_decimal(wanted):
        # pyarrow lets a number of more than 38 digits wrap around.
        whole, scale = wanted.precision - wanted.scale, wanted.scale
        fits = rf"^-?0*\d{{0,{whole}}}(\.\d{{0,{scale}}})?$"
        if not pc.all(pc.match_substring_regex(texts, fits)).as_py():
            raise ValueError
    return texts.cast(wanted)


def _or_null(values: pa.Array, wanted: pa.DataType) -> pa.Array:
    with suppress(*NO_FIT):
        return _cast(values, wanted)
    if not (half := len(values) // 2):
        return pa.nulls(1, wanted)
    return pa.concat_arrays([_or_null(values[:half], wanted), _or_null(values[half:], wanted)])


def _nearest_times(texts: pa.Array, wanted: pa.DataType) -> tuple[pa.Array, pa.Array]:
    # The lake keeps microseconds.
    cut = pc.replace_substring_regex(texts, r"(\.\d{6})\d+", r"\1")
    is_outside = pc.match_substring_regex(texts, "|".join(ENDS_OF_TIME))
    times = _or_null(pc.if_else(is_outside, None, cut), wanted)
    is_odd = pc.or_(times.is_null(), pc.not_equal(cut, texts))
    for pattern, time in ENDS_OF_TIME.items():
        end = pa.scalar(time.date() if pa.types.is_date(wanted) else time, wanted)
        times = pc.coalesce(times, pc.if_else(pc.match_substring_regex(texts, pattern), end, None))
    return times, is_odd


def _nearest_numbers(texts: pa.Array, wanted: pa.DataType) -> tuple[pa.Array, pa.Array]:
    context, step = Context(wanted.precision, traps=[]), Decimal(1).scaleb(-wanted.scale)
    numbers, is_odd = [], []
    for text in texts.to_pylist():
        number = Decimal(text or "NaN", context)
        rounded = number.quantize(step, context=context)
        numbers.append(rounded if rounded.is_finite() else None)
        is_odd.append(not rounded.is_finite() or rounded != number)
    return pa.array(numbers, wanted), pa.array(is_odd, pa.bool_())
