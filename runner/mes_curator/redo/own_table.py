"""What the two tables share that a drain keeps in the curator's database."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import sqlalchemy as sa

from mes_curator.base.errors import CuratorError
from mes_curator.redo.queue import first_line

T = TypeVar("T")


class OwnTable:
    # How a message names the table.
    purpose: str

    def __init__(self, table: sa.Table, database: sa.Engine) -> None:
        self.table, self.database = table, database

    def run(self, statement: sa.Executable, rows: list[dict[str, Any]] | None = None) -> None:
        with self.connect() as connection:
            connection.execute(statement, rows).close()

    def read(self, query: sa.Executable) -> Sequence[sa.Row[Any]]:
        with self.connect() as connection:
            return connection.execute(query).all()

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        try:
            with self.database.begin() as connection:
                yield connection
        except sa.exc.SQLAlchemyError as error:
            raise CuratorError(
                f"{self.purpose}, {self.table.fullname}, cannot be used ({first_line(error)}). "
                "Check the curator's database, and this login's rights on the table."
            ) from None


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    """A hundred rows of twelve values stay under SQL Server's 2,100 parameters."""
    listed = list(items)
    return (listed[start : start + 100] for start in range(0, len(listed), 100))
