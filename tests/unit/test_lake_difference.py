"""What `publish --verify` finds between two tables, with no lake and no database."""

import random
from collections import Counter

import pyarrow as pa

from mes_curator.apps.publish import difference as module
from mes_curator.apps.publish.difference import difference

SCHEMA = pa.schema({"key": pa.string(), "n": pa.int32(), "text": pa.string(), "b": pa.binary()})


def test_the_surplus_of_each_key_is_that_of_plain_counts(monkeypatch):
    monkeypatch.setattr(module, "BUCKET_VALUES", 300)
    chance, long = random.Random(16), "x" * 70

    def rows():
        choices = ([long + "a", long + "b", None], [None, 1], [None, "", long, long + " "])
        return [
            (*map(chance.choice, choices), chance.choice([b"", long.encode(), long.encode() * 2]))
            for _ in range(150)
        ]

    def chunks(found):
        for start in range(0, len(found), 40):
            yield pa.table(list(zip(*found[start : start + 40], strict=True)), schema=SCHEMA)

    ours, theirs = rows(), rows()
    right = Counter(ours)
    right.subtract(theirs)

    with difference(SCHEMA, ["c0"], 300, chunks(ours), chunks(theirs)) as database:
        found = database.execute("select c0, c1, surplus from differing").fetchall()

    assert Counter(found) == Counter((*row[:2], n) for row, n in right.items() if n)
