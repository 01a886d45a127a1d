"""The keyed hash of a column that has `publish: hash`. The secret stays in this process."""

import hmac
import os

import pyarrow as pa
import pyarrow.compute as pc

from mes_curator.base.errors import SetupError
from mes_curator.base.secrets import hide

VARIABLE = "CURATOR_HASH_SECRET"
SHORTEST_SECRET = 16
# The mark by which a table knows its secret again.
SECRET = "secret"
# What hashed() gives.
HASH = "^[0-9a-f]{64}$"


def secret() -> bytes:
    hide(text := os.environ.get(VARIABLE, "").strip())
    if len(text) < SHORTEST_SECRET:
        raise SetupError(
            f"A column has `publish: hash`, so the environment variable {VARIABLE} has to hold a "
            f"secret of at least {SHORTEST_SECRET} characters."
        )
    return os.fsencode(text)


def secret_marks() -> dict[str, int]:
    """Empty without a secret, which a command that only reads marks does not need."""
    try:
        return {SECRET: int.from_bytes(hmac.digest(secret(), b"\0", "sha256")[:8], signed=True)}
    except SetupError:
        return {}


def hashed(values: pa.Array) -> pa.Array:
    """HMAC-SHA256 of each value's text, in hexadecimal. Null stays null."""
    key, texts = secret(), values.cast(pa.string())
    distinct = pc.unique(texts).drop_null()
    hashes = [hmac.digest(key, text.encode(), "sha256").hex() for text in distinct.to_pylist()]
    return pa.array(hashes, pa.string()).take(pc.index_in(texts, distinct))
