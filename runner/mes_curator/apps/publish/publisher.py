"""One pass: each table of the copy that has changed goes to the lake."""

import json
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from mes_curator.apps.lake import plant as plant_table
from mes_curator.apps.lake.location import Lake, LakeDown
from mes_curator.apps.lake.plant import PlantRow
from mes_curator.apps.publish.changes import position
from mes_curator.apps.publish.claim import Claim
from mes_curator.apps.publish.copy_state import copy_state
from mes_curator.apps.publish.freshness import marts_through, note_lake, note_try, types_through
from mes_curator.apps.publish.history_guard import advice, refuse_loss
from mes_curator.apps.publish.lake_table import LakeTable, retried_if_overtaken, turn
from mes_curator.apps.publish.leftovers import migrate_leftovers
from mes_curator.apps.publish.results import TABLE_FAULTS, PassResult, TableResult, cause_of
from mes_curator.apps.publish.surplus import counted
from mes_curator.apps.publish.tables import CopyTable, describe
from mes_curator.apps.publish.transfer import Transfer
from mes_curator.apps.publish.withholding import withhold
from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.messages import is_outage
from mes_curator.core.lease import is_restoring
from mes_curator.core.store.session import Session
from mes_curator.ops.checks.lakes import RowCount, row_counts

log = logging.getLogger(__name__)

LONGEST_URI = 400
# In each period of this length, a table that has not changed is looked for in the lake again.
MEMORY_SECONDS = 3600

# For each table, the period and the marks with which it was last seen there. It spares requests.
Memory = dict[str, tuple[float, dict[str, int]]]


