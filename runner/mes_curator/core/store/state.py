"""The state tables, as the dbt project declares them."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, Protocol

import sqlalchemy as sa
from sqlalchemy.dialects import mssql

from mes_curator.base.errors import SetupError
from mes_curator.core.dbt.protocol import Plan, StateTable
from mes_curator.core.store.type_state import TypeState

PORTABLE_TYPES: dict[str, sa.types.TypeEngine[Any]] = {
    "varchar": sa.Unicode(),
    "text": sa.Text().with_variant(sa.Unicode(), "mssql"),
    "int": sa.Integer(),
    "bigint": sa.BigInteger(),
    "double": sa.Double(),
    "boolean": sa.Boolean(),
    "timestamp": sa.DateTime().with_variant(mssql.DATETIME2(precision=6), "mssql"),  # type: ignore[no-untyped-call]
}


class State:
    def __init__(self, engine: sa.Engine, plan: Plan, database: str) -> None:
        self.engine = engine
        self.utc_now = sa.literal_column(plan["sql"]["utc_now"], PORTABLE_TYPES["timestamp"])
        self._plan = plan
        # DuckDB cannot tell a schema from a database file of the same name without both.
        schema = plan["schema"]
        schema = (
            f'"{database}"."{schema}"' if engine.name == "duckdb" else sa.quoted_name(schema, True)
        )
        metadata = sa.MetaData(schema=schema or None)
        self.tables = {
            name: sa.Table(name, metadata, *_columns(declared), implicit_returning=False)
            for name, declared in plan["state"].items()
        }
        # A statement takes longer to make than to run, so those of every cycle are made once.
        self._all_of = {name: table.select() for name, table in self.tables.items()}

    def execute(self, statement: sa.Executable, rows: Sequence[Mapping[str, Any]] = ()) -> None:
        with self.engine.connect() as connection:
            connection.execute(statement, rows or None)

    def read(self, query: sa.Executable) -> Sequence[sa.RowMapping]:
        with self.engine.connect() as connection:
            return connection.execute(query).mappings().all()

    def now(self) -> datetime:
        """The database's clock. Fails once another machine has upgraded the state tables."""
        now: datetime = self.read_clock(self.clock_query())["now"]
        return now

    def clock_query(self, *values: sa.Label[Any]) -> sa.Executable:
        """The clock as `now`, the format as `version`, and further single values."""
        newest = sa.func.max(self.tables["staging_curator_format"].c.format_version)
        version = sa.select(newest).scalar_subquery().label("version")
        return sa.select(self.utc_now.label("now"), version, *values)

    def read_clock(self, query: sa.Executable) -> sa.RowMapping:
        (row,) = self.read(query)
        if (row["version"] or 0) > self._plan["format_version"]:
            raise SetupError(
                f"The state tables now have format {row['version']}, which is newer than the "
                f"format {self._plan['format_version']} that this release knows. "
                "Upgrade MES Curator."
            )
        return row

    def types(self) -> list[TypeState]:
        """Without the absent ones."""
        return [type_ for type_ in self.all_types() if not type_.is_absent]

    def all_types(self) -> list[TypeState]:
        """Every type that has a model. Its YAML stands in for a missing row or value."""
        config, marks, results = (
            self._by_type(name)
            for name in ("staging_type_config", "staging_write_status", "staging_type_result")
        )
        states = []
        for default in self._plan["defaults"]:
            name = default["staging_type_id"]
            row = {
                **default,
                **config.get(name, {}),
                **marks.get(name, {}),
                **results.get(name, {}),
            }
            states.append(TypeState.from_row(row, self._plan["types"][name]))
        return states

    def differences_from_yaml(self) -> list[str]:
        config = self._by_type("staging_type_config")
        notes = [
            f"{default['staging_type_id']}: {name} is {stored} in staging_type_config and {value} "
            "in its YAML. The table rules."
            for default in self._plan["defaults"]
            for name, value in default.items()
            if (stored := config.get(default["staging_type_id"], {}).get(name, value)) != value
        ]
        return notes + [
            f"staging_type_config has a row for {name}, which has no model and is not curated."
            for name in sorted(config.keys() - self._plan["types"].keys())
        ]

    def mark_polled(self, names: Sequence[str], now: datetime) -> list[str]:
        """Return the types that were marked. The others have to be built.

        A locked type is passed over, so that its build is the only wait for a frozen holder. So is
        one whose mark an operator has just set back.
        """
        if not names:
            return []
        with self.engine.connect() as connection:
            return list(connection.scalars(self._poll, {"names": names, "now": now}))

    @cached_property
    def _poll(self) -> sa.Executable:
        status = self.tables["staging_write_status"]
        name, now = status.c.staging_type_id, sa.bindparam("now", type_=self.utc_now.type)
        is_free = name.in_(sa.bindparam("names", expanding=True))
        update = status.update().returning(name)
        if self.engine.name == "postgresql":
            unlocked = sa.select(name).where(is_free).with_for_update(skip_locked=True)
            is_free = name.in_(unlocked.correlate(None))
            # It need not wait for the disk: after a crash, an older time only has more read again.
            update = update.returning(sa.func.set_config("synchronous_commit", "off", True))
        return (
            update.with_hint("WITH (READPAST, READCOMMITTEDLOCK)", dialect_name="mssql")
            .where(is_free)
            .where(status.c.last_mes_polled_at_utc >= status.c.curated_through_utc)
            .where(status.c.curated_through_utc <= now)
            .values(last_mes_polled_at_utc=now)
        )

    def _by_type(self, table: str) -> dict[str, dict[str, Any]]:
        names = self.tables[table].c.keys()
        with self.engine.connect() as connection:
            rows: Any = connection.execute(self._all_of[table]).all()
        found = ({n: x for n, x in zip(names, row, strict=True) if x is not None} for row in rows)
        return {row["staging_type_id"]: row for row in found}


class Store(Protocol):
    """The state tables, and the way to them: a Session, or a site that has no MES."""

    @property
    def engine(self) -> sa.Engine: ...
    @property
    def plan(self) -> Plan: ...
    @property
    def state(self) -> State: ...


def _type(declared: str) -> sa.types.TypeEngine[Any]:
    if sized := re.fullmatch(r"varchar\((\d+)\)", declared):
        return sa.Unicode(int(sized[1]))
    return PORTABLE_TYPES[re.sub(r"\(.*", "", declared)]


def _columns(declared: StateTable) -> list[sa.Column[Any]]:
    return [
        sa.Column(
            name,
            _type(data_type),
            primary_key=name in declared["key"],
            autoincrement=False,
        )
        for name, data_type in declared["columns"].items()
    ]
