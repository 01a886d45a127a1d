"""What a plan has found. docs/reference/output.md describes each field."""

from dataclasses import asdict, dataclass, field
from datetime import date, time
from decimal import Decimal
from typing import Any


@dataclass
class Table:
    name: str
    kind: str
    reason: str
    action: str
    size: int
    is_whole: bool
    rows_before: int
    rows_after: int
    added: int
    removed: int
    changed: int
    changed_columns: dict[str, int]
    columns_added: list[str]
    columns_removed: list[str]
    columns_retyped: dict[str, list[str]]
    samples: list[dict[str, Any]]


@dataclass
class Result:
    since: date | None
    schema: str | None = None
    edited: list[str] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    figures: list[dict[str, Any]] = field(default_factory=list)
    restated_shifts: int = 0
    is_complete: bool = True
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def as_json(self) -> Any:
        return plain({"ok": not self.errors} | asdict(self))


def plain(value: Any) -> Any:
    """A value from the database as JSON can hold it."""
    if isinstance(value, dict):
        return {name: plain(each) for name, each in value.items()}
    if isinstance(value, list):
        return [plain(each) for each in value]
    if isinstance(value, Decimal | float) and Decimal(value).is_finite():
        return int(value) if value == int(value) else float(value)
    if isinstance(value, date | time):
        return value.isoformat()
    return value if value is None or isinstance(value, int | str) else str(value)
