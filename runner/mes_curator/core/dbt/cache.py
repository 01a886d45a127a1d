"""The user's cache folder, where one command leaves its work for the next.

Keep nothing there that comes from a profile or the environment: those hold secrets.
"""

import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import platformdirs

MOST_KEPT = 8
MAKERS = (
    *("mes-curator", "jinja2", "dbt-core", "dbt-common", "dbt-adapters"),
    *("dbt-duckdb", "dbt-postgres", "dbt-sqlserver"),
)


def cache_folder() -> Path | None:
    """None for an account that has no home, or under sudo, when the folder is another account's."""
    with suppress(RuntimeError, OSError):
        folder = platformdirs.user_cache_path("mes-curator", appauthor=False)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not hasattr(os, "geteuid") or folder.stat().st_uid == os.geteuid():
            return folder
    return None


def store(path: Path, content: bytes) -> None:
    """Whole or not at all, in place of the oldest of its kind. A failure only costs time."""
    partial = path.with_name(f"{os.getpid()}{path.suffix}")
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        try:
            partial.write_bytes(with_checksum(content))
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        for old in sorted(path.parent.glob(f"*{path.suffix}"), key=os.path.getmtime)[:-MOST_KEPT]:
            old.unlink()


def with_checksum(content: bytes) -> bytes:
    """The form that load() reads."""
    return _checksum(content) + b"\n" + content


def load(path: Path) -> bytes:
    """What was stored. Raises an OSError if it is missing or damaged."""
    checksum, _, content = path.read_bytes().partition(b"\n")
    if checksum != _checksum(content):
        raise OSError(f"{path} is damaged")
    return content


def _checksum(content: bytes) -> bytes:
    return b"%08x" % zlib.crc32(content)


@cache
def releases() -> str:
    """What is kept holds only for these."""
    versions = [sys.version]
    for name in MAKERS:
        with suppress(metadata.PackageNotFoundError):
            versions.append(f"{name} {metadata.version(name)}")
    return " ".join(versions)
