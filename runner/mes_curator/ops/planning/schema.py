"""The life of a plan's schema. macros/tools/plan/schema.sql says what may be dropped."""

import logging
import secrets
import time

import sqlalchemy as sa

from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.core.dbt.workbench import Workbench

log = logging.getLogger(__name__)


class Schemas:
    """`connection` holds the locks. It outlasts the workbench's."""

    def __init__(self, bench: Workbench, connection: sa.Connection) -> None:
        self._bench, self._connection = bench, connection.execution_options(no_parameters=True)
        self._claimed: str | None = None

    def claim(self, wanted: str | None) -> str:
        """Waits for another plan in the same schema."""
        try:
            schema = str(self._bench.call("plan_choose_schema", wanted, secrets.token_hex(4)))
        except CuratorError as error:
            raise SetupError(str(error)) from error
        if not self._lock(schema):
            log.info("Waiting for another plan in %s.", schema)
            while not self._lock(schema):
                time.sleep(0.5)
        self._claimed = schema
        return schema

    def sweep(self) -> None:
        """Drops what this plan has left, and any plan of this login's that was killed."""
        if not self._claimed:
            return
        try:
            with self._bench.connected():
                self._bench.call("plan_begin_session")
                for schema in dict.fromkeys([self._claimed, *self._bench.call("plan_schemas")]):
                    if self._lock(schema):
                        self._bench.call("plan_clear_schema", schema)
        except (CuratorError, sa.exc.SQLAlchemyError) as error:
            log.warning(
                "A plan's tables could not be dropped. The next plan tries again: %s", error
            )

    def _lock(self, schema: str) -> bool:
        query = self._bench.call("plan_lock_query", schema)
        return not query or self._connection.exec_driver_sql(query).scalar() == 1
