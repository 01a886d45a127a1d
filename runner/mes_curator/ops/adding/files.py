"""Writes a new type's files without touching any other."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from mes_curator.base.errors import SetupError


@contextmanager
def new_files(texts: Mapping[Path, str]) -> Iterator[None]:
    """Writes every file or none. If the block fails or is interrupted, they are removed again."""
    made: list[Path] = []
    try:
        for path, text in texts.items():
            _create(path, text, made)
        yield
    except BaseException:
        for path in reversed(made):
            with suppress(OSError):
                (path.rmdir if path.is_dir() else path.unlink)()
        raise


def _create(path: Path, text: str, made: list[Path]) -> None:
    try:
        for folder in reversed(path.parents):
            if not folder.exists():
                folder.mkdir()
                made.append(folder)
        with path.open("x", encoding="utf-8", newline="\n") as file:
            made.append(path)
            file.write(text)
    except OSError as error:
        raise SetupError(
            f"Cannot write {path}: {error.strerror or error}. Nothing was added."
        ) from error
