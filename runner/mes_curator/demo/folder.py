"""The demo's folder. The demo replaces only what it can prove that it wrote."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import duckdb
import yaml

from mes_curator.errors import SetupError

CURATED_SCHEMA = "curated"
_ELSEWHERE = "Move it away, or give the demo a new folder with --dir."


@dataclass(frozen=True)
class DemoFolder:
    path: Path

    @property
    def database(self) -> Path:
        return self.path / "plant.duckdb"

    @property
    def profile(self) -> Path:
        return self.path / "profiles.yml"

    @property
    def report(self) -> Path:
        return self.path / "demo-report.html"

    def start_afresh(self) -> None:
        """Leave a new database and a profile for it, in place of those of an earlier demo."""
        if any(mark in str(self.path) for mark in ("{{", "{%", "{#")):
            raise SetupError(
                f"dbt would read the path {self.path} as a template. Choose another with --dir."
            )
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if any(self.path.iterdir()):
                self._remove_earlier_demo()
            with duckdb.connect(self.database) as database:
                database.execute(
                    "create schema demo; create table demo.written_files (name text, sha256 text)"
                )
            self.write(self.profile, self._profile_text())
        except (OSError, duckdb.IOException) as error:
            raise SetupError(
                f"The demo cannot write to {self.path}: {error}. Choose another folder with --dir."
            ) from error

    def write(self, file: Path, text: str) -> None:
        """Write a file, and note in the database that the next demo may replace it."""
        content = text.encode()
        with duckdb.connect(self.database) as database:
            database.execute(
                "insert into demo.written_files values (?, ?)", [file.name, _digest(content)]
            )
        file.write_bytes(content)

    def _remove_earlier_demo(self) -> None:
        written = self._written_files()
        for file in (self.profile, self.report):
            if file.is_symlink() or (
                file.exists() and (file.name, _digest(file.read_bytes())) not in written
            ):
                raise SetupError(f"{file} is not as the demo left it. {_ELSEWHERE}")
        for file in (self.profile, self.report, Path(f"{self.database}.wal"), self.database):
            file.unlink(missing_ok=True)

    def _written_files(self) -> list[tuple[str, str]]:
        if not self.database.exists():
            raise SetupError(
                f"{self.path} holds files that the demo did not make. "
                "Give the demo a new or empty folder with --dir."
            )
        foreign = SetupError(f"{self.database} was not made by the demo. {_ELSEWHERE}")
        if self.database.is_symlink():
            raise foreign
        try:
            with duckdb.connect(self.database, read_only=True) as database:
                return database.execute("select name, sha256 from demo.written_files").fetchall()
        except duckdb.Error as error:
            if "lock" in str(error).replace(str(self.path), "") or "already open" in str(error):
                raise SetupError(
                    f"Another program has {self.database} open. Close it and run the demo again."
                ) from error
            raise foreign from error

    def _profile_text(self) -> str:
        target = {"type": "duckdb", "path": str(self.database), "schema": CURATED_SCHEMA}
        profile = {"mes_curator": {"target": "demo", "outputs": {"demo": target}}}
        return "# Written by `curator demo`.\n" + yaml.safe_dump(profile, sort_keys=False)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
