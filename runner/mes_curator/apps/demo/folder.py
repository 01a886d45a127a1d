"""The demo's folder. The demo replaces only what it can prove that it wrote."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import yaml

from mes_curator.apps.pages.files import may_replace
from mes_curator.base.errors import SetupError

_ELSEWHERE = "Move it away, or give the demo a new folder with --dir."


class _Folder:
    """Its database has a table of the files that the demo wrote, which also marks it as ours."""

    def __init__(self, path: Path, database: str) -> None:
        self.path, self.database = path, path / database

    def write(self, file: Path, text: str) -> None:
        """Write a file, and note in the database that the next demo may replace it."""
        content = text.encode()
        self._note([self._entry(file, content)])
        file.write_bytes(content)

    @contextmanager
    def _afresh(self) -> Iterator[set[tuple[str, str]]]:
        """Gives the files of an earlier demo, and afterwards replaces its database."""
        if any(mark in str(self.path) for mark in ("{{", "{%", "{#")):
            raise SetupError(
                f"dbt would read the path {self.path} as a template. Choose another with --dir."
            )
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            yield self._earlier_files() if any(self.path.iterdir()) else set()
            for file in (Path(f"{self.database}.wal"), self.database):
                file.unlink(missing_ok=True)
            with duckdb.connect(self.database) as database:
                database.execute(
                    "create schema demo; create table demo.written_files (name text, sha256 text)"
                )
        except (OSError, duckdb.IOException) as error:
            raise SetupError(
                f"The demo cannot write to {self.path}: {error}. Choose another folder with --dir."
            ) from error

    def _refuse_changed(self, files: Iterable[Path], written: set[tuple[str, str]]) -> None:
        for file in files:
            if file.is_symlink() or (
                file.exists() and self._entry(file, file.read_bytes()) not in written
            ):
                raise SetupError(f"{file} is not as the demo left it. {_ELSEWHERE}")

    def _entry(self, file: Path, content: bytes) -> tuple[str, str]:
        return file.relative_to(self.path).as_posix(), hashlib.sha256(content).hexdigest()

    def _note(self, entries: list[tuple[str, str]]) -> None:
        with duckdb.connect(self.database) as database:
            insert = "insert into demo.written_files select unnest(?), unnest(?)"
            database.execute(insert, [[x[0] for x in entries], [x[1] for x in entries]])

    def _earlier_files(self) -> set[tuple[str, str]]:
        if self.database.exists() or self.database.is_symlink():
            return _written_files(self.database)
        # The demo of one plant and that of several may share a folder.
        for other in (DemoFolder(self.path).database, FleetFolder(self.path).database):
            if other.exists():
                # It raises unless that database is the demo's.
                _written_files(other)
                return set()
        raise SetupError(
            f"{self.path} holds files that the demo did not make. "
            "Give the demo a new or empty folder with --dir."
        )


class DemoFolder(_Folder):
    def __init__(self, path: Path) -> None:
        super().__init__(path, "plant.duckdb")
        self.profile, self.report = path / "profiles.yml", path / "demo-report.html"

    def start_afresh(self) -> None:
        """Leave a new database and a profile for it, in place of those of an earlier demo."""
        with self._afresh() as written:
            self._refuse_changed((self.profile, self.report), written)
            for file in (self.profile, self.report):
                file.unlink(missing_ok=True)
        target = {"type": "duckdb", "path": str(self.database), "schema": "curated"}
        profile = {"mes_curator": {"target": "demo", "outputs": {"demo": target}}}
        text = yaml.safe_dump(profile, sort_keys=False)
        self.write(self.profile, f"# Written by `curator demo`.\n{text}")


class FleetFolder(_Folder):
    """Head office's marts and page, the lake, and a folder for each plant."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, "fleet.duckdb")
        self.page, self.lake = path / "fleet.html", path / "lake"

    def plant(self, plant_id: str) -> DemoFolder:
        return DemoFolder(self.path / "plants" / plant_id)

    def start_afresh(self, plant_ids: Iterable[str]) -> None:
        with self._afresh() as written:
            self._refuse_changed(self._lake_files(), written)
            # `curator fleet` may have written the page again since.
            if self.page.is_symlink() or not may_replace(self.page):
                raise SetupError(f"{self.page} is not a page that the curator wrote. {_ELSEWHERE}")
            for plant_id in plant_ids:
                self.plant(plant_id).start_afresh()
            self.page.unlink(missing_ok=True)
            if self.lake.exists():
                shutil.rmtree(self.lake)

    @contextmanager
    def publishing(self) -> Iterator[None]:
        """Notes what comes into the lake meanwhile as the demo's, even if the demo then fails."""
        before = set(self._lake_files())
        try:
            yield
        finally:
            self._note([self._entry(x, x.read_bytes()) for x in set(self._lake_files()) - before])

    def _lake_files(self) -> list[Path]:
        found = (self.lake, *self.lake.rglob("*"))
        return [each for each in found if each.is_symlink() or each.is_file()]


def _written_files(path: Path) -> set[tuple[str, str]]:
    foreign = SetupError(f"{path} was not made by the demo. {_ELSEWHERE}")
    if path.is_symlink():
        raise foreign
    try:
        with duckdb.connect(path, read_only=True) as database:
            return set(database.execute("select name, sha256 from demo.written_files").fetchall())
    except duckdb.Error as error:
        if "lock" in str(error).replace(str(path.parent), "") or "already open" in str(error):
            raise SetupError(
                f"Another program has {path} open. Close it and run the demo again."
            ) from error
        raise foreign from error
