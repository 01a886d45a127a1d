"""A site that gets a profile, or loses one, must leave no request behind.

Whoever drains with a profile empties the embedded file into its database, and leaves a note
beside the file. While the note is there, a command that finds no profile is refused.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa

from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.messages import database_error
from mes_curator.base.staleness import LEASE_TIMEOUT_SECONDS
from mes_curator.core import lease
from mes_curator.core.store.state import State
from mes_curator.redo.copies import Copies
from mes_curator.redo.no_mes import embedded, tables
from mes_curator.redo.no_mes.plan import plan_for
from mes_curator.redo.opening import engine_configuration, is_redo_on
from mes_curator.redo.own_table import batches
from mes_curator.redo.owner import Owner

log = logging.getLogger(__name__)

MESSAGES, FAILURES, ENTITIES = (f"staging_redo_{x}" for x in ("message", "failure", "entity"))


def refuse_if_moved(path: Path) -> None:
    if os.path.lexists(note := _note(path)):
        raise SetupError(
            "This command found no profiles.yml, but this account has drained this Senzing "
            "repository with one, whose database may hold unfinished requests. Run it in that "
            "folder, or give --profiles-dir. To do without the profile, first use it to drain "
            f"until none is left, and then delete {note}."
        )


def take_over(state: State, profiles_dir: Path) -> None:
    """Before a drain with a profile. What goes wrong here stays in the file, and stops nothing."""
    if not (path := _own_path()):
        return
    # An account that cannot write there has no file to fall back to.
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _note(path).write_bytes(os.fsencode(profiles_dir / "profiles.yml") + b"\n")
    try:
        with _opened(path) as old:
            if not old:
                return
            if count := _count(old):
                Owner(engine_configuration(), state.tables, state.engine).claim()
                _move(old, state)
                log.info("Unfinished requests that were moved here from %s: %d.", path, count)
            if _is_drained(old):
                log.warning(
                    "A drain may still use %s, so keep it. Once that has stopped, start this "
                    "again to take what it left.",
                    path,
                )
            elif ENTITIES in old.tables and old.read(old.tables[ENTITIES].select().limit(1)):
                log.warning("%s still lists affected entities. Read them, and delete it.", path)
    except (CuratorError, sa.exc.SQLAlchemyError) as error:
        log.error("Requests may be left in %s: %s", path, database_error(error))


def left_behind() -> str | None:
    """For a site that has a profile: what this account's file for the repository still holds."""
    if (path := _own_path()) and (held := _held(path, if_idle=False)):
        return f"{held} A start of `curator redo` or `curator run` with the profile takes them."
    return None


def in_other_files(own: Path) -> Iterator[str]:
    """A repository whose address has changed gets a new file."""
    for path in sorted(own.parent.glob(embedded.NAME.format("*"))):
        if path != own and (held := _held(path, if_idle=True)):
            yield (
                f"{held} It is for another address of a Senzing repository, and nothing drains it. "
                "docs/how-to/senzing.md says how to keep the file when an address changes."
            )


def _note(path: Path) -> Path:
    return path.with_suffix(".profile")


def _own_path() -> Path | None:
    # A drain reports a bad configuration itself.
    with suppress(CuratorError):
        return embedded.file_path() if is_redo_on() else None
    return None


@contextmanager
def _opened(path: Path) -> Iterator[State | None]:
    if not os.path.lexists(path):
        yield None
        return
    engine = embedded.open_file(path)
    try:
        is_whole = tables.names_in(engine, "", "") >= tables.READ_BY_STATUS
        yield State(engine, plan_for(engine.name, "", {}), "") if is_whole else None
    finally:
        engine.dispose()


def _held(path: Path, if_idle: bool) -> str | None:
    try:
        with _opened(path) as old:
            if not old or (if_idle and _is_drained(old)):
                return None
            count = _count(old)
    except (CuratorError, sa.exc.SQLAlchemyError) as error:
        return f"{path} may hold unfinished requests, and cannot be read: {database_error(error)}."
    return f"Unfinished requests in {path}: {count:,}." if count else None


def _count(old: State) -> int:
    """A failed request of schema 2 or 3 has no copy."""
    ids = sa.union(*(sa.select(old.tables[name].c.redo_id) for name in (MESSAGES, FAILURES)))
    return int(old.read(sa.select(sa.func.count().label("n")).select_from(ids.subquery()))[0]["n"])


def _is_drained(old: State) -> bool:
    age_sql = plan_for(old.engine.name, "", {})["sql"]["lease_age"]
    age = lease.read_holder(old.engine, old.tables[tables.LEASE], age_sql).age_seconds
    return age is not None and age <= LEASE_TIMEOUT_SECONDS


def _move(old: State, new: State) -> None:
    """A row is deleted once it is in both places, so a crash can only repeat a request."""
    # A drain forgets the failure of a request that it does not have.
    for name in (MESSAGES, FAILURES):
        source, target = old.tables[name], new.tables[name]
        key = [column.name for column in source.primary_key]
        rows = [dict(row) for row in old.read(source.select())]
        for batch in batches(rows):
            same = target.select().where(target.c.redo_id.in_([row["redo_id"] for row in batch]))
            there = [[row[column] for column in key] for row in new.read(same)]
            if missing := [row for row in batch if [row[column] for column in key] not in there]:
                Copies(target, new.engine).insert(missing)
            keys = [tuple(row[column] for column in key) for row in batch]
            old.execute(source.delete().where(sa.tuple_(*source.primary_key).in_(keys)))
