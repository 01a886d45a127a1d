"""Where a new type's files go, and writing them without touching any other."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import yaml

from mes_curator.base.errors import SetupError
from mes_curator.ops.adding.choices import FOLDER_FREQUENCIES


@dataclass(frozen=True)
class Layout:
    project_name: str
    models_dir: Path

    def path(self, folder: str, file_name: str) -> Path:
        return self.models_dir / folder / file_name

    def file_stems(self) -> set[str]:
        """Those of files that dbt does not read count too, since none may be overwritten."""
        folders = (self.models_dir / folder for folder in FOLDER_FREQUENCIES)
        return {path.stem for folder in folders for path in folder.glob("*")}


def read_layout(project_dir: Path) -> Layout:
    project = yaml.safe_load((project_dir / "dbt_project.yml").read_bytes())
    paths = project.get("model-paths") or ["models"]
    return Layout(project["name"], project_dir / ("models" if "models" in paths else paths[0]))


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
