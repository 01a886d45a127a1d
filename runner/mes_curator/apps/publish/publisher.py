"""One pass: each table of the copy that has changed goes to the lake."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from mes_curator.apps.lake.location import Lake, LakeDown
from mes_curator.apps.lake.plant import PlantRow
from mes_curator.apps.publish.claim import TRIES, Claim, plant_id_of
from mes_curator.apps.publish.freshness import copy_through, note_try
from mes_curator.apps.publish.lake_table import LakeTable, Overtaken
from mes_curator.apps.publish.results import TABLE_FAULTS, PassResult, TableResult, cause_of
from mes_curator.apps.publish.survey import Survey
from mes_curator.apps.publish.tables import CopyTable, describe
from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.messages import is_outage
from mes_curator.core.store.session import Session

log = logging.getLogger(__name__)

LONGEST_URI = 400
# After this long, a table that has not changed is looked for in the lake again.
MEMORY_SECONDS = 3600


@dataclass
class Memory:
    """The marks that this process has seen in the lake. It only spares requests."""

    marks: dict[str, dict[str, int]] = field(default_factory=dict)
    since: float = field(default_factory=time.monotonic)


@dataclass
class Publisher:
    session: Session
    lake: Lake
    is_repair: bool = False
    take_over: bool = False
    memory: Memory = field(default_factory=Memory)
    # Called with a table's name before it is published. It may raise, to end the pass.
    on_table: Callable[[str], None] = lambda _: None

    def __post_init__(self) -> None:
        self.plant_id = plant_id_of(self.session)
        if len(self.lake.uri) > LONGEST_URI:
            raise SetupError(f"The lake's URI is longer than {LONGEST_URI} characters.")
        self._claim = Claim(self.session, self.lake, self.plant_id)

    def publish(self) -> PassResult:
        """Raises only a SetupError, which no later pass would mend."""
        started, result = time.monotonic(), PassResult(self.lake.uri, self.plant_id)
        try:
            self._publish(result)
        except (CuratorError, sa.exc.SQLAlchemyError) as error:
            result.error = cause_of(error)
            result.is_outage = isinstance(error, LakeDown) or is_outage(result.error)
            with suppress(sa.exc.SQLAlchemyError):
                note_try(self.session.state, self.lake.uri, False, error=result.error)
            if isinstance(error, SetupError):
                raise
        result.seconds = time.monotonic() - started
        return result

    def _publish(self, result: PassResult) -> None:
        state, tables = self.session.state, describe(self.session)
        if not any(table.columns for table in tables):
            raise CuratorError(
                f"The schema {self.session.plan['schema']} has no curated table that this login "
                "can see. Run `curator run` first, or check the profile."
            )
        plant = self._claim.take(self.take_over)
        note_try(state, self.lake.uri, True)
        if not plant.current_through_utc or time.monotonic() > self.memory.since + MEMORY_SECONDS:
            self.memory.marks, self.memory.since = {}, time.monotonic()

        through, result.note = copy_through(state, (each.described["model"] for each in tables))
        survey = Survey(self.session, self.plant_id, plant.copy_id)
        for table in filter(survey.should_exist, tables):
            self.on_table(table.name)
            result.tables.append(self._try_table(table, survey))

        times = [plant.current_through_utc, None if result.has_failed else through]
        result.current_through_utc = through = max(filter(None, times), default=None)
        problem = result.failure or result.note
        zone = self.session.plan["settings"]["mes_time_zone"]
        row = replace(plant, time_zone=zone, published_at_utc=state.now(), problem=problem)
        self._claim.write(replace(row, current_through_utc=through, tables=_listed(plant, result)))
        note_try(state, self.lake.uri, True, current_through_utc=through, error=problem)

    def _try_table(self, table: CopyTable, survey: Survey) -> TableResult:
        """A table's own fault stops no other table."""
        try:
            for _ in range(TRIES - 1):
                with suppress(Overtaken):
                    return self._send(table, survey)
            return self._send(table, survey)
        except TABLE_FAULTS as error:
            self.memory.marks.pop(table.name, None)
            if isinstance(error, LakeDown) or getattr(error, "connection_invalidated", False):
                raise
            log.error("%s was not published: %s", table.name, cause_of(error))
            return TableResult(table.name, "failed", error=cause_of(error))

    def _send(self, table: CopyTable, survey: Survey) -> TableResult:
        now = survey.position(table)
        if now.is_followed and self.memory.marks.get(table.name) == now.marks:
            return TableResult(table.name)
        in_lake = LakeTable(self.lake, self.plant_id, table.name)
        transfer = survey.transfer(table, in_lake, self.is_repair)
        if in_lake.schema and not transfer.is_same_shape:
            # A second publisher may know of newer columns than this pass began with.
            table = next(each for each in describe(self.session) if each.name == table.name)
            transfer = survey.transfer(table, in_lake, self.is_repair)
        result = transfer.send()
        self.memory.marks[table.name] = transfer.now.marks
        return result


def _listed(before: PlantRow, result: PassResult) -> str:
    """A table that comes back, and fails, is older than the time that the lake has."""
    names = [t.table for t in result.tables if not t.error or before.keeps_current(t.table)]
    if left := set((before.tables or "").split(",")) - {"", *names}:
        log.warning(
            "No longer published: %s. The lake keeps what it has, and head office passes over it.",
            ", ".join(sorted(left)),
        )
    return ",".join(sorted(names))