@dataclass
class Publisher:
    session: Session
    lake: Lake
    is_repair: bool = False
    take_over: bool = False
    memory: Memory = field(default_factory=dict)
    # Called with a table's name before it is published. It may raise, to end the pass.
    on_table: Callable[[str], None] = lambda _: None
    # The seconds until the next pass, if this is one of a series.
    interval: float | None = None
    accept_loss: bool = False
    _counts: dict[str, RowCount] = field(default_factory=dict, init=False)
    _results: dict[str, TableResult] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self._claim = Claim(self.session, self.lake)
        if len(self.lake.uri) > LONGEST_URI:
            raise SetupError(f"The lake's URI is longer than {LONGEST_URI} characters.")

    def publish(self) -> PassResult:
        """Raises only a SetupError, which no later pass would mend."""
        started, result = time.monotonic(), PassResult(self.lake.uri, self._claim.plant_id)
        try:
            self._publish(result)
        except (CuratorError, sa.exc.SQLAlchemyError) as error:
            # What this pass has counted is not stored, so the next has to look again.
            self.memory.clear()
            result.error = cause_of(error)
            result.is_outage = isinstance(error, LakeDown) or is_outage(result.error)
            with suppress(sa.exc.SQLAlchemyError):
                note_lake(self.session.state, self.lake.uri)
                self._note(result, error=result.error)
            if isinstance(error, SetupError):
                raise
        result.seconds = time.monotonic() - started
        return result

    def _publish(self, result: PassResult) -> None:
        state = self.session.state
        # Refuses a folder that has become a file.
        Lake.at(self.lake.uri)
        if is_restoring(self.session.engine, state.tables["staging_curator_status"]):
            raise CuratorError("A restore of this copy has not ended. See `curator restore`.")
        # Before the tables are listed, so that the time never covers one that is made meanwhile.
        through, note = types_through(state)
        tables = describe(self.session)
        if not any(table.columns for table in tables):
            raise CuratorError(
                f"The schema {self.session.plan['schema']} has no curated table that this login "
                "can see. Run `curator run` first, or check the profile."
            )
        plant = self._claim.take(self.take_over, lambda found: self._vet(found, tables))
        self._counts = row_counts(note_lake(state, self.lake.uri))
        if not plant.current_through_utc or not self._counts:
            self.memory.clear()
        if not self.memory:
            names = [plant_table.TABLE, *(table.name for table in tables)]
            for trouble in migrate_leftovers(self.lake, self._claim.plant_id, names):
                log.warning("%s", trouble)

        models = {each.described["model"] for each in tables}
        self._counts = {name: count for name, count in self._counts.items() if name in models}
        through, result.note = through and marts_through(state, models, through), note
        for table in tables:
            if table.name not in self._results:
                self._try_table(table, plant.copy_id, _history(table, tables))
            result.tables.append(self._results[table.name])

        # A time that is ahead of the clock would have the lake pass for current until then.
        now = state.now()
        times = [plant.current_through_utc, None if result.has_failed else through]
        through = max((each for each in times if each and each <= now), default=None)
        result.current_through_utc = through
        problem = result.failure or result.note
        zone = self.session.plan["settings"]["mes_time_zone"]
        row = replace(plant, time_zone=zone, published_at_utc=now, problem=problem)
        failed = {
            t.described["model"] for t, r in zip(tables, result.tables, strict=True) if r.error
        }
        row = replace(row, state=copy_state(self.session, tables, plant, {*failed, *self._short()}))
        note_try(state, self.lake.uri, published_at_utc=state.utc_now)
        self._claim.write(replace(row, current_through_utc=through, tables=_listed(plant, result)))
        self._note(
            result, current_through_utc=through, error=problem, row_counts=json.dumps(self._counts)
        )

    def _vet(self, plant: PlantRow, tables: list[CopyTable]) -> None:
        refuse_loss(self.session, self.lake, plant, tables, self.accept_loss)

    def _short(self) -> list[str]:
        """The types that have fewer rows than in the lake, as after a table was lost."""
        return [name for name, x in self._counts.items() if x["more"] > x["accepted"]]

    def _note(self, result: PassResult, **values: object) -> None:
        if self.interval is not None:
            values["interval_seconds"] = self.interval
        note_try(self.session.state, self.lake.uri, has_failed=result.has_failed, **values)

    def _try_table(self, table: CopyTable, copy_id: str, history: list[CopyTable]) -> None:
        """A table's own fault stops no other type or mart."""
        self.on_table(table.name)
        try:
            result = retried_if_overtaken(lambda: self._send(table, copy_id, history))
        except TABLE_FAULTS as error:
            self.memory.pop(table.name, None)
            if isinstance(error, LakeDown) or getattr(error, "connection_invalidated", False):
                raise
            log.error("%s was not published: %s", table.name, cause_of(error))
            result = TableResult(table.name, "failed", error=cause_of(error))
        self._results[table.name] = result

    def _send_history(self, history: list[CopyTable], copy_id: str) -> None:
        """Read after a type's rows and committed before them, it has all that they replace."""
        for table in history:
            self._try_table(table, copy_id, [])
            if error := self._results[table.name].error:
                raise CuratorError(f"It waits for {table.name}, which failed: {error}")

    def _send(self, table: CopyTable, copy_id: str, history: list[CopyTable]) -> TableResult:
        if table.described["kind"] in ("mart", "view") and (short := self._short()):
            raise CuratorError(
                f"It would lose history: the lake has more rows of {', '.join(short)} than the "
                f"copy. {advice(self.lake)}"
            )
        period = (time.monotonic() + turn(table.name, MEMORY_SECONDS)) // MEMORY_SECONDS
        marks, is_followed = position(table, copy_id)
        if is_followed and self.memory.get(table.name) == (period, marks):
            return TableResult(table.name)
        in_lake = LakeTable(self.lake, self._claim.plant_id, table.name)
        transfer = Transfer(table, in_lake, copy_id)
        if in_lake.schema and not transfer.is_same_shape:
            # A second publisher may know of newer columns than this pass began with.
            table = {each.name: each for each in describe(self.session)}.get(table.name, table)
            transfer = Transfer(table, in_lake, copy_id)
        if withhold(table, in_lake, transfer.is_same_shape):
            in_lake = LakeTable(self.lake, self._claim.plant_id, table.name)
            transfer = Transfer(table, in_lake, copy_id)
        result = transfer.send(self.is_repair, lambda: self._send_history(history, copy_id))
        if table.described["kind"] == "type":
            name, is_whole = table.described["model"], result.read == "whole"
            count = counted(transfer, in_lake.rows(), is_whole, self._counts.get(name))
            self._counts[name] = count
            if self.accept_loss:
                count["accepted"] = count["more"]
        self.memory[table.name] = (period, transfer.now)
        return result


def _history(table: CopyTable, tables: list[CopyTable]) -> list[CopyTable]:
    """A type's versions and departures. Any other table has none."""
    if table.described["kind"] != "type":
        return []
    model = table.described["model"]
    return [each for each in tables if each is not table and each.described["model"] == model]


def _listed(before: PlantRow, result: PassResult) -> str:
    """A table that comes back, and fails, is older than the time that the lake has."""
    names = [t.table for t in result.tables if not t.error or before.keeps_current(t.table)]
    if left := set((before.tables or "").split(",")) - {"", *names}:
        log.warning(
            "No longer published: %s. The lake keeps what it has, and head office passes over it.",
            ", ".join(sorted(left)),
        )
    return ",".join(sorted(names))
