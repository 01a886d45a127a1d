"""Takes out of a lake's table what it holds in clear, and should not.

The files are rewritten as they are, since they have rows that the copy no longer has.
"""

import json
from collections.abc import Callable, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from mes_curator.apps.lake.exact import EXACT, exact_texts
from mes_curator.apps.publish.files import pack
from mes_curator.apps.publish.hashing import HASH, SECRET, VARIABLE, hashed, secret, secret_marks
from mes_curator.apps.publish.lake_table import LakeTable
from mes_curator.apps.publish.tables import TIME, CopyTable
from mes_curator.apps.publish.values import conformed
from mes_curator.base.errors import SetupError


def check_secret(table: CopyTable, in_lake: LakeTable) -> None:
    if not table.hashed:
        return
    secret()
    has_hashes = any(name.lower() in table.hashed for name in _names(in_lake))
    if has_hashes and in_lake.marks([SECRET])[SECRET] not in (None, secret_marks()[SECRET]):
        raise SetupError(
            f"The lake's hashes were made with another {VARIABLE}. Set the earlier secret again, "
            "or see docs/how-to/personal-data.md for how to change it."
        )


def withhold(table: CopyTable, in_lake: LakeTable, is_same_shape: bool) -> bool:
    """Goes before each transfer. Returns whether it has committed."""
    check_secret(table, in_lake)
    withheld = table.described["withheld"]
    # For a restore.
    in_lake.description = json.dumps({"withheld": withheld}, sort_keys=True)
    found = {name: withheld[name.lower()] for name in _names(in_lake) if name.lower() in withheld}
    if is_same_shape or not found or in_lake.schema is None:
        return False

    def change(rows: pa.Table) -> pa.Table:
        for name in filter(found.__contains__, rows.column_names):
            if found[name] == "left out":
                rows = rows.drop_columns(name)
            else:
                rows = rows.set_column(
                    rows.column_names.index(name), name, _hidden(exact_texts(rows, name))
                )
        return without_exact(rows, lambda name, _: name in found)

    schema = change(in_lake.schema.empty_table()).schema
    rewrite(in_lake, schema, change, secret_marks() if table.hashed else {})
    return True


def rewrite(
    in_lake: LakeTable,
    schema: pa.Schema,
    change: Callable[[pa.Table], pa.Table] | None,
    marks: Mapping[str, int],
) -> None:
    """Always commits, so that a publisher that has read the table before has to begin again.

    `change` returns the very rows that it was given if it has nothing to change.
    """
    added, removed = [], []
    if in_lake.has_old_protocol:
        schema = pa.schema(
            f.with_type(TIME) if pa.types.is_timestamp(f.type) else f for f in schema
        )
    rewrites_all = in_lake.needs_rewrite(schema)
    for file in in_lake.files() if change or rewrites_all else ():
        before = in_lake.read(file)
        after = change(before) if change else before
        if rewrites_all or after is not before:
            after = conformed(after, schema, in_lake.plant_id)
            added.append(in_lake.upload(*pack(after)))
            removed.append(file)
    in_lake.commit(schema, added, removed, marks)


def without_exact(rows: pa.Table, goes: Callable[[str, str], bool]) -> pa.Table:
    """Without the entries of curator_exact for whose column and text `goes` holds."""
    if EXACT not in rows.column_names:
        return rows
    before = [json.loads(text or "{}") for text in rows[EXACT].to_pylist()]
    after = [{n: text for n, text in each.items() if not goes(n, text)} for each in before]
    if after == before:
        return rows
    texts = pa.array([json.dumps(each) if each else None for each in after], pa.string())
    return rows.set_column(rows.column_names.index(EXACT), EXACT, texts)


def _hidden(texts: pa.Array) -> pa.Array:
    """What is a hash already stays."""
    return pc.if_else(pc.match_substring_regex(texts, HASH), texts, hashed(texts))


def _names(in_lake: LakeTable) -> list[str]:
    return [] if in_lake.schema is None else list(in_lake.schema.names)
