"""What passes between the runner and the macros.

macros/engine/runner/protocol.sql is the other half. Raise the version, here and there, when a
runner could no longer work with the macros of the release before it, or the other way round.
Release 0.1.0 sent none, and counts as 1.
"""

from typing import Any, Literal, NotRequired, TypedDict

VERSION = 3
# The var that carries a Request, and the start of the log line that carries an answer.
REQUEST_VAR = "curator_request"
ANSWER = "curator answer: "

Window = Literal["lookback", "sweep", "whole", "first_load", "reload", "restore", "verify", "audit"]
Audit = Literal["audit", "backfill"]


class Request(TypedDict, total=False):
    """What the runner asks of one dbt call. The client fills in the first three."""

    protocol: int
    by_runner: bool
    # Nobody will see target/run, so a build need not leave its script there.
    skip_scripts: bool
    # A cycle asks, which has just found the state tables in the target's schema.
    in_cycle: bool
    verify: Literal["report", "repair", "gate"]
    # For the gate: its DATE in ISO form, with an offset only if one was given.
    before: str
    # The types whose compare is not due.
    skip_compare: list[str]
    # Data tests see only the rows that their type's build has just written.
    test_just_written: bool
    timeout_seconds: float
    # For how long a load takes further batches. With 0 it takes none, and without this, all.
    load_seconds: float
    # Take steps of the audit that is under way, for load_seconds, and read no window.
    audit: bool


class Settings(TypedDict):
    """The vars, checked and with their defaults. docs/reference/configuration.md explains each."""

    mes_database: str
    mes_schema: str
    mes_time_zone: str | None
    change_columns: dict[str, str]
    lookback_minutes: float
    sweep_minutes: float
    sweep_lookback_hours: float
    audit_hours: float
    delete_source: str
    delete_log_database: str
    delete_log_schema: str
    delete_log_table: str
    purge_context: list[str]
    purge_age_days: float | None
    compare_minutes: float
    load_batch_rows: float
    brake_rows: float
    brake_share: float
    brake_empty_rows: float
    accept_deletes: list[str]
    accept_risks: list[str]
    lock_timeout_seconds: float
    quiet_hours: float
    run_log_days: float
    versions_days: float | None
    small_stop_seconds: NotRequired[float]
    small_stop_reasons: NotRequired[list[str]]
    startup_reject_reasons: NotRequired[list[str]]
    # YAML reads a bare `no` or `on` as a boolean.
    plant_id: NotRequired[str | float | None]


class StateTable(TypedDict):
    # {name: portable type}
    columns: dict[str, str]
    key: list[str]


class TypeModel(TypedDict):
    # Its unique id in dbt's manifest.
    id: str
    table: str
    key: list[str]
    deletes: Literal["log", "compare"] | None
    checksum: str
    # It has no key or no change column, so each build compares the whole table.
    is_whole: bool
    may_be_absent: bool


class TypeDefaults(TypedDict):
    """The row of staging_type_config that a type's YAML asks for."""

    staging_type_id: str
    is_reference_type: bool
    processing_order: int
    curate_frequency: int
    is_enabled: bool


class Sql(TypedDict):
    """The runner's statements that differ between databases."""

    utc_now: str
    lease_age: str
    session: str
    see_all_rows: str
    one_off: str
    drop_leftovers: str | None
    blockers: str | None
    server: str


class Plan(TypedDict):
    """The answer of runner_plan(): all that the runner knows of the project."""

    protocol: int
    # The dbt project or package that holds the curator's models.
    package: str
    settings: Settings
    # Why the source may not be read, if it may not.
    changed_source: list[str]
    schema: str
    state: dict[str, StateTable]
    types: dict[str, TypeModel]
    # The unique ids of the models that are built at the end of a cycle.
    marts: list[str]
    defaults: list[TypeDefaults]
    format_version: int
    sql: Sql


class Keys(TypedDict):
    rows: int
    sample: list[str]


class Loading(TypedDict):
    """How far a load in batches has come, in rows of MES."""

    rows: int
    total: int


