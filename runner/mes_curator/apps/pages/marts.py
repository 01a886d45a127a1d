"""Where the marts are, for whatever reads them by the names of their columns."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from mes_curator.base.errors import SetupError
from mes_curator.base.messages import database_error
from mes_curator.core.store.session import Session

Query = sa.Select[*tuple[Any, ...]]


def mart_tables(
    session: Session, columns: Mapping[str, Sequence[str]], reader: str
) -> dict[str, sa.TableClause]:
    """Each mart with those of its columns that `reader` needs. Refuses one that cannot be read."""
    marts = (session.dbt.manifest.nodes[id_] for id_ in session.plan["marts"])
    nodes = {node.name: node for node in marts}
    tables = {}
    for name, needed in columns.items():
        if name not in nodes:
            raise SetupError(
                f"{reader} reads the mart {name}, which this project lacks. "
                "Copy it from a new `curator init`."
            )
        node = nodes[name]
        schema = sa.quoted_name(node.schema, True)
        if session.engine.name == "duckdb":
            schema = sa.quoted_name(f'"{node.database}"."{node.schema}"', None)
        tables[name] = sa.table(node.alias, *map(sa.column, needed), schema=schema)
        try:
            session.state.read(sa.select(tables[name].alias(name)).where(sa.false()))
        except sa.exc.DBAPIError as error:
            raise SetupError(
                f"Cannot read the mart {name}. If the marts are not built yet, run "
                f"`curator run --once`. The database said: {database_error(error)}"
            ) from error
    return tables
