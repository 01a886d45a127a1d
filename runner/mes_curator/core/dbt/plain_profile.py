"""Reads a plain profile without dbt-core, which takes half a second to import.

Plain means that a value is a constant, or one call of env_var(), or of var() with a default. dbt
reads any other profile, and explains any fault.
"""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

HAS_JINJA = re.compile(r"\{[{%#]|[#}%]\}|[\r\n]|DBT_ENV_SECRET").search
ENV_VAR = re.compile(
    r"""\{\{ *env_var\( *(['"])(?P<name>\w+)\1 *(, *(['"])(?P<default>[\w .:/@-]*)\4 *)?\)"""
    r" *(?P<as_number>\| *(int|as_number) *)?\}\}"
).fullmatch
VAR = re.compile(r"\{\{ *var\('(?P<name>\w+)', *'(?P<default>[\w.]+)'\) *\}\}").fullmatch


@dataclass(frozen=True, repr=False)
class Target:
    name: str
    threads: int
    type: str
    # Its other fields in profiles.yml, with any password.
    fields: dict[str, Any]

    @property
    def bare_path(self) -> str | None:
        """That of a DuckDB database which has no settings, and so opens without dbt's adapter."""
        is_bare = self.type == "duckdb" and self.fields.keys() <= {"path", "schema"}
        return self.fields.get("path") if is_bare else None

    @cached_property
    def credentials(self) -> Any:
        """None if the adapter refuses the fields. It is slow to import."""
        from dbt.adapters.factory import load_plugin

        try:
            kind = load_plugin(self.type)
            fields = kind.translate_aliases(self.fields)
            kind.validate(fields)
            return kind.from_dict(fields)
        except Exception:
            return None


def read_target(
    profiles_dir: Path, profile: str, target: str | None, given_vars: dict[str, Any] | None = None
) -> Target | None:
    try:
        found = yaml.safe_load((profiles_dir / "profiles.yml").read_text("utf-8"))[profile]
        name = target or rendered(found["target"])
        fields = rendered(found["outputs"][name], given_vars)
        return Target(name, fields.pop("threads", 1), fields.pop("type"), fields)
    except Exception:
        return None


def rendered(value: Any, given_vars: dict[str, Any] | None = None) -> Any:
    if isinstance(value, dict):
        return {name: rendered(each, given_vars) for name, each in value.items()}
    if isinstance(value, list):
        return [rendered(each, given_vars) for each in value]
    if not isinstance(value, str) or not HAS_JINJA(value):
        return value
    if given_vars is not None and (call := VAR(value)):
        return str(given_vars.get(call["name"], call["default"]))
    if not (call := ENV_VAR(value)):
        raise ValueError("Not plain.")
    text = os.environ.get(call["name"], call["default"])
    # dbt gives a filter a placeholder in place of a secret.
    if text is None or (call["as_number"] and call["name"].startswith("DBT_ENV_SECRET")):
        raise ValueError("Not plain.")
    if call["as_number"] and str(int(text)) != text:
        raise ValueError("Not plain.")
    return int(text) if call["as_number"] else text
