"""The user's cache folder, and the results that one command leaves there for the next.

A result is found by a hash of the text that it was made from, in a file that is named after the
versions of what made it. So none can be out of date. Keep nothing that comes from a profile, a var
or the environment: those hold secrets.
"""

import hashlib
import marshal
import os
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

T = TypeVar("T")

MOST_KEPT = 8
# The packaged project needs about 3,000.
MOST_RESULTS = 12_000
MAKERS = (
    *("mes-curator", "jinja2", "mashumaro", "dbt-core", "dbt-common", "dbt-adapters"),
    *("dbt-semantic-interfaces", "dbt-duckdb", "dbt-postgres", "dbt-sqlserver"),
)


def cache_folder() -> Path | None:
    """None for an account that has no home."""
    try:
        return platformdirs.user_cache_path("mes-curator", appauthor=False)
    except RuntimeError:
        return None


def store(path: Path, content: bytes) -> None:
    """Whole or not at all, in place of the oldest of its kind. A failure only costs time."""
    partial = path.with_name(f"{os.getpid()}{path.suffix}")
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        for old in sorted(path.parent.glob(f"*{path.suffix}"), key=os.path.getmtime)[:-MOST_KEPT]:
            old.unlink()


def read(name: str, suffix: str) -> dict[Any, Any]:
    """What these releases gave to write(). Empty if the file is missing or damaged."""
    with suppress(OSError):
        if (path := _path(name, suffix)) and _is_ours(path):
            whole = memoryview(path.read_bytes())
            if len(whole) > 4 and whole[:4] == _checksum(whole[4:]):
                return dict(marshal.loads(whole[4:]))
    return {}


def write(name: str, suffix: str, values: dict[Any, Any]) -> None:
    if path := _path(name, suffix):
        content = marshal.dumps(values)
        store(path, _checksum(content) + content)


class Results:
    def __init__(self) -> None:
        self._known: dict[bytes, bytes] | None = None
        self._has_news = False

    def get(self, kind: str, text: str, make: Callable[[], T]) -> T:
        """What `make` gives, which has to depend on nothing but `kind` and `text`."""
        if self._known is None:
            self._known = read("", ".results")
        key = hashlib.sha256(f"{kind}\n{text}".encode(errors="surrogatepass")).digest()
        if key in self._known:
            kept: T = marshal.loads(self._known[key])
            return kept
        made: Any = make()
        # marshal takes only code and plain values.
        with suppress(ValueError):
            self._known[key], self._has_news = marshal.dumps(made), True
        return made  # type: ignore[no-any-return]

    def save(self) -> None:
        if self._has_news and self._known:
            self._has_news = False
            # Another command may have added some meanwhile.
            newest = list((read("", ".results") | self._known).items())[-MOST_RESULTS:]
            write("", ".results", dict(newest))


results = Results()


def _is_ours(path: Path) -> bool:
    """The file holds code, and under sudo the folder may be another account's."""
    return not hasattr(os, "geteuid") or path.stat().st_uid == os.geteuid()


def _checksum(content: bytes | memoryview) -> bytes:
    return zlib.crc32(content).to_bytes(4)


def _path(name: str, suffix: str) -> Path | None:
    folder, digest = cache_folder(), hashlib.sha256(ascii((name, _versions())).encode())
    return folder and folder / f"{digest.hexdigest()}{suffix}"


@cache
def _versions() -> list[str]:
    versions = [sys.version, str(sys.flags.optimize)]
    for name in MAKERS:
        with suppress(metadata.PackageNotFoundError):
            versions.append(f"{name} {metadata.version(name)}")
    return versions
