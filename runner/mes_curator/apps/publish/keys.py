"""Tells which rows have the same key, even if the key's type has changed or cannot hold it."""

from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from mes_curator.apps.lake.exact import odd_values, origin
from mes_curator.apps.publish.values import conformed, with_exact


class Keys:
    def __init__(self, names: Sequence[str], schema: pa.Schema, in_lake: pa.Schema | None) -> None:
        before = {field.name.lower(): field.type for field in in_lake or ()}
        # A table with no origins was written before exact values were kept.
        has_exact = any(map(origin, in_lake or ()))
        fields, self._exact, self.were_text = [], [], False
        for name in names:
            kind = schema.field(name).type
            old = before.get(name.lower(), kind)
            # A time or a number has many spellings, so it is not compared as text.
            fields.append(pa.field(name, old if pa.types.is_string(kind) else kind))
            self.were_text |= pa.types.is_string(old) and old != kind
            may_be_odd = pa.types.is_temporal(fields[-1].type) or pa.types.is_decimal(
                fields[-1].type
            )
            if (has_exact or pa.types.is_string(old)) and (may_be_odd or old != kind):
                self._exact.append(name)
        self._names, self._schema = names, with_exact(pa.schema(fields))

    def of(self, rows: pa.Table) -> pa.Array:
        """One value for each row, which only the rows of its key have."""
        rows = conformed(rows, self._schema, "")
        odd, none = (odd_values(rows, n) for n in self._exact), pa.nulls(len(rows), pa.string())
        typed = [rows[name].combine_chunks() for name in self._names]
        return _joined([*typed, *(none if texts is None else texts for texts in odd)])

    def spellings(self, rows: pa.Table) -> pa.Array:
        """The same, but by the text that the rows have."""
        names = {name.lower() for name in self._names}
        return _joined([rows[n].combine_chunks() for n in rows.schema.names if n.lower() in names])

    def latest_spellings(self, files: Iterable[pa.Table], stamp: str) -> pa.Array:
        """An earlier release doubled rows when it made a key text. These are the ones to keep."""
        found = pa.concat_tables(
            pa.table({"key": self.of(rows), "text": self.spellings(rows), "stamp": rows[stamp]})
            for rows in files
        )
        groups = found.sort_by("stamp").group_by("key", use_threads=False)
        return groups.aggregate([("text", "last")])["text_last"].combine_chunks()


def _joined(columns: Sequence[pa.Array]) -> pa.Array:
    """Null is a value too."""
    if len(columns) == 1:
        return columns[0]
    parts = []
    for values in columns:
        if pa.types.is_timestamp(values.type):
            values = values.cast(pa.int64())
        if not pa.types.is_binary(values.type):
            values = values.cast(pa.string()).cast(pa.binary())
        parts += [pc.binary_length(values).cast(pa.string()).cast(pa.binary()), values]
    return pc.binary_join_element_wise(*parts, b":", null_handling="replace")
