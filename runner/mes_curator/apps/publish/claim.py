"""A copy publishes under one plant_id, and a plant_id in a lake belongs to one copy."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from functools import cached_property
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from mes_curator.apps.lake import plant
from mes_curator.apps.lake.location import PLAIN_NAME, Lake
from mes_curator.apps.lake.plant import PlantRow, plant_row
from mes_curator.apps.publish.changes import COPY, digest
from mes_curator.apps.publish.files import pack
from mes_curator.apps.publish.lake_table import Damaged, LakeTable, retried_if_overtaken
from mes_curator.apps.publish.server import is_same_server, server_marks
from mes_curator.base.errors import SetupError
from mes_curator.core.store.session import Session


def _plant_id(session: Session) -> str:
    settings = session.plan["settings"]
    if "plant_id" not in settings:
        raise SetupError("This project's macros cannot publish yet. Run `curator upgrade`.")
    plant_id = settings["plant_id"]
    if isinstance(plant_id, int | float):
        # 010 is 8 by now.
        raise SetupError(f"YAML has read the var plant_id as {plant_id}. Put it in quotes.")
    if not plant_id:
        raise SetupError(
            "The var plant_id is not set. It names this plant in the lake. Set it in "
            "dbt_project.yml, or give --vars '{plant_id: leeds}'."
        )
    if not PLAIN_NAME.fullmatch(plant_id):
        raise SetupError(
            f"The var plant_id is {plant_id!r}, and has to be a plain name: up to 63 letters from "
            "A to Z, digits, _ and -, of which the first is a letter or a digit."
        )
    return plant_id


class Claim:
    def __init__(self, session: Session, lake: Lake) -> None:
        self.session, self.lake, self.plant_id = session, lake, _plant_id(session)
        # Those of the server in the lake, as check() last found them.
        self._marks: dict[str, int | None] = {}

    def check(self, take_over: bool = False) -> PlantRow | None:
        """Refuses a plant_id that is not this copy's. Returns its row, and writes nothing."""
        self._check_own_name(take_over)
        table, rows = LakeTable(self.lake, self.plant_id, plant.TABLE), []
        with suppress(Damaged):
            rows = [row for file in table.files() for row in table.read(file).to_pylist()]
        found = None if table.schema is None else plant_row(self.lake, self.plant_id, rows)
        if not found or found.plant_id != self.plant_id:
            self._refuse_twins()
        # Read after the lake, where a second publisher of this copy may just have put it.
        copy_id = self.copy_id()
        take_over = take_over or self._is_heir(found)
        if not take_over and (found.copy_id != copy_id if found else self._has_strangers(copy_id)):
            raise SetupError(
                f"Another copy has published as {self.plant_id} in {self.lake.uri}. Give this "
                "plant a plant_id of its own. If this copy replaces that one, as after a move to "
                "another database, publish once with --take-over. If that one was lost, run "
                f'`curator restore --from "{self.lake.uri}"`.'
            )
        if found:
            self._marks = table.marks(self._server)
            if not take_over:
                self._check_server(found)
        return found

    def take(self, take_over: bool, vet: Callable[[PlantRow], None]) -> PlantRow:
        """Makes the plant_id this copy's, here and in the lake.

        `vet` may refuse, where the copy does not know of the lake's last pass.
        """
        state = self.session.state
        own, found = state.tables["staging_lake_copy"], self.check(take_over)
        if found and (
            found.copy_id != self.copy_id() or self._last_pass() < found.published_at_utc
        ):
            vet(found)
            take_over = take_over or self._is_heir(found)
        if not self.copy_id():
            with suppress(sa.exc.IntegrityError):
                state.execute(own.insert().values(place=1, copy_id=str(uuid.uuid4())))
        copy_id = self.copy_id()
        if not found or found.copy_id != copy_id:
            zone = self.session.plan["settings"]["mes_time_zone"]
            earlier = found.state if found else None
            found = PlantRow(self.plant_id, copy_id, zone, state.now(), None, None, state=earlier)
            self.write(found, take_over)
        elif self._marks != self._server:
            self.write(found, take_over)
        if self._own_row().get("plant_id") != self.plant_id:
            is_free = sa.true() if take_over else own.c.plant_id.is_(None)
            state.execute(own.update().where(is_free).values(plant_id=self.plant_id))
            self._check_own_name(False)
        return found

    def write(self, row: PlantRow, take_over: bool = False) -> None:
        state = self.session.state
        state.execute(
            state.tables["staging_lake_copy"].update().values(published_at_utc=state.utc_now)
        )

        def attempt() -> None:
            table, own = LakeTable(self.lake, self.plant_id, plant.TABLE), digest(row.copy_id)
            marks = table.marks([COPY, *self._server])
            has_moved = {name: marks[name] for name in self._server} not in (
                self._marks,
                self._server,
            )
            if marks[COPY] is not None and (marks[COPY] != own or has_moved) and not take_over:
                raise SetupError(f"Another copy has taken over {self.plant_id} in {self.lake.uri}.")
            file = table.upload(*pack(pa.Table.from_pylist([asdict(row)], plant.SCHEMA)))
            table.commit(plant.SCHEMA, [file], table.files(), {COPY: own, **self._server})
            self._marks = dict(self._server)

        retried_if_overtaken(attempt)

    def copy_id(self) -> str:
        """Empty until it is made. It has the place, so that a clone does not pass for the copy."""
        made = self._own_row().get("copy_id")
        place = f"{self.session.dbt.credentials.database}.{self.session.plan['schema']}"
        return f"{made} in {place.lower()}" if made else ""

    @cached_property
    def _server(self) -> dict[str, int]:
        return server_marks(self.session)

    def _check_server(self, row: PlantRow) -> None:
        own = self._own_row().get("published_at_utc")
        if not is_same_server(self._marks, self._server, bool(own and own >= row.published_at_utc)):
            raise SetupError(
                f"A copy on another server has published as {self.plant_id} in {self.lake.uri}. "
                "One of the two is a restore or a clone of the other. If this one is a test, "
                "do not publish from it. If it replaces the other, stop the other's publishers, "
                "and publish once with --take-over."
            )

    def _is_heir(self, found: PlantRow | None) -> bool:
        """Whether this copy was restored from the lake's, and has yet to take its place there."""
        if not found or found.copy_id == self.copy_id():
            return False
        return self._own_row().get("heir_to") == found.copy_id and self._last_pass() == datetime.min

    def _last_pass(self) -> datetime:
        lakes = self.session.state.tables["staging_lake_status"]
        rows = self.session.state.read(lakes.select().where(lakes.c.lake_uri == self.lake.uri))
        return (rows[0]["published_at_utc"] if rows else None) or datetime.min

    def _own_row(self) -> dict[str, Any]:
        own = self.session.state.tables.get("staging_lake_copy")
        rows = [] if own is None else self.session.state.read(own.select())
        return dict(rows[0]) if rows else {}

    def _check_own_name(self, take_over: bool) -> None:
        own = self._own_row().get("plant_id")
        if own not in (None, self.plant_id) and not take_over:
            raise SetupError(
                f"This copy publishes as {own}, and the var plant_id is {self.plant_id}. Under "
                "two names, head office would count it twice. Correct the var, or see "
                "docs/how-to/lake.md for how to rename a plant."
            )

    def _refuse_twins(self) -> None:
        for name in self.lake.folders():
            if name != self.plant_id and name.lower() == self.plant_id.lower():
                raise SetupError(
                    f"{self.lake.uri} has the plant {name}, and {self.plant_id} differs from that "
                    "only in letter case. Correct the var plant_id."
                )

    def _has_strangers(self, copy_id: str) -> bool:
        """Whether the plant's folder, which has lost its row, has tables of somebody else."""
        tables = (LakeTable(self.lake, self.plant_id, n) for n in self.lake.folders(self.plant_id))
        return any(t.schema and t.marks([COPY])[COPY] != digest(copy_id) for t in tables)
