"""How far a lake's tables reach, by the marks that were committed with their rows."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from mes_curator.apps.lake.location import Lake
from mes_curator.apps.publish.changes import STAMP, time_of
from mes_curator.apps.publish.claim import Claim
from mes_curator.apps.publish.lake_table import LakeTable
from mes_curator.apps.publish.results import TABLE_FAULTS, cause_of
from mes_curator.apps.publish.tables import describe
from mes_curator.apps.publish.transfer import Transfer
from mes_curator.base.errors import CuratorError
from mes_curator.core.store.session import Session


def types_behind(session: Session, uri: str, written: Mapping[str, datetime]) -> list[str]:
    """Of {type: time}, the types of which the lake lacks something that was written by then."""
    try:
        claim, has = Claim(_with_plant_id(session), Lake.at(uri)), set()
        plant = claim.check()
        for table in describe(session):
            name = table.described["model"]
            if plant and table.described["kind"] == "type" and name in written:
                in_lake = LakeTable(claim.lake, claim.plant_id, table.name)
                sent = Transfer(table, in_lake, plant.copy_id)
                if sent.is_same_shape and time_of(sent.since[STAMP] or 0) >= written[name]:
                    has.add(name)
    except TABLE_FAULTS as error:
        raise CuratorError(cause_of(error)) from error
    return [name for name in written if name not in has]


def _with_plant_id(session: Session) -> Session:
    """Under the name that the copy has published as. Only the publisher may have the var."""
    plan, own = session.plan.copy(), session.state.tables["staging_lake_copy"]
    for row in session.state.read(own.select().where(own.c.plant_id.is_not(None))):
        plan["settings"] = plan["settings"] | {"plant_id": row["plant_id"]}
    return replace(session, plan=plan)
