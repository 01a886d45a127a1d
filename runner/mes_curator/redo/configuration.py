"""Finds the queue's database in Senzing's engine configuration. No message quotes the JSON."""

import json
from typing import Any

from mes_curator.base.errors import CuratorError

VARIABLE = "SENZING_ENGINE_CONFIGURATION_JSON"


def queue_connection(configuration: str) -> str:
    """Return the connection string of the database that holds SYS_EVAL_QUEUE."""
    sections = _parse(configuration)
    if any(_section(sections, "DATA_ENCRYPTION").values()):
        raise CuratorError(
            "The Senzing repository is encrypted (DATA_ENCRYPTION), so only the SDK can read its "
            "redo messages, and the SDK deletes each before it is processed. Use Senzing's own "
            f"redoer for this repository, and unset {VARIABLE} for the curator."
        )
    backend = _text(sections, "SQL", "BACKEND")
    if backend and not _section(sections, backend):
        raise CuratorError(
            f"SQL.BACKEND in {VARIABLE} names a section that is missing or empty. "
            "Add the section that maps tables to databases, or remove SQL.BACKEND."
        )
    node = _text(sections, backend, "SYS_EVAL_QUEUE")
    if _text(sections, node, "DB_2"):
        raise CuratorError(
            f"{VARIABLE} spreads SYS_EVAL_QUEUE over several databases, and the curator reads "
            "one. Map the table to a section with CLUSTER_SIZE 1."
        )
    section, key = (node, "DB_1") if node and node.upper() != "SQL" else ("SQL", "CONNECTION")
    connection = _text(sections, section, key)
    if not connection:
        raise CuratorError(
            f"{VARIABLE} has no {section}.{key}. Set it to the connection string of the "
            "database that holds SYS_EVAL_QUEUE."
        )
    return connection


def _parse(configuration: str) -> dict[str, Any]:
    try:
        sections = json.loads(
            configuration, object_pairs_hook=lambda pairs: {k.upper(): v for k, v in pairs}
        )
        json.dumps(sections, ensure_ascii=False).encode()
    except UnicodeError:
        raise CuratorError(
            f"{VARIABLE} holds a character that is not UTF-8. Save it as UTF-8."
        ) from None
    except json.JSONDecodeError as error:
        raise CuratorError(
            f"{VARIABLE} is not valid JSON ({error.msg}: line {error.lineno}, column "
            f"{error.colno}). Set it to the JSON itself, not a file name, and check that the "
            "shell kept its double quotes and that each backslash is doubled."
        ) from None
    if not isinstance(sections, dict):
        raise CuratorError(
            f"{VARIABLE} is not a JSON object. Set it to the engine's configuration, "
            'as in {"PIPELINE": {...}, "SQL": {"CONNECTION": "..."}}.'
        )
    return sections


def _section(sections: dict[str, Any], name: str) -> dict[str, Any]:
    section = sections.get(name.upper())
    return section if isinstance(section, dict) else {}


def _text(sections: dict[str, Any], section: str, key: str) -> str:
    value = _section(sections, section).get(key)
    return value.strip() if isinstance(value, str) else ""
