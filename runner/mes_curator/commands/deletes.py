import json
from collections.abc import Iterator
from typing import Any

import click

from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.printing import printable, table
from mes_curator.commands import options, steering
from mes_curator.core.project.location import ProjectOptions
from mes_curator.core.store.session import Session, open_session
from mes_curator.ops.control.deletes import Decision, decide, list_deletes, preview

VERDICTS = {"purge": "purged", "delete": "deleted"}
HELD = {"purge": "held: like a purge", "accident": "held: braked", "twin": "held: edited key?"}


@click.command()
@click.argument("typed", metavar="[TYPE]", required=False)
@click.option(
    "--as",
    "kind",
    type=click.Choice(list(VERDICTS), case_sensitive=False),
    help="Decide the type's held rows. Purged rows count in reports, and deleted rows do not.",
)
@click.option("--undo", is_flag=True, help="Take back the type's last decision.")
@click.option(
    "--context",
    "pattern",
    metavar="PATTERN",
    help='Decide or undo only the rows with this context. % is any text, and "" is no context.',
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask before deciding.")
@steering.json_option
@options.project_options
def deletes(
    project: ProjectOptions,
    typed: str | None,
    *,
    kind: str | None,
    undo: bool,
    pattern: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    """List the deletes that are held, or decide what they were.

    With a TYPE, the list also has its earlier decisions.
    """
    is_deciding = bool(kind or undo)
    if kind and undo:
        raise SetupError("Give --as or --undo, not both.")
    if not is_deciding and (yes or pattern is not None):
        raise SetupError("--yes and --context need --as purge, --as delete or --undo.")
    with open_session(project, create_state=is_deciding) as session:
        names = session.chosen_types([] if typed is None else [typed])
        if not is_deciding:
            types = list_deletes(session.with_state_as_found(), names)
            click.echo(json.dumps({"types": types}) if as_json else "\n".join(_listing(types)))
        elif len(names) != 1:
            raise SetupError("Name one type to decide. `curator deletes` lists what is held.")
        else:
            decision = Decision(names[0], kind and VERDICTS[kind], pattern and pattern.strip())
            _decide(session, decision, yes, as_json)


def _decide(session: Session, decision: Decision, yes: bool, as_json: bool) -> None:
    name, shown = decision.name, preview(session, decision)
    what = "held row" if decision.decision else "decided row"
    if not shown["rows"] and decision.pattern is not None:
        raise SetupError(
            f"No {what} of {name} has the context '{decision.pattern}'. "
            f"`curator deletes {name}` lists the contexts."
        )
    still_held = None
    if shown["rows"]:
        click.echo("\n".join(_preview(decision, shown)), err=as_json)
        if not yes and not steering.is_confirmed():
            raise CuratorError("Nothing was decided. Answer yes, or give --yes.")
        still_held = decide(session, decision, shown)
        said = "Done. The marts follow in the next cycle."
        if still_held:
            said += f" {name} has {_rows(still_held)} held: see `curator deletes {name}`."
    else:
        said = f"{name} has no {what}s, so nothing was changed."
    if decision.decision:
        said += f" `curator deletes {name} --undo` takes back the last decision."
    del shown["through"]
    result = {"type": name, "verdict": decision.decision, **shown, "still_held": still_held}
    click.echo(json.dumps(result) if as_json else said)


def _preview(decision: Decision, shown: dict[str, Any]) -> Iterator[str]:
    yield from _groups([{"type": decision.name, **shown}])
    becomes = f"taken as {decision.decision}" if decision.decision else "judged afresh"
    yield (
        f"{_rows(shown['rows'])} will be {becomes}. In reports, {_rows(shown['stop_counting'])} "
        f"will stop counting, and {_rows(shown['start_counting'])} will start counting."
    )
    yield from map(_precedent, shown["precedents"])
    if decision.decision == "purged" and not shown["precedents"]:
        yield "This holds only for these rows, since nothing would tell later ones from deletes."


def _listing(types: list[dict[str, Any]]) -> Iterator[str]:
    if held := [each for each in types if each["rows"]]:
        yield from _groups(held)
        yield "These rows still count in reports. To decide what they were, run:"
        for each in held:
            command = f"curator deletes {each['type']} --as"
            yield f"  `{command} purge` or `{command} delete`"
    else:
        yield "Nothing is held."
    for each in types:
        if decisions := each.get("decisions"):
            yield f"\n`curator deletes {each['type']} --undo` takes back the first of these:"
            rows = (
                (_minute(x["decided_at_utc"]), x["verdict"], x["rows"], x["context"] or "-")
                for x in decisions
            )
            yield table(("decided (UTC)", "verdict", "rows", "a context"), rows)
        if precedents := each.get("precedents"):
            yield from map(_precedent, precedents)
            yield f"That has settled {_rows(each['followed'])} so far."


def _groups(types: list[dict[str, Any]]) -> Iterator[str]:
    rows = (
        (
            each["type"],
            HELD.get(group["shape"], "held") if group["verdict"] == "held" else group["verdict"],
            group["rows"],
            _ages(group),
            _minute(group["last_left_at_utc"]),
            group["context"] or "-",
            ", ".join(group["sample"] + ["..."] * (group["rows"] > len(group["sample"]))),
        )
        for each in types
        for group in each["groups"]
    )
    yield table(("type", "now", "rows", "days old", "last left (UTC)", "context", "keys"), rows)
    for each in types:
        if others := each["rows"] - sum(group["rows"] for group in each["groups"]):
            yield f"{each['type']} also has {_rows(others)} in smaller groups."
    yield ""


def _precedent(precedent: dict[str, Any]) -> str:
    context = f"the context '{precedent['context']}'" if precedent["context"] else "no context"
    or_old = f", or are over {precedent['days']:g} days old" if precedent["days"] else ""
    return printable(
        f"Later rows with {context} are taken as purged if they are the table's oldest{or_old}."
    )


def _ages(group: dict[str, Any]) -> str:
    if group["youngest_days"] is None:
        return "-"
    return " to ".join(dict.fromkeys(f"{group[x]:z.0f}" for x in ("youngest_days", "oldest_days")))


def _minute(time: str | None) -> str:
    return time[:16].replace("T", " ") if time else "-"


def _rows(count: int) -> str:
    return f"{count:,} row{'' if count == 1 else 's'}"
