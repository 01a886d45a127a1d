import json
import sys
from collections.abc import Iterator
from typing import Any

import click

from mes_curator.commands import options
from mes_curator.commands.printing import printable, table
from mes_curator.errors import SetupError
from mes_curator.project import ProjectOptions

KINDS = {
    "missing": "in MES and not curated",
    "different": "curated with other values than MES has",
    "wrongly_live": "deleted in MES and live here",
    "wrongly_deleted": "marked deleted, but in MES or purged",
    "unlogged": "gone from MES with no log entry",
}


@click.command()
@options.select_option
@click.option("--repair", is_flag=True, help="Mend the drift. No row is ever removed.")
@options.accept_deletes_option
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
@options.project_options
def verify(
    project: ProjectOptions,
    select: tuple[str, ...],
    repair: bool,
    accept_deletes: tuple[str, ...],
    as_json: bool,
) -> None:
    """Compare the curated rows with MES. Exits 1 on drift that is left."""
    if accept_deletes and not repair:
        raise SetupError("--accept-deletes needs --repair.")
    from mes_curator.journal import Journal
    from mes_curator.session import open_session
    from mes_curator.verify import verdict, verify_types

    with open_session(project) as session:
        session.accept_deletes(accept_deletes)
        settings = session.plan["settings"]
        accepted = {*session.chosen_types(accept_deletes), *settings["accept_deletes"]}
        results = verify_types(session, session.chosen_types(select), repair)
        if repair:
            journal = Journal(session.state, options.DEFAULTS.host, settings["run_log_days"])
            journal.record_repairs(results)
        last_errors = {
            type_.name: type_.last_error
            for type_ in session.state.types()
            if type_.last_status == "failed"
        }
    types = [
        verdict(result, repair, result.name in accepted)
        | {"last_cycle_error": last_errors.get(result.name)}
        for result in results
    ]
    is_ok = not any(each["status"] in ("drift", "failed") for each in types)
    if as_json:
        click.echo(json.dumps({"ok": is_ok, "types": types}))
    else:
        click.echo("\n".join(_lines(types, repair)))
    sys.exit(0 if is_ok else 1)


def _lines(types: list[dict[str, Any]], repair: bool) -> Iterator[str]:
    rows = (
        (
            each["type"],
            each["status"].replace("_", " "),
            *(each[kind]["rows"] if kind in each else "-" for kind in KINDS),
        )
        for each in types
    )
    yield table(("type", "result", *(kind.replace("_", " ") for kind in KINDS)), rows)
    yield ""
    for each in types:
        yield from map(printable, _details(each, repair))
    yield from _conclusion(types, repair)


def _conclusion(types: list[dict[str, Any]], repair: bool) -> Iterator[str]:
    statuses = {each["status"] for each in types}
    if "drift" in statuses and repair:
        yield "The rows with no log entry are left. The other drift is repaired."
    elif "drift" in statuses:
        yield "Nothing was changed."
        free = [each for each in types if not each["is_braked"]]
        if any(_count(each, kind) for each in free for kind in KINDS if kind != "unlogged"):
            has_rest = any(each["is_braked"] or _count(each, "unlogged") for each in types)
            but = ", but for what needs --accept-deletes" if has_rest else ""
            yield f"`curator verify --repair` mends the drift{but}."
    elif "failed" not in statuses:
        yield "The drift is repaired." if "repaired" in statuses else "No drift."


def _details(type_: dict[str, Any], repair: bool) -> Iterator[str]:
    name = type_["type"]
    accept = f"`curator verify --repair --accept-deletes {name} --select {name}`"
    if type_["error"]:
        yield f"{name} failed: {type_['error']}"
    for kind, meaning in KINDS.items():
        if count := _count(type_, kind):
            is_left = kind == "unlogged" and type_["status"] == "drift"
            mended = ", now mended" if repair and not is_left else ""
            yield f"{name}: {count:,} {meaning}{mended}. {_keys(type_[kind])}"
            if is_left:
                yield (
                    f"{name}: those stay live. If they were deleted, and not purged or lost in a "
                    f"restore, run {accept}."
                )
    if type_["is_braked"] and not repair:
        yield f"{name}: the brake stops that many deletes. If they are real, run {accept}."
    if pending := type_["pending"]:
        state = "curated too" if repair else "waiting for the next cycle"
        yield f"{name}: {pending:,} recent change{'' if pending == 1 else 's'} {state}."
        if deletes := _count(type_, "pending_deletes"):
            yield f"{name}: deletes among them: {deletes:,}. {_keys(type_['pending_deletes'])}"
        if type_["last_cycle_error"] and not repair:
            yield f"{name}: its last build failed, so do not purge yet. {type_['last_cycle_error']}"


def _count(type_: dict[str, Any], kind: str) -> int:
    return int(type_[kind]["rows"]) if kind in type_ else 0


def _keys(found: dict[str, Any]) -> str:
    more = ["..."] if found["rows"] > len(found["sample"]) else []
    return f"Keys: {', '.join(found['sample'] + more)}"
