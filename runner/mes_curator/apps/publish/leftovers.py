"""Tables of an earlier release that the copy no longer sends get today's protocol too."""

from collections.abc import Collection

import pyarrow as pa

from mes_curator.apps.lake.location import Lake, LakeDown, LakeError
from mes_curator.apps.publish.changes import COPY
from mes_curator.apps.publish.files import pack
from mes_curator.apps.publish.lake_table import LakeTable
from mes_curator.apps.publish.tables import TIME
from mes_curator.apps.publish.values import conformed


def migrate_leftovers(lake: Lake, plant_id: str, published: Collection[str]) -> list[str]:
    """Each in one commit. Returns what went wrong."""
    problems = []
    for name in sorted(set(lake.folders(plant_id)) - set(published)):
        try:
            table = LakeTable(lake, plant_id, name)
            if table.schema and table.has_old_protocol and table.marks([COPY])[COPY] is not None:
                _migrate(table, table.schema)
        except LakeDown:
            raise
        except LakeError as error:
            problems.append(f"{name} is no longer published, and was left as it is: {error}")
    return problems


def _migrate(table: LakeTable, old: pa.Schema) -> None:
    schema = pa.schema(f.with_type(TIME) if pa.types.is_timestamp(f.type) else f for f in old)
    files = table.files()
    added = [table.upload(*pack(conformed(table.read(f), schema, table.plant_id))) for f in files]
    table.commit(schema, added, files, {})
