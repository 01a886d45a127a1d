"""The marts, for whatever reads them by the names of their columns."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import Any

import sqlalchemy as sa

from mes_curator.apps.pages.clock import Clock, Pair, shift_pairs
from mes_curator.apps.pages.entities import Entity
from mes_curator.apps.pages.exact_text import typed_columns
from mes_curator.base.errors import SetupError
from mes_curator.base.messages import database_error
from mes_curator.core.store.session import Session

Query = sa.Select[*tuple[Any, ...]]
Rows = Sequence[sa.RowMapping]

WEEK = timedelta(days=7)
# The marts of lots and of stops read this type only for their shift_day.
FOR_SHIFT_DAYS = ("shift_history",)
SHIFT = ("ent_id", "shift_start_utc")
DIMENSIONS = {
    "dim_entity": ["ent_id", "ent_name", "parent_ent_id", "ent_path", "target_oee"],
    "dim_shift": [*SHIFT, "shift_end_utc", "shift_start_local", "shift_end_local"],
    "dim_item_reason": ["reas_cd", "reas_desc"],
    "dim_utilization_reason": ["reas_cd", "reas_desc", "is_setup", "is_failure"],
}


class Marts(dict[str, sa.FromClause]):
    """Each mart with those of its columns that `reader` needs. Refuses one that cannot be read."""

    def __init__(self, session: Session, columns: Mapping[str, Sequence[str]], reader: str) -> None:
        self.read = session.state.read
        self._render = cache(session.dbt.render)
        marts = (session.dbt.manifest.nodes[id_] for id_ in session.plan["marts"])
        nodes = {node.name: node for node in marts}
        for name, needed in columns.items():
            if not (node := nodes.get(name)):
                raise SetupError(
                    f"{reader} reads the mart {name}, which this project lacks. "
                    "Copy it from a new `curator init`."
                )
            schema = sa.quoted_name(node.schema, True)
            if session.engine.name == "duckdb":
                schema = sa.quoted_name(f'"{node.database}"."{node.schema}"', None)
            table = sa.table(node.alias, *map(sa.column, needed), schema=schema).alias(name)
            try:
                typed = typed_columns(session.engine, table)
            except sa.exc.DBAPIError as error:
                raise SetupError(
                    f"Cannot read the mart {name}. If the marts are not built yet, run "
                    f"`curator run --once`. The database said: {database_error(error)}"
                ) from error
            self[name] = sa.table(node.alias, *typed, schema=schema).alias(name)

    def measures(
        self, *names: str, is_grouped: bool = False, given: tuple[str, ...] = ()
    ) -> list[sa.Label[Any]]:
        """From a row that holds one entity's sums or the measures `given`, or from a group."""
        found = json.loads(
            self._render("measures_for_pages", names=names, is_grouped=is_grouped, given=given)
        )
        return [sa.literal_column(found[name]).label(name) for name in names]

    def measure_totals(self, rows: Query, by: Sequence[str], *names: str) -> Query:
        """The measures of a mart's `rows`. `by` has to tell the entities apart."""
        keys = rows.subquery("facts").c[tuple(by)]
        return sa.select(*keys, *self.measures(*names, is_grouped=True)).group_by(*keys)

    def entities(self) -> dict[int, Entity]:
        return {row["ent_id"]: Entity(**row) for row in self.read(sa.select(self["dim_entity"]))}

    def clock(self, first: datetime, last: datetime, more: Iterable[Pair] = ()) -> Clock:
        """The plant's, between two times in UTC: from the shifts around them, and `more`."""
        shifts = self["dim_shift"].c
        end, known = shifts.shift_end_utc, shifts.shift_start_local.is_not(None)
        (opening,) = self.read(sa.select(sa.func.max(end).label("utc")).where(end <= first, known))
        is_later = sa.or_(end >= (opening["utc"] or first) - WEEK, end.is_(None))
        is_earlier = shifts.shift_start_utc <= last + WEEK
        rows = self.read(sa.select(self["dim_shift"]).where(is_later, is_earlier))
        return Clock([*shift_pairs(rows), *more])

    def shift_has_any(self, sums: Iterable[str]) -> sa.ColumnElement[bool]:
        """An area can have shifts too, and nothing in them. Nor has shift 0, which is no shift."""
        return sa.or_(*(self["fct_oee_shift"].c[name] != 0 for name in sums))

    def in_shifts(self, mart: str, chosen: sa.Subquery) -> Query:
        """A mart's rows in the chosen shifts, by which the facts are indexed."""
        is_same = sa.and_(*(self[mart].c[name] == chosen.c[name] for name in SHIFT))
        return sa.select(self[mart]).select_from(chosen).join(self[mart], is_same)
