"""`curator init`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from mes_curator.base.errors import SetupError
from mes_curator.core.project.location import packaged_project
from mes_curator.core.project.record import (
    PROJECT_PARTS,
    RECORD,
    read_files,
    record_of,
    write_record,
)

IGNORED_IN_A_COPY = (
    "profiles.yml\n.user.yml\ntarget/\nlogs/\ncurator-docs/\n*.duckdb\n*.duckdb.wal\n"
)


def copy_project(folder: Path) -> None:
    """Copy out the packaged project, overwriting nothing."""
    taken = [part for part in (*PROJECT_PARTS, RECORD) if (folder / part).exists()]
    if taken:
        raise SetupError(
            f"{folder} already has {', '.join(taken)}. Choose another folder. To bring an "
            "existing copy to this release, run `curator upgrade`."
        )
    files = read_files(packaged_project())
    with writing_to(folder):
        copy_files(files, folder, IGNORED_IN_A_COPY)
        write_record(folder, record_of(files))


def copy_files(files: Mapping[str, bytes], folder: Path, ignored: str) -> None:
    """`ignored` becomes the folder's .gitignore, unless it has one."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text(ignored, encoding="utf-8")


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(f"Cannot write {folder}: {error}. Choose another folder.") from error
