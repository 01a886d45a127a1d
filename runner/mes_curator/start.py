"""`curator run`, from its options to its exit code."""

import logging
from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import replace

from mes_curator.base.watchdog import Watchdog
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.service.cycle import Curator
from mes_curator.core.service.loop import serve, when_connected
from mes_curator.core.service.results import CycleResult
from mes_curator.core.service.run_options import RunOptions
from mes_curator.core.store.session import Session
from mes_curator.redo.opening import open_redo
from mes_curator.redo.settings import RedoSettings

log = logging.getLogger(__name__)


def run_curator(
    project: ProjectOptions,
    typed: RunOptions,
    redo_settings: RedoSettings,
    accept_source: bool,
    watchdog: Watchdog,
    on_cycle: Callable[[CycleResult], None],
) -> int:
    """`typed` has the names of types as the operator typed them."""

    def work(session: Session) -> int:
        options = replace(
            typed,
            select=session.chosen_types(typed.select),
            accept_deletes=session.chosen_types(typed.accept_deletes),
        )
        session.accept_deletes(options.accept_deletes)
        session.check_source(accept_source)
        for difference in session.state.differences_from_yaml():
            log.info("%s", difference)
        failures = session.state.tables["staging_redo_failure"]
        redo = open_redo(failures, session.engine, redo_settings)
        with closing(redo) if redo else nullcontext():
            return serve(Curator(session, options, redo, watchdog), on_cycle)

    return when_connected(project, typed, watchdog, work)
