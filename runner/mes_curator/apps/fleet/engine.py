"""What DuckDB and Trino have in common, as the place where head office's marts are built."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any

import pyarrow as pa
from deltalake import DeltaTable

from mes_curator.apps.fleet.columns import Source, quoted
from mes_curator.apps.lake.location import Lake
from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.messages import brief, connection_problem
from mes_curator.core.dbt.client import Dbt
from mes_curator.core.dbt.connections import open_handle

Row = dict[str, Any]
# A plant's columns, by their names in lake.yml.
Fields = Mapping[str, pa.Field]


class EngineError(CuratorError):
    """A statement failed."""


class Engine(ABC):
    def __init__(self, dbt: Dbt, lake: Lake) -> None:
        self.dbt, self.lake = dbt, lake

    @abstractmethod
    def take(self, plant_id: str, source: Source, delta: DeltaTable, fields: Fields) -> str:
        """Make a plant's table readable. Returns a part, which only rows_of() understands."""

    @abstractmethod
    def rows_of(self, parts: Sequence[str]) -> str:
        """A query of all their rows."""

    @abstractmethod
    def tidy(self, parts: Sequence[str]) -> None:
        """Called once the sources read these parts and no others."""

    @property
    @abstractmethod
    def place(self) -> str:
        """Where the marts are, for a person."""

    def prepare(self, schemas: Collection[tuple[str, str]]) -> None:
        """Those of the sources, each as its database and its name."""
        for schema in schemas:
            self.sql(f"create schema if not exists {quoted(*schema)}")

    def check_connection(self) -> None:
        try:
            self.sql("select 1")
        except EngineError as error:
            raise SetupError(connection_problem(error)) from error

    def sql(self, statement: str, values: Sequence[object] | None = None) -> list[Row]:
        with self.cursor() as cursor:
            cursor.execute(statement, values)
            rows = cursor.fetchall() or []
            names = [column[0] for column in cursor.description or ()]
            return [dict(zip(names, row, strict=False)) for row in rows]

    @contextmanager
    def cursor(self) -> Iterator[Any]:
        """On a connection of its own, since several plants are read at once."""
        try:
            with closing(open_handle(self.dbt.credentials)) as handle:
                yield handle.cursor()
        except Exception as error:
            # Trino's errors have their sentence apart from their codes.
            raise EngineError(brief(getattr(error, "message", None) or error)) from error
