"""A page's parameters. A wrong one is a 400 that names it, and never a guess."""

from datetime import UTC, date, datetime

from flask import abort, request

from mes_curator.apps.trace.content import Question
from mes_curator.base.errors import SetupError

LONGEST = 1000


def given(*allowed: str) -> dict[str, str]:
    """Without those that a form has left empty. Every page takes the area."""
    allowed = (*allowed, "entity")
    for name, values in request.args.lists():
        if name not in allowed:
            abort(400, f"This page has no parameter {name[:50]!r}. It takes {', '.join(allowed)}.")
        if len(values) > 1 or len(values[0]) > LONGEST:
            abort(400, f"Give {name} once, and in at most {LONGEST:,} characters.")
    return {name: value for name, value in request.args.items() if value.strip()}


def shift() -> tuple[int, date | datetime, str]:
    """The line, the day or the start, and the shift's name if one is given."""
    values = {name: value.strip() for name, value in given("line", "start", "day", "name").items()}
    line = values.get("line", "")
    if not (line.isascii() and line.removeprefix("-").isdigit() and len(line) <= 18):
        abort(400, "Give line as the ent_id of an entity, which is a whole number.")
    if ("start" in values) == ("day" in values):
        abort(400, "Give either day, as in 2026-03-02, or the shift's start in UTC.")
    name, example = ("day", "2026-03-02") if "day" in values else ("start", "2026-03-02T06:00:00")
    try:
        when = date.fromisoformat(values[name]) if name == "day" else _time(values[name])
    except (ValueError, OverflowError):
        abort(400, f"Give {name} as in {example}.")
    if not 1900 <= when.year <= 2999:
        abort(400, f"Give a {name} in the years 1900 to 2999.")
    return int(line), when, values.get("name", "")


def _time(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return (time.astimezone(UTC) if time.tzinfo else time).replace(tzinfo=None, microsecond=0)


def trace() -> tuple[Question, str]:
    """The question, and the format of the answer."""
    values = given("lot", "direction", "item", "format")
    is_back = _one_of(values, "direction", "forward", "back") == "back"
    try:
        question = Question(values.get("lot", ""), is_back, values.get("item"))
    except SetupError as error:
        abort(400, str(error))
    return question, _one_of(values, "format", "html", "csv", "json")


def asks_for_json() -> bool:
    """Even if the request is wrong in another way."""
    return request.args.get("format", "").strip().lower() == "json"


def _one_of(values: dict[str, str], name: str, *choices: str) -> str:
    """The first is the default."""
    if (value := values.get(name, choices[0]).strip().lower()) not in choices:
        abort(400, f"Give {name} as one of: {', '.join(choices)}.")
    return value