class GateFindings(TypedDict):
    """What `curator verify --before` finds among a type's old rows."""

    # How many MES has, and when the copy last wrote one.
    rows: int
    written_at_utc: str | None
    is_loaded: bool
    missing: Keys
    different: Keys
    wrongly_deleted: Keys
    # The rows that the model does not give. They are not looked for where it `is_filtered`.
    left_out: Keys
    is_filtered: bool
    missing_columns: list[str]
    left_out_columns: list[str]


class TypeOutcome(TypedDict):
    """What the build of a type reports."""

    upserted: int
    deleted: int
    # One or the other: an absent type has no table in MES to read.
    window: NotRequired[Window]
    is_absent: NotRequired[bool]
    is_first_load: NotRequired[bool]
    is_reshaped: NotRequired[bool]
    # The changes that only a sweep found.
    swept: NotRequired[int]
    # Those of the upserted rows that only got the values of columns which they lacked.
    filled: NotRequired[int]
    warnings: NotRequired[list[str]]
    loading: NotRequired[Loading]
    # One is under way, and has steps left.
    audit: NotRequired[Audit]
    begins_audit: NotRequired[bool]
    # A backfill has ended, whose values have no new curated_at_utc.
    has_filled: NotRequired[bool]
    # The rest is from `curator verify`.
    drift: NotRequired[dict[str, Keys]]
    missing_columns: NotRequired[list[str]]
    pending: NotRequired[int]
    pending_deletes: NotRequired[Keys]
    is_braked: NotRequired[bool]
    gate: NotRequired[GateFindings]


class MartOutcome(TypedDict, total=False):
    """What the materialization `mart` reports."""

    rows: int
    is_rebuilt: bool
    is_reshaped: bool
    # It has an open shift, and so is stale in the next cycle too.
    is_open: bool
    # Gives 1 while its table is as this build left it.
    is_intact_sql: str
    # What the site's recorder reports of past figures that have changed. Each has a `text`.
    restated: list[dict[str, Any]]
    warnings: list[str]


class KeyColumn(TypedDict):
    name: str
    sql: str
    type: str
    # exact, float, time, text, or else the SQL type.
    kind: str


class Selected(TypedDict):
    sql: str
    # Selects its text in UTF-16, where the driver could change the text itself.
    as_bytes: str | None


class HistoryQueries(TypedDict):
    """The answer of history_queries(), for a type that has a table."""

    key: list[KeyColumn]
    # The names of the columns of `versions`, but for its last, which is when the row was replaced.
    columns: list[str]
    values: list[Selected]
    # The `as_bytes` of the columns of text in `departures`.
    record_texts: dict[str, str | None]
    has_versions: bool
    versions: str
    departures: str


class PublishedColumn(TypedDict):
    name: str
    # Its quoted name, its type in the database, and the SQL that selects it for the lake.
    sql: str
    sql_type: str
    value: str
    # Empty if it has none of its own.
    collation: str
    # Its type in Delta Lake.
    type: str


class PublishedTable(TypedDict):
    """An item of the answer of published_tables()."""

    name: str
    model: str
    kind: Literal["type", "versions", "departures", "mart", "view"]
    relation: str
    # Empty if the table does not exist, or this login may not see it.
    columns: list[PublishedColumn]
    # By a column's name in lower case. One that is left out is not among `columns`.
    withheld: dict[str, Literal["left out", "hashed"]]
    # For a restore: the name, type and collation of every column. A mart has none.
    stored: list[tuple[str, str, str | None]]
    # In lower case. A mart's key can have many rows.
    key: list[str]
    # The marts whose builds log its changes in staging_mart_change.
    builders: list[str]
    # For a view that has those, a query of its SQL.
    definition: str | None
    # For a type whose key can change its letter case, a query of the keys that its rows had.
    former_keys: str | None
    # Row security or a mask hides some of it from this login.
    is_hidden: bool


def check_fields(value: dict[str, Any], shape: Any) -> None:
    """Refuse a misspelt or missing field, which would otherwise read as false."""
    unknown = value.keys() - shape.__annotations__.keys()
    if wrong := unknown | (shape.__required_keys__ - value.keys()):
        raise ValueError(f"A {shape.__name__} has wrong or missing fields: {sorted(wrong)}.")
