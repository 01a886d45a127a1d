"""Keeps dbt's parse between commands, which otherwise is most of the time that a start takes.

dbt itself rejects a parse that was made for another connection or dbt release. It would patch the
parse of an edited project, so here an edit changes the kept file's name.
The file is compressed, for the checksum that comes with that.
"""

import hashlib
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from mes_curator.project import ProjectOptions

MOST_KEPT = 8


@contextmanager
def kept_parse(project_dir: Path, options: ProjectOptions, target_dir: Path) -> Iterator[None]:
    """Around a `dbt parse` into `target_dir`. An account that can keep no file is only slower."""
    try:
        folder = platformdirs.user_cache_path("mes-curator", appauthor=False)
    except RuntimeError:
        # The account has no home, so this copy goes when the scratch files do.
        folder = target_dir / "kept"
    kept = folder / f"{_fingerprint(project_dir, options)}.zlib"
    working = target_dir / "partial_parse.msgpack"
    target_dir.mkdir()
    with suppress(OSError, zlib.error):
        working.write_bytes(zlib.decompress(kept.read_bytes()))
    yield
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = kept.with_suffix(f".{os.getpid()}")
        draft.write_bytes(zlib.compress(working.read_bytes(), level=1))
        draft.replace(kept)
        for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-MOST_KEPT]:
            old.unlink()


def _fingerprint(project_dir: Path, options: ProjectOptions) -> str:
    paths = [project_dir / "dbt_project.yml"]
    paths += [path for part in ("models", "macros") for path in (project_dir / part).rglob("*")]
    texts = {}
    for path in sorted(paths):
        # A folder, or a file that dbt will ignore or report in its own words.
        with suppress(OSError):
            texts[path] = path.read_text(encoding="utf-8", errors="surrogateescape")
    names = re.findall(r"""env_var\(\s*['"]+(\w+)""", "".join(texts.values()) + str(options.vars))
    inputs = (options, texts, [os.environ.get(name) for name in names])
    return hashlib.sha256(ascii(inputs).encode()).hexdigest()
