"""`curator reload` and `fill`. Their SQL is in macros/tools/control, and takes the type's lock."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.core.store.session import Session
from mes_curator.core.store.type_state import TypeState
from mes_curator.ops.control.change import Change, next_cycle
from mes_curator.ops.control.timetable import ask_for_a_try


def reload(
    session: Session, types: Sequence[TypeState], since: datetime | None
) -> Iterator[Change]:
    if since and since > (now := session.state.now()):
        raise SetupError(f"--since is in the future. It is now {now:%Y-%m-%d %H:%M:%S} UTC.")
    for type_ in types:
        name, asked = type_.name, since.isoformat() if since else None
        found = _ask(session, "reload_type", name, since=asked)
        if found["is_gone"] and found["reads_from"]:
            raise SetupError(
                f"The curated table of {name} is gone. Restore it from a backup, or leave out "
                "--since to load all that MES still has."
            )
        ask_for_a_try(session.state, name)
        start = found["reads_from"]
        extent = f"from {start[:19].replace('T', ' ')} UTC" if start else "in full"
        rest = (
            "Its table is gone, so only a backup has the rows that MES has purged."
            if found["is_gone"]
            else "Rows that MES has purged are kept."
        )
        message = f"{name} is read again {extent}, starting {next_cycle(type_)}. {rest}"
        yield Change(name, message, {"since_utc": asked, "is_table_gone": found["is_gone"]})


def fill(session: Session, name: str, column: str, old: str | None) -> Change:
    column, old = column.strip().lower(), old and old.strip().lower()
    found = _ask(session, "fill_column", name, column=column, old=old)
    if problem := found.pop("problem"):
        raise SetupError(problem)
    sentences = [
        f"Filled {name}.{column} from {old}. Rows: {found['rows']:,}. "
        f"Versions: {found['versions']:,}."
        if old
        else f"The nulls in {name}.{column} no longer stop the marts."
    ]
    if found["unfit"]:
        sentences.append(f"Left null, since the value would change: {found['unfit']:,}.")
    if found["is_unfilled"]:
        sentences.append(
            f"If the other rows may stay null, run `curator fill {name} {column} --leave-null`."
        )
    lakes = session.state.tables["staging_lake_status"]
    if found["versions"] and session.state.read(lakes.select()):
        sentences.append("Run `curator publish --repair` to send the versions to the lake.")
    return Change(name, " ".join(sentences), {"column": column, "from": old, **found})


def _ask(session: Session, macro: str, name: str, **arguments: Any) -> Any:
    try:
        return session.dbt.ask(macro, type_name=name, **arguments)
    except CuratorError as error:
        raise CuratorError(f"{name} was not changed: {error}") from error
