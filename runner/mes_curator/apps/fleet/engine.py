"""What DuckDB and Trino have in common, as the place where head office's marts are built."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any

from mes_curator.apps.fleet.columns import Source, quoted
from mes_curator.apps.lake.location import Lake
from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.messages import brief, connection_problem
from mes_curator.core.dbt.client import Dbt
from mes_curator.core.dbt.connections import open_handle, release_database_file

Row = dict[str, Any]


class EngineError(CuratorError):
    """A statement failed."""


class Engine(ABC):
    def __init__(self, dbt: Dbt, lake: Lake) -> None:
        self.dbt, self.lake = dbt, lake

    @abstractmethod
    def open_parts(self, sources: Sequence[Source], afresh: bool) -> set[str]:
        """The names of the parts that earlier runs have kept. With `afresh`, none counts."""

    @abstractmethod
    def put(self, source: Source, name: str, content: bytes) -> None:
        """Keep a part. Several threads call it at once."""

    @abstractmethod
    def rows_of(self, source: Source, names: Collection[str]) -> str:
        """What to select from for the rows of just these parts. It may be empty if they are."""

    @abstractmethod
    def tidy(self, names: Collection[str]) -> None:
        """Delete every other part, so that what has left the lake leaves head office too."""

    @property
    @abstractmethod
    def place(self) -> str:
        """Where the marts are, for a person."""

    def prepare(self, schemas: Collection[tuple[str, str]]) -> None:
        """Those of the sources, each as its database and its name."""
        for schema in schemas:
            self.sql(f"create schema if not exists {quoted(*schema)}")

    def connect(self) -> Any:
        return open_handle(self.dbt.credentials)

    def close(self) -> None:
        release_database_file(self.dbt.credentials)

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

    def replace_table(
        self, table: str, types: Mapping[str, str], rows: Sequence[Sequence[object]]
    ) -> None:
        """With no rows it is only dropped. By default Trino allows no insert."""
        self.sql(f"drop table if exists {table}")
        if rows:
            row = f"({', '.join(f'cast(? as {kind})' for kind in types.values())})"
            given = f"(values {', '.join([row] * len(rows))}) as given ({', '.join(types)})"
            values = [value for each in rows for value in each]
            self.sql(f"create table {table} as select * from {given}", values)

    @contextmanager
    def cursor(self) -> Iterator[Any]:
        """On a connection of its own, since several plants are read at once."""
        try:
            with closing(self.connect()) as handle:
                yield handle.cursor()
        except Exception as error:
            # Trino's errors have their sentence apart from their codes.
            raise EngineError(brief(getattr(error, "message", None) or error)) from error
