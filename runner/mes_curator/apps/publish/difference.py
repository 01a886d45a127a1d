"""The rows that two large tables do not share, found with little memory.

They are left in DuckDB's table `differing`. Its `surplus` is how many more times the copy has a row
than the lake. Its other columns are c0, c1 and so on, so that no name of MES is in the SQL.
"""

import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

MEMORY_LIMIT = "96MB"
# Equal rows share a bucket, which is a temporary file. DuckDB gets one at a time.
BUCKET_VALUES, MOST_BUCKETS = 5_000_000, 200
# A long value stands as its digest, which is longer than any value that stands as itself.
SHORTENED = {
    pa.string(): "if(strlen({0}) < 64, {0}, sha256({0}))",
    pa.binary(): "if(octet_length({0}) < 64, {0}, encode(sha256({0})))",
}
# A view sums anew in each query, and the last digits of a float depend on the order of the parts.
TOLERANCE = 1e-10


@contextmanager
def difference(
    schema: pa.Schema,
    key: Collection[str],
    rows: int,
    in_copy: Iterable[pa.Table],
    in_lake: Iterable[pa.Table],
) -> Iterator[duckdb.DuckDBPyConnection]:
    """The two sides have about `rows` between them. The columns of `key` keep their values."""
    names = [f"c{place}" for place in range(len(schema))]
    values = ", ".join(
        f"{'{0}' if name in key else SHORTENED.get(kind, '{0}')} as {{0}}".format(name)
        for name, kind in zip(names, schema.types, strict=True)
    )
    count = min(1 + rows * len(names) // BUCKET_VALUES, MOST_BUCKETS)
    with tempfile.TemporaryDirectory(prefix="curator-") as folder, _connect(folder) as database:

        def bucketed(chunk: pa.Table, side: int) -> pa.Table:
            database.register("chunk", chunk.rename_columns(names))
            bucket = f"hash({', '.join(names)}) % {count} as bucket"
            query = f"select *, {side} as side, {bucket} from (select {values} from chunk)"
            return database.sql(query).to_arrow_table()

        sides = ((chunk, n) for n, chunks in ((1, in_copy), (-1, in_lake)) for chunk in chunks)
        paths = [Path(folder, f"bucket-{number}") for number in range(count)]
        shape = bucketed(schema.empty_table(), 1).schema
        _scatter((bucketed(*each) for each in sides), shape, paths)
        for number, path in enumerate(paths):
            with pa.OSFile(str(path)) as file:
                database.register("chunk", pa.ipc.open_stream(file))
                database.execute(f"""
                    {"insert into differing" if number else "create table differing as"}
                    select {", ".join(names)}, sum(side) as surplus from chunk
                    group by all
                    having sum(side) <> 0
                """)
        yield database


def drop_rounding(database: duckdb.DuckDBPyConnection, schema: pa.Schema) -> None:
    """Pairs the rows that differ only in floats, and drops the pairs that are close."""
    is_float = {f"c{n}": pa.types.is_floating(kind) for n, kind in enumerate(schema.types)}
    exact = ", ".join(name for name in is_float if not is_float[name])
    close = f" or abs(a.{{0}} - b.{{0}}) < {TOLERANCE} * greatest(1, abs(a.{{0}}))"
    same = " and ".join(
        f"(a.{name} is not distinct from b.{name}{close.format(name) * is_float[name]})"
        for name in is_float
    )
    database.execute(f"""
        with ranked as (
            select *, rowid as id, row_number() over (
                partition by {exact}, surplus order by {", ".join(is_float)}
            ) as place
            from differing
        )
        delete from differing where rowid in (
            select a.id from ranked as a
            inner join ranked as b on a.surplus = -b.surplus and a.place = b.place and {same}
        )
    """)


def _connect(folder: str) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(
        config={
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": folder,
            "threads": 1,
            "autoinstall_known_extensions": False,
        }
    )


def _scatter(chunks: Iterable[pa.Table], schema: pa.Schema, paths: list[Path]) -> None:
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with ExitStack() as stack:
        files = [stack.enter_context(pa.OSFile(str(path), "wb")) for path in paths]
        writers = [
            stack.enter_context(pa.ipc.new_stream(f, schema, options=options)) for f in files
        ]
        for chunk in chunks:
            for number, writer in enumerate(writers):
                writer.write_table(chunk.filter(pc.equal(chunk["bucket"], number)))
            pa.default_memory_pool().release_unused()
