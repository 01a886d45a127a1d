"""Where the marts are, for whatever reads them by the names of their columns."""

from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from mes_curator.errors import SetupError
from mes_curator.errors.messages import database_error
from mes_curator.report.encoding import text_type
from mes_curator.store.session import Session

TEXT_COLUMNS = {
    *("ent_name", "ent_path", "reas_desc", "shift_desc"),
    *("item_id", "item_desc", "uom_abbreviation", "wo_id", "oper_id", "lot_no", "fg_lot_no"),
}


def mart_tables(
    session: Session, columns: Mapping[str, Sequence[str]], reader: str
) -> dict[str, sa.TableClause]:
    """Each mart with those of its columns that `reader` needs. Refuses one that cannot be read."""
    marts = (session.dbt.manifest.nodes[id_] for id_ in session.plan["marts"])
    nodes = {node.name: node for node in marts}
    tables, text = {}, text_type(session.engine)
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
        typed = (sa.column(each, text if each in TEXT_COLUMNS else None) for each in needed)
        tables[name] = sa.table(node.alias, *typed, schema=schema)
        try:
            session.state.read(sa.select(tables[name].alias(name)).where(sa.false()))
        except sa.exc.DBAPIError as error:
            raise SetupError(
                f"Cannot read the mart {name}. If the marts are not built yet, run "
                f"`curator run --once`. The database said: {database_error(error)}"
            ) from error
    return tables
