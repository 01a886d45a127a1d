"""What a pass of the publisher did, as a sentence and as JSON."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

import pyarrow as pa
import sqlalchemy as sa

from mes_curator.base.errors import CuratorError
from mes_curator.base.messages import brief, database_error
from mes_curator.base.secrets import scrubbed

TABLE_FAULTS = (CuratorError, sa.exc.SQLAlchemyError, pa.ArrowException, OSError, UnicodeError)


def cause_of(error: Exception) -> str:
    if isinstance(error, sa.exc.SQLAlchemyError):
        return scrubbed(f"The database failed: {database_error(error)}")
    if isinstance(error, OSError):
        return f"The temporary folder, where rows wait for the lake, failed: {error}"
    return scrubbed(str(error) if isinstance(error, CuratorError) else brief(error))


@dataclass(frozen=True)
class TableResult:
    table: str
    status: Literal["published", "unchanged", "failed"] = "unchanged"
    # What was read from the copy, how many rows that was, and how much was uploaded.
    read: Literal["changes", "whole"] | None = None
    rows: int = 0
    bytes: int = 0
    error: str | None = None


@dataclass
class PassResult:
    lake: str
    plant_id: str | None
    tables: list[TableResult] = field(default_factory=list)
    current_through_utc: datetime | None = None
    # Why the copy itself is behind MES, if it is. Publishing has worked all the same.
    note: str | None = None
    # Why the pass ended early, and whether the same may work later.
    error: str | None = None
    is_outage: bool = False
    seconds: float = 0

    @property
    def failure(self) -> str | None:
        failed = [each for each in self.tables if each.error]
        more = f" (Tables that failed: {len(failed)}.)" if len(failed) > 1 else ""
        return self.error or (f"{failed[0].table}: {failed[0].error}{more}" if failed else None)

    @property
    def has_failed(self) -> bool:
        return self.failure is not None

    def as_json(self) -> dict[str, Any]:
        through = self.current_through_utc
        return {
            "lake": self.lake,
            "plant_id": self.plant_id,
            "seconds": round(self.seconds, 3),
            "current_through_utc": through and through.isoformat(timespec="seconds"),
            "tables": [vars(each) for each in self.tables],
            "note": self.note,
            "error": self.failure,
        }

    def sentence(self) -> str:
        if self.error:
            return f"Publishing stopped: {self.error}"
        sent, unchanged, failed = (
            [each for each in self.tables if each.status == status]
            for status in ("published", "unchanged", "failed")
        )
        which = ", ".join(each.table for each in sent) if len(sent) <= 5 else f"{len(sent)} tables"
        rows, megabytes = sum(each.rows for each in sent), sum(each.bytes for each in sent) / 1e6
        parts = [f"published {which}: {rows:,} rows, {megabytes:,.1f} MB"] if sent else []
        parts += [f"{len(unchanged)} unchanged"] if unchanged else []
        parts += [f"failed {', '.join(each.table for each in failed)}"] if failed else []
        note = f" {self.note}" if self.note else ""
        return f"{self.lake}, {self.plant_id}: {'; '.join(parts)} ({self.seconds:.2f} s).{note}"
