"""The lives of one key: each row that has had it, with its verdict and the reason in words."""

from collections.abc import Mapping, Sequence
from typing import Any

Row = Mapping[str, Any]

# By a record's decided_by, which macros/engine/departures/verdict.sql gives.
RULES = {
    "model": "the type's model says so",
    "key": "its key was edited, and MES has the same row under another",
    "context": "its context matched purge_context",
    "age": "it was old enough for the purge",
    "old_end": "it left from the old end of the table, and nothing shows a delete",
    "precedent": "it is like earlier rows that an operator decided were purged",
    "operator": "an operator decided so",
}
# Why a row is held.
SHAPES = {
    "purge": "it looks like a purge that no var names",
    "accident": "most of the table left at once, so the brake stopped it",
    "twin": "MES gained a row that is much like it, so its key may have been edited",
}
# For a record that no rule above has decided.
PLAIN = {
    "deleted": "MES deleted it, and nothing points to a purge",
    "purged": "MES purged it",
    "missing": "it left MES, and nothing says why",
    "held": SHAPES["purge"],
}


def lives(versions: Sequence[Row], records: Sequence[Row]) -> list[dict[str, Any]]:
    """Oldest first. `versions` of a life are places in that list, from 0."""
    standing = [each for each in records if not each["corrected_at_utc"]]
    by_end = {each["displaced_at_utc"]: each for each in standing if each["displaced_at_utc"]}
    still_gone = next((each for each in standing if not each["ended_at_utc"]), None)
    found: list[dict[str, Any]] = []
    first = 0
    for place, version in enumerate(versions):
        until = version["replaced_at_utc"]
        if until is None or until in by_end:
            record = by_end[until] if until else still_gone
            found.append(_life(len(found) + 1, range(first, place + 1), record))
            first = place + 1
    return found


def _life(number: int, versions: range, record: Row | None) -> dict[str, Any]:
    verdict = record["departure"] if record else "live"
    return {
        "life": number,
        "versions": list(versions),
        "verdict": verdict,
        "counts": verdict not in ("deleted", "replaced"),
        "rule": _rule(record) if record else "the copy has not seen it leave MES",
        **{
            name: record[name] if record else None
            for name in ("departed_at_utc", "delete_context", "successor_key")
        },
    }


def _rule(record: Row) -> str:
    if record["decided_by"] == "shape":
        return SHAPES[record["shape"]]
    return RULES.get(record["decided_by"]) or PLAIN[record["departure"]]
