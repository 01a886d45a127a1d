"""Finds a name in the copy, and removes it. Each step can be repeated, as after a kill."""

import re
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.messages import database_error
from mes_curator.core.store.database import transaction
from mes_curator.core.store.session import Session
from mes_curator.ops.control.record import record
from mes_curator.ops.erasing.name import Name

# Each takes three parameters, of which SQL Server allows 2,100.
TEXTS_IN_AN_UPDATE = 500


@dataclass(frozen=True)
class Find:
    """An item of a group's `places`, its texts that have the name, and how many rows have those."""

    place: dict[str, str]
    replacements: dict[str, str | None]
    rows: int


class Erasure:
    def __init__(self, session: Session, column: str, name: Name) -> None:
        self.session, self.column, self.name = session, column.strip().lower(), name
        if "staging_erasure" not in session.state.tables:
            raise SetupError("This project's macros cannot erase yet. Run `curator upgrade`.")
        if name.is_all_of(self.column):
            raise SetupError("--column and --value are the same. Give a column, and a name in it.")
        answer = session.dbt.ask("erasure_places", column=self.column)
        if answer["problem"]:
            raise SetupError(answer["problem"])
        self._groups: list[dict[str, Any]] = answer["groups"]
        self.marts: list[str] = answer["marts"]
        name.own_words = answer["own_words"]

    def search(self) -> list[Find]:
        with self.session.engine.connect() as connection:
            finds = [find for group in self._groups for find in self._finds(connection, group)]
        for find in finds:
            if find.place["column"] == "delete_context":
                self._refuse_to_unname_a_purge(find)
        return finds

    def carry_out(self, finds: list[Find]) -> None:
        """The record comes first, so that no build brings back what has been removed."""
        self._remember(finds)
        details = {"rows": counts(finds)}
        record(self.session.state, "erase", self.column, details)
        for group in self._groups:
            try:
                self._erase(group)
            except sa.exc.SQLAlchemyError as error:
                raise CuratorError(
                    f"The erasure stopped at {group['type'] or 'the state tables'}. Run the "
                    f"command again. The database said: {database_error(error)}"
                ) from None
        if self.marts:
            call = self.session.dbt.invoke(["run", "--full-refresh", "--select", *self.marts])
            if not call.success:
                raise CuratorError(
                    f"These marts were not all rebuilt, and may still have the name: "
                    f"{', '.join(self.marts)}. Mend them, and run the command again."
                )

    def _remember(self, finds: list[Find]) -> None:
        state = self.session.state
        table = state.tables["staging_erasure"]
        known = state.read(table.select())
        # With one salt, a build hashes each value once.
        salt = min((row["erased_salt"] for row in known), default=secrets.token_hex(16))
        found = [old for find in finds for old, new in find.replacements.items() if new is None]
        hashes = self.name.hashes(salt, found, state.engine.name)
        hashes -= {row["erased_hash"] for row in known if row["erased_column"] == self.column}
        row = {"erased_column": self.column, "erased_salt": salt, "erased_at_utc": state.utc_now}
        for each in sorted(hashes):
            state.execute(table.insert().values(erased_hash=each, **row))

    def _erase(self, group: dict[str, Any]) -> None:
        state = self.session.state
        with state.engine.connect() as connection, transaction(connection, group["lock"]):
            finds = [x for x in self._finds(connection, group) if x.place["form"] != "key"]
            for find in finds:
                for update in _updates(find):
                    connection.execute(update)
            if finds and group["type"]:
                # No row gets a new stamp, so this is what has the publisher read them again.
                status = state.tables["staging_write_status"]
                own = status.update().where(status.c.staging_type_id == group["type"])
                connection.execute(own.values(last_erased_at_utc=state.utc_now))

    def _finds(self, connection: sa.Connection, group: dict[str, Any]) -> Iterator[Find]:
        for place in group["places"]:
            column, relation = _escaped(place)
            query = f"select {column}, count(*) as row_count from {relation} group by {column}"
            found: Iterable[Any] = connection.execute(sa.text(query))
            replacements, rows = {}, 0
            for text, count in found:
                if text and (new := self.name.removed_from(text, place["form"])) != text:
                    replacements[text], rows = new, rows + count
            if rows:
                yield Find(place, replacements, rows)

    def _refuse_to_unname_a_purge(self, find: Find) -> None:
        for pattern in self.session.plan["settings"]["purge_context"]:
            like = re.escape(pattern).replace("%", ".*").replace("_", ".")
            matches = re.compile(like, re.IGNORECASE | re.DOTALL).fullmatch
            if any(
                matches(old) and not matches(new or "") for old, new in find.replacements.items()
            ):
                raise SetupError(
                    "The var purge_context knows a purge by this name, so later purges would be "
                    "taken for deletes. Nothing was erased. Change the var first."
                )


def counts(finds: list[Find]) -> dict[str, int]:
    """By table.column."""
    found: Counter[str] = Counter()
    for find in finds:
        found[f"{find.place['table']}.{find.place['column']}"] += find.rows
    return dict(found)


def _updates(find: Find) -> Iterator[sa.TextClause]:
    column, relation = _escaped(find.place)
    pairs = list(find.replacements.items())
    for start in range(0, len(pairs), TEXTS_IN_AN_UPDATE):
        some = dict(enumerate(pairs[start : start + TEXTS_IN_AN_UPDATE]))
        values: dict[str, str | None] = {f"old{n}": old for n, (old, _) in some.items()}
        new = "null"
        if find.place["form"] != "value":
            values |= {f"new{n}": text for n, (_, text) in some.items()}
            new = f"case {column} {' '.join(f'when :old{n} then :new{n}' for n in some)} end"
        olds = ", ".join(f":old{n}" for n in some)
        update = f"update {relation} set {column} = {new} where {column} in ({olds})"
        yield sa.text(update).bindparams(**values)


def _escaped(place: dict[str, str]) -> tuple[str, str]:
    return place["sql"].replace(":", r"\:"), place["relation"].replace(":", r"\:")
