"""What a cycle needs of a redo queue. The package `redo` has Senzing's."""

from collections.abc import Callable
from typing import Protocol

from mes_curator.core.service.results import DrainResult


class Pace(Protocol):
    @property
    def after_rows(self) -> int: ...
    @property
    def blocks_between_types(self) -> int: ...


class Redo(Protocol):
    @property
    def settings(self) -> Pace: ...

    def drain(
        self, max_blocks: int | None, may_go_on: Callable[[], bool], deadline: float, /
    ) -> DrainResult: ...
