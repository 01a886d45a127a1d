"""Refuses a copy whose marts would take history out of the lake's."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from mes_curator.apps.lake.exact import EXACT
from mes_curator.apps.lake.location import Lake
from mes_curator.apps.lake.plant import PlantRow
from mes_curator.apps.lake.plant_state import state_of
from mes_curator.apps.publish.lake_table import Damaged, LakeTable
from mes_curator.apps.publish.reading import Statement, read
from mes_curator.apps.publish.tables import CopyTable
from mes_curator.apps.publish.values import conformed, converted
from mes_curator.base.errors import SetupError
from mes_curator.core.store.session import Session

RESTATEMENTS = "fct_oee_restatement"


def advice(lake: Lake) -> str:
    return (
        f'Stop the runners, and run `curator restore --from "{lake.uri}"`, which fills in what the '
        "copy lacks. To give that up instead, publish once with --accept-loss."
    )


def refuse_loss(
    session: Session, lake: Lake, plant: PlantRow, tables: Sequence[CopyTable], accept_loss: bool
) -> None:
    """For a copy that did not make the lake's last pass. It reads every key, and writes nothing."""
    state = session.state
    erased = {row["erased_hash"] for row in state.read(state.tables["staging_erasure"].select())}
    if any(row["erased_hash"] not in erased for row in state_of(plant)["erasures"]):
        lacking = ", ".join(["an erasure", *_lacking(session, lake, plant, tables)])
        raise SetupError(
            f"Nothing was published: this copy lacks what {lake.uri} has: {lacking}. An erased "
            "name would come back, which --accept-loss does not allow. Stop the runners, and run "
            f'`curator restore --from "{lake.uri}"`, which erases it here and fills in the rest.'
        )
    if not accept_loss and (lacking := ", ".join(_lacking(session, lake, plant, tables))):
        raise SetupError(
            f"Nothing was published: this copy lacks what {lake.uri} has: {lacking}. Head office "
            f"would lose history. {advice(lake)}"
        )


def _lacking(
    session: Session, lake: Lake, plant: PlantRow, tables: Sequence[CopyTable]
) -> Iterator[str]:
    state, folders = session.state, set(lake.folders(plant.plant_id))
    # Curated rows never leave the lake, so only marts can lose anything.
    if not folders & {mart.split(".")[-1] for mart in session.plan["marts"]}:
        return
    made = {table.described["model"] for table in tables}
    for name in sorted(set(session.plan["types"]) & set((plant.tables or "").split(",")) - made):
        yield f"the table {name}"
    for table in tables:
        if table.described["kind"] in ("type", "departures") and table.name in folders:
            table.check()
            what = "rows" if table.described["kind"] == "type" else "decisions"
            try:
                if count := _rows_behind(table, LakeTable(lake, plant.plant_id, table.name)):
                    yield f"{what} of {table.described['model']} ({count:,})"
            except Damaged:
                yield f"perhaps {what} of {table.described['model']} (a file is damaged or missing)"
    in_lake = LakeTable(lake, plant.plant_id, RESTATEMENTS)
    times = state.tables["staging_oee_restatement"].c.restated_at_utc
    own = {
        row["restated_at_utc"]
        for row in state.read(times.table.select().with_only_columns(times).distinct())
    }
    files = in_lake.files() if in_lake.schema and times.name in in_lake.schema.names else ()
    theirs = (in_lake.read(file)[times.name].cast(pa.timestamp("us")) for file in files)
    try:
        if any(set(each.to_pylist()) - own for each in theirs):
            yield "restatements"
    except Damaged:
        yield "perhaps restatements (a file is damaged or missing)"


def _rows_behind(table: CopyTable, in_lake: LakeTable) -> int:
    """The lake's rows, or operators' decisions, whose key the copy lacks or has an older row of."""
    assert table.stamp
    columns = [*table.key, table.stamp]
    schema = pa.schema([*((c.name, c.type) for c in columns), (EXACT, pa.string())])
    names = [*(f"c{place}" for place in range(len(table.key))), "stamp", "odd"]
    query = f"select {', '.join(c.value for c in columns)} from {table.described['relation']}"
    with (
        tempfile.TemporaryDirectory(prefix="curator-") as folder,
        duckdb.connect(Path(folder, "keys.duckdb"), config={"memory_limit": "250MB"}) as database,
    ):

        def add(side: str, rows: pa.Table) -> None:
            database.from_arrow(rows.rename_columns(names)).insert_into(side)

        for side in ("ours", "theirs"):
            database.from_arrow(schema.empty_table().rename_columns(names)).create(side)
        read(
            table.session.engine,
            [Statement(query)],
            columns,
            lambda arrays: add("ours", converted(arrays, columns, schema)),
        )
        for file in in_lake.files():
            rows = in_lake.read(file)
            if table.described["kind"] == "departures":
                rows = rows.filter(pc.equal(rows["decided_by"], "operator"))
            add("theirs", conformed(rows, schema, ""))
        # Older rows have null in a column that the key has gained.
        same = " and ".join(f"ours.{n} is not distinct from theirs.{n}" for n in names[:-2])
        later = f"select 1 from ours where {same} and ours.stamp >= theirs.stamp"
        found = database.sql(f"select count(*) from theirs where not exists ({later})").fetchall()
    return int(found[0][0])
