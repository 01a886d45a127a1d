"""The record of the files that a release gave a site. A file that still matches it is unedited."""

import codecs
import hashlib
import json
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib import metadata
from pathlib import Path

from mes_curator.base.errors import SetupError

PROJECT_PARTS = ("dbt_project.yml", "profiles.example.yml", "models", "macros")
RECORD = "curator-files.json"
# Release 0.1.0 wrote no record, so each later one carries it.
FIRST_RECORD = Path(__file__).with_name("first_release.json")
# The runner depends on these, so one that is missing is put back. A site may delete any other.
ESSENTIAL = ("macros/api/", "macros/dialects/", "macros/engine/", "macros/tools/", "models/state/")
# The release's version of a file that the site has edited goes beside it. dbt reads no such file.
NEW = ".new"


@dataclass(frozen=True)
class Record:
    release: str
    # {path from the project's folder, with forward slashes: digest}
    files: dict[str, str]
    # True from an upgrade's first change to its last.
    is_upgrading: bool = False

    @property
    def version(self) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", self.release)]


def digest(content: bytes) -> str:
    """Git and editors on Windows change line ends and add a byte order mark. Neither is an edit."""
    plain = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    return hashlib.sha256(plain).hexdigest()[:32]


def read_files(folder: Path, names: Sequence[str] = PROJECT_PARTS) -> dict[str, bytes]:
    """Each file in the parts of a project that a release has, and those offered beside them."""
    parts = [folder / (part + end) for part in names for end in ("", NEW)]
    paths = parts + [path for part in parts for path in part.rglob("*")]
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(paths)
        if path.is_file()
    }


def record_of(files: Mapping[str, bytes]) -> Record:
    return Record(metadata.version("mes-curator"), {name: digest(files[name]) for name in files})


def read_record(folder: Path, first: Path = FIRST_RECORD) -> Record:
    """That of the first release, if the folder has none."""
    path = folder / RECORD if (folder / RECORD).exists() else first
    try:
        stored = json.loads(path.read_bytes())
        return Record(str(stored["release"]), dict(stored["files"]), stored["is_upgrading"])
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise SetupError(
            f"Cannot read {path}: {error!r}. Restore it from version control. Or delete it, and "
            "`curator upgrade` then takes each file that it does not recognise for your edit."
        ) from error


def refuse_half_upgraded(folder: Path) -> None:
    if read_record(folder).is_upgrading:
        raise SetupError(
            f"An upgrade of {folder} was interrupted, so nothing was run. "
            "Run `curator upgrade` in that folder again."
        )
    for path in (path for part in ESSENTIAL for path in (folder / part).rglob(f"*{NEW}")):
        raise SetupError(
            f"{path.with_suffix('')} is one of the curator's own files. `curator upgrade` has kept "
            f"your edit of an older one, so nothing was run. Merge {path.name} into it, and delete "
            f"the {NEW} file."
        )


def unmerged_files(folder: Path) -> list[str]:
    """The site's edited files beside which an upgrade has left a newer version."""
    files = read_files(folder)
    return [name for name in files if name + NEW in files]


def write_record(folder: Path, record: Record) -> None:
    write_whole(folder / RECORD, json.dumps(asdict(record), indent=1).encode() + b"\n")


def write_whole(path: Path, content: bytes) -> None:
    """After a crash or a power cut, the file is the old one or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.curator-draft")
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if path.exists():
        shutil.copymode(path, draft)
    draft.replace(path)
