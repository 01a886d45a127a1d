"""One restore. Each step can be repeated, so after a kill it only has to be run again."""

import logging
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from mes_curator.apps.lake.location import Lake, LakeError
from mes_curator.apps.lake.plant_state import state_of
from mes_curator.apps.publish.lake_table import Damaged, LakeFile, LakeTable
from mes_curator.apps.restore import marks
from mes_curator.apps.restore.plan import Load, RestorePlan, TypePlan
from mes_curator.apps.restore.source import SourceTable, find_plant, source_table, type_tables
from mes_curator.apps.restore.writing import Batch, batches, insert, run
from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.staleness import LEASE_TIMEOUT_SECONDS
from mes_curator.core.lease import RESTORE, is_restoring, read_holder
from mes_curator.core.store.database import fetch, transaction
from mes_curator.core.store.session import Session
from mes_curator.ops.control.record import record

log = logging.getLogger(__name__)

# As the macro parsed_erasures() reads it.
ERASURE = "{erased_salt} {erased_hash} {erased_column}"


class Restorer:
    def __init__(self, session: Session, lake: Lake, accept_loss: bool = False) -> None:
        self.session, self.lake, self.plant = session, lake, find_plant(session, lake)
        self._accept_loss = accept_loss
        # The rows of each file that could not be read, by its table and its path.
        self.lost: dict[tuple[LakeTable, str], int] = {}
        self._lease = session.state.tables["staging_curator_status"]
        self._identity = RESTORE + uuid.uuid4().hex
        self._sources = dict(type_tables(session, lake, self.plant))

    def restore(self) -> dict[str, int]:
        """Returns how many rows the lake has of each type. It writes nothing to the lake."""
        session, state = self.session, self.session.state
        if not self._sources:
            raise SetupError(f"{self.lake.uri} has no curated table of {self.plant.plant_id}.")
        if not (session.has_whole_state() and is_restoring(session.engine, self._lease)):
            session.dbt.plan(with_state=True)
        with session.engine.connect() as self._connection:
            plan = self._plan()
            self._refuse_another_copy(plan)
            self._begin()
            # First, or a row that only differs by an erased name would pass for an edit.
            for statement in plan["erase"]:
                with self._transaction() as connection:
                    run(connection, [statement])
            for each in plan["types"]:
                self._restore_type(each)
            for mart, load in plan["figures"].items():
                in_lake = LakeTable(self.lake, self.plant.plant_id, mart)
                self._merge(source_table(in_lake), load)
            counts = {
                name: tables["type"].table.rows() - sum(self._lost_of(tables["type"]))
                for name, tables in self._sources.items()
            }
            self._end(plan)
        record(state, "restore", self.lake.uri[:400], {"plant_id": self.plant.plant_id, **counts})
        return counts

    def _lost_of(self, *sources: SourceTable) -> list[int]:
        tables = [source.table for source in sources]
        return [rows for (table, _), rows in self.lost.items() if table in tables]

    def _plan(self) -> RestorePlan:
        found = {
            name: {
                kind: {"columns": list(table.columns.values()), "blank": sorted(table.blank)}
                for kind, table in tables.items()
            }
            for name, tables in self._sources.items()
        }
        published = self.plant.published_at_utc.isoformat()
        state = state_of(self.plant)
        erased = "|".join(map(ERASURE.format_map, state["erasures"]))
        plan: RestorePlan = self.session.dbt.ask(
            "restore_plan", found=found, published=published, erased=erased
        )
        for each in plan["types"]:
            key = set(each["record"]["key_columns"].split(", "))
            if key & self._sources[each["name"]]["type"].blank:
                log.warning(
                    "%s is not restored: the lake has only hashes of its key.", each["name"]
                )
                del self._sources[each["name"]]
            elif each["problems"]:
                raise SetupError(f"Nothing was restored. {each['problems'][0]}")
        plan["types"] = [each for each in plan["types"] if each["name"] in self._sources]
        kinds = {state["database"], self.session.dbt.credentials.type}
        if state["erasures"] and len(kinds) > 1 and "sqlserver" in kinds:
            raise SetupError(
                "Nothing was restored. The plant has erased names, whose hashes SQL Server makes "
                f"in a way of its own. Restore into {state['database']}."
            )
        return plan

    def _refuse_another_copy(self, plan: RestorePlan) -> None:
        """A copy that the lake does not know has to show that it has the same plant's rows."""
        state, plant = self.session.state, self.plant
        own: Any = next(iter(state.read(state.tables["staging_lake_copy"].select())), {})
        if own.get("plant_id") not in (None, plant.plant_id):
            cause = f"it publishes as {own['plant_id']}"
        elif (
            own and (own["heir_to"] == plant.copy_id or plant.copy_id.startswith(own["copy_id"]))
        ) or self._has_the_plants_rows(plan):
            return
        else:
            cause = f"its rows are not those of {plant.plant_id}"
        raise SetupError(
            f"Nothing was restored. The schema {self.session.plan['schema']} is another copy's: "
            f"{cause}. Check the profile and the var plant_id, or restore into an empty database."
        )

    def _has_the_plants_rows(self, plan: RestorePlan) -> bool:
        """Or none at all. Of each type it compares the newest file that it can read."""
        state, shared, alike = self.session.state, 0, 0
        status = state.tables["staging_write_status"]
        has_rows = bool(
            state.read(status.select().where(status.c.last_written_at_utc.is_not(None)))
        )
        for each in plan["types"]:
            source, load = self._sources[each["name"]]["type"], each["loads"]["type"]
            if not load["exists"] or self._is_empty(load):
                continue
            has_rows, files = True, source.table.files()
            # Its statements name a column that the table has yet to get.
            if each["reshapes_rows"] or not files:
                continue
            files.sort(key=lambda file: str(file.summary.span("curated_at_utc").high), reverse=True)
            readable = filter(None, (self._read(source, load, file) for file in files))
            with self._stage(load):
                for batch in next(readable, []):
                    insert(self._connection, load["stage"], load["columns"], batch)
                options = {"no_parameters": True}
                found = self._connection.exec_driver_sql(
                    each["likeness"], execution_options=options
                )
                counts = found.one()
            shared, alike = shared + counts.shared, alike + counts.alike
        return not has_rows or 2 * alike > shared

    def _begin(self) -> None:
        lease, state, sql = self._lease.c, self.session.state, self.session.plan["sql"]
        is_free = sa.or_(
            lease.mes_curator_service_host.is_(None),
            lease.service_last_ran_utc.is_(None),
            lease.holder_id.startswith(RESTORE),
            sa.literal_column(sql["lease_age"]) > LEASE_TIMEOUT_SECONDS,
        )
        statements = list(marks.first_statements(state, self.plant))
        with self._transaction(is_free) as connection:
            for statement in statements:
                connection.execute(statement)

    def _end(self, plan: RestorePlan) -> None:
        """The marks and the end of the lease commit together."""
        short = [name for name, tables in self._sources.items() if self._lost_of(*tables.values())]
        statements = list(
            marks.last_statements(self.session.state, self.plant, plan["types"], short)
        )
        with self._transaction() as connection:
            for statement in statements:
                connection.execute(statement)
            run(connection, [each["note_last_write"] for each in plan["types"]])
            connection.execute(
                self._lease.update().values(mes_curator_service_host=None, holder_id=None)
            )

    def _restore_type(self, plan: TypePlan) -> None:
        state, name = self.session.state, plan["name"]
        log.info("Restoring %s.", name)
        with self._transaction() as connection:
            run(connection, plan["reshape"])
        for kind in ("versions", "departures", "type"):
            source, load = self._sources[name][kind], plan["loads"][kind]
            if load["exists"] and not self._is_empty(load):
                self._merge(source, load)
                continue
            for batch in self._batches(source, load, source.table.files()):
                with self._transaction() as connection:
                    insert(connection, load["relation"], load["columns"], batch)
        status = state.tables["staging_write_status"]
        (own,) = state.read(status.select().where(status.c.staging_type_id == name))
        for statement in plan["join_histories"] * bool(own["curated_through_utc"]) + plan["finish"]:
            if statement.strip():
                with self._transaction() as connection:
                    run(connection, [statement])

    def _merge(self, source: SourceTable, load: Load) -> None:
        if not (files := source.table.files()):
            return
        run(self._connection, load["indexes"])
        with self._stage(load):
            for batch in self._batches(source, load, files):
                with self._transaction() as connection:
                    insert(connection, load["stage"], load["columns"], batch)
                    run(connection, [*load["merge"], f"truncate table {load['stage']}"])

    def _batches(
        self, source: SourceTable, load: Load, files: Sequence[LakeFile]
    ) -> Iterator[Batch]:
        """One file is read while the database takes the one before."""
        with ThreadPoolExecutor(1) as worker:
            coming = None
            for file in [*files, None]:
                ready = coming
                coming = worker.submit(self._read, source, load, file) if file else None
                yield from ready.result() if ready else ()

    def _read(self, source: SourceTable, load: Load, file: LakeFile) -> list[Batch]:
        database, table = self.session.engine.name, source.table
        try:
            return batches(database, source.values(file, load["columns"], database == "mssql"))
        except Damaged as error:
            fault = f"{table.uri}/{file.path} is damaged or missing. Rows: {file.summary.rows:,}."
            if not self._accept_loss:
                raise LakeError(
                    f"{fault} Put it back from a backup of the lake, and restore again. To go on "
                    "without those rows, restore again with --accept-loss."
                ) from error
            if (table, file.path) not in self.lost:
                log.warning("%s The restore goes on without them.", fault)
            self.lost[table, file.path] = file.summary.rows
            return []

    def _is_empty(self, load: Load) -> bool:
        query = f"select 1 as found where exists (select 1 from {load['relation']})"
        return not fetch(self.session.engine, query)

    @contextmanager
    def _stage(self, load: Load) -> Iterator[None]:
        run(self._connection, [load["make_stage"]])
        yield
        run(self._connection, [f"drop table {load['stage']}"])

    @contextmanager
    def _transaction(
        self, may_take: sa.ColumnElement[bool] | None = None
    ) -> Iterator[sa.Connection]:
        """Each holds the lease's row, so that two restores never write at once."""
        connection, lease, session = self._connection, self._lease, self.session
        claim = lease.update().values(
            mes_curator_service_host="curator restore",
            service_last_ran_utc=session.state.utc_now,
            holder_id=self._identity,
        )
        claim = claim.where(lease.c.holder_id == self._identity if may_take is None else may_take)
        with transaction(connection):
            is_held = bool(connection.execute(claim.returning(lease.c.holder_id)).all())
            if is_held:
                yield connection
        if not is_held and may_take is None:
            raise CuratorError("Another restore has taken over from this one.")
        if not is_held:
            holder = read_holder(session.engine, lease, session.plan["sql"]["lease_age"])
            raise SetupError(
                f"Nothing was restored. The runner on {holder.host} has the lease. Stop both "
                "runners. The lease of one that was killed lapses in five minutes."
            )
