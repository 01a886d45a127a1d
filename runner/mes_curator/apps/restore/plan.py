"""What the macro restore_plan() answers. Each text is a statement, unless it says otherwise."""

from typing import Any, TypedDict


class Column(TypedDict):
    name: str
    # Its quoted name.
    sql: str
    type: str


class Load(TypedDict):
    # The names of the table, and of the temporary one that a batch waits in.
    relation: str
    stage: str
    exists: bool
    # Those that the lake has values for.
    columns: list[Column]
    make_stage: str
    indexes: list[str]
    merge: list[str]


class TypePlan(TypedDict):
    name: str
    # The row of staging_curated_table that a build would write.
    record: dict[str, str]
    # Sentences that say why it cannot be restored.
    problems: list[str]
    reshape: list[str]
    # Whether those change the curated table itself.
    reshapes_rows: bool
    # By the kind of table.
    loads: dict[str, Load]
    likeness: str
    join_histories: list[str]
    finish: list[str]
    note_last_write: str
    # The audit that reads from MES the columns that the lake lacks.
    backfill: dict[str, Any]


class RestorePlan(TypedDict):
    # They take erased names out of the tables that the copy has.
    erase: list[str]
    types: list[TypePlan]
    # By the mart that has their rows in the lake.
    figures: dict[str, Load]
