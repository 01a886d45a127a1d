"""`curator verify --before DATE`: its date, its result, and that result in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import click

from mes_curator.base.errors import CuratorError
from mes_curator.base.printing import printable, table
from mes_curator.commands import options
from mes_curator.core.service.results import how_far
from mes_curator.core.store.session import Session
from mes_curator.ops.checks.coverage import Coverage, read_coverage
from mes_curator.ops.checks.gate import KINDS, TypeGate, check_backup, check_types
from mes_curator.ops.checks.verify import listed_keys, not_compared

MEANINGS = {
    "missing": "in MES and not in the copy",
    "different": "in the copy with other values than MES has",
    "wrongly_deleted": "in MES, but marked deleted in the copy",
    "left_out": "in MES, but left out by the model",
}


def parse_date(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    try:
        time = datetime.fromisoformat(" ".join(text.upper().split()))
    except ValueError:
        time = None
    if time is None or not 1900 < time.year < 2200:
        raise click.BadParameter(
            f"'{printable(text)}' is not a date from 1901 to 2199. Write it as 2026-01-31, "
            "'2026-01-31 06:00' or 2026-01-31T06:00+01:00."
        )
    return time


@dataclass(frozen=True)
class Verdict:
    before: datetime
    types: list[TypeGate]
    not_compared: list[str]
    coverage: Coverage
    lakes: list[dict[str, Any]]
    backup: dict[str, Any] | None

    @property
    def is_ok(self) -> bool:
        has_compared = any(each.found for each in self.types)
        return has_compared and all(each.passes for each in self.types)

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": self.is_ok,
            "before": self.before.isoformat(),
            "types": [each.as_json() for each in self.types],
            "not_compared": self.not_compared,
            "tables_without_type": self.coverage.without_type,
            "lakes": self.lakes,
            "backup": self.backup,
        }


def judge(
    session: Session,
    before: datetime,
    select: Sequence[str],
    repair: bool,
    accept_deletes: Sequence[str],
) -> Verdict:
    coverage = read_coverage(session)
    types = check_types(session, coverage, before, select, repair, accept_deletes)
    known = session.state.tables.get("staging_lake_status")
    lakes = [] if known is None else session.state.read(known.select().order_by("lake_uri"))
    return Verdict(
        before,
        types,
        not_compared(session, [each.name for each in types]) if select else [],
        coverage,
        [_check_lake(session, row["lake_uri"], types) for row in lakes],
        check_backup(session, types),
    )


def _check_lake(session: Session, uri: str, types: list[TypeGate]) -> dict[str, Any]:
    written = {each.name: at for each in types if each.passes and (at := each.written_at)}
    try:
        with options.needs_lake():
            from mes_curator.apps.publish.reach import types_behind
        behind = types_behind(session, uri, written)
    except CuratorError as error:
        return {"uri": uri, "has_rows": None, "lacking": [], "error": str(error)}
    lacking = [each.name for each in types if not each.passes or each.name in behind]
    return {"uri": uri, "has_rows": not lacking, "lacking": lacking, "error": None}


def lines(verdict: Verdict, repair: bool) -> Iterator[str]:
    rows = (
        (
            each.name,
            each.status.replace("_", " "),
            each.found.get("rows", "-"),
            *(each.count(kind) if each.found else "-" for kind in KINDS),
        )
        for each in verdict.types
    )
    yield table(("type", "result", "old rows", *(kind.replace("_", " ") for kind in KINDS)), rows)
    yield ""
    for each in verdict.types:
        yield from map(printable, _details(each))
    yield from map(printable, _elsewhere(verdict))
    yield _conclusion(verdict, repair)


def _details(gate: TypeGate) -> Iterator[str]:
    name, found = gate.name, gate.found
    if gate.error:
        yield f"{name} failed: {gate.error}"
    if gate.loading:
        yield f"{name} is still loading: {how_far(gate.loading)}."
    if gate.status == "absent":
        yield f"{name} is disabled, and MES has no such table."
    if gate.status == "not_curated":
        yield f"{name} has not been loaded."
    if gate.repaired:
        yield f"{name}: rows that the repair wrote: {gate.repaired:,}."
    for kind in filter(gate.count, KINDS):
        keys = f" {listed_keys(found[kind])}" if found[kind]["sample"] else ""
        yield f"{name}: {gate.count(kind):,} {MEANINGS[kind]}.{keys}"
    if gate.count("left_out"):
        yield f"{name}: if those may be lost, set meta.filters_rows to true in its YAML."
    if found.get("is_filtered"):
        yield f"{name} has meta.filters_rows, so only the rows that its model gives were compared."
    if columns := found.get("missing_columns"):
        yield f"{name}: columns that the copy lacks: {', '.join(columns)}."
    if columns := found.get("left_out_columns"):
        yield f"{name}: columns of MES that its model does not copy: {', '.join(columns)}."


def _elsewhere(verdict: Verdict) -> Iterator[str]:
    """What does not decide the exit code."""
    if verdict.not_compared:
        yield f"Not selected, so not compared: {', '.join(verdict.not_compared)}."
    if tables := verdict.coverage.without_type:
        yield f"MES tables that have no type, and so no copy: {', '.join(tables)}."
    if verdict.coverage.hides_tables:
        yield "MES may have further tables, which this login cannot see."
    for lake in verdict.lakes:
        if lake["error"]:
            yield f"The lake {lake['uri']} could not be checked. {lake['error']}"
        elif lake["lacking"]:
            yield f"The lake {lake['uri']} lacks old rows of: {', '.join(lake['lacking'])}."
        else:
            yield f"The lake {lake['uri']} has the old rows."
    if not verdict.lakes:
        yield "This copy publishes to no lake."
    if verdict.backup:
        yield _backup_in_words(verdict.backup)


def _backup_in_words(backup: dict[str, Any]) -> str:
    if backup["error"]:
        return f"The backups could not be checked. {backup['error']}"
    if not backup["began_at_utc"]:
        return "This server records no backup of the copy. Take one before the purge."
    began = backup["began_at_utc"][:19].replace("T", " ")
    has = "has the old rows" if backup["has_rows"] else "lacks some of the old rows"
    return f"The copy's newest backup, of {began} UTC, {has}."


def _conclusion(verdict: Verdict, repair: bool) -> str:
    date = verdict.before.isoformat(" ").removesuffix(" 00:00:00")
    if verdict.is_ok:
        which = "the selected types" if verdict.not_compared else "every type"
        return f"The copy has MES's rows from before {date}, in {which}."
    failed = [each for each in verdict.types if not each.passes]
    if not failed:
        return "No type was compared. Do not purge yet."
    can_repair = not repair and any(each.is_mendable and not each.error for each in failed)
    advice = " Add --repair to copy what is lacking." if can_repair else ""
    return f"Not passed: {', '.join(each.name for each in failed)}. Do not purge yet.{advice}"
