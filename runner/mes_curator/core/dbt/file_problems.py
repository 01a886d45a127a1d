"""Finds the file that dbt could not read. dbt's own errors name none, and may quote a password."""

import re
from contextlib import suppress
from pathlib import Path

import yaml

QUOTE_IT = (
    "Put single quotes around a value that starts with a sign such as %, * or @, "
    "or that holds a backslash."
)
SETTINGS = ("dbt_project.yml", "packages.yml", "dependencies.yml", "selectors.yml")
PARSED_SUFFIXES = (".sql", ".yml", ".yaml", ".md", ".py", ".csv")
# What the parser quotes from a file may be part of a secret, unless it is a tab or a token's name.
QUOTED = re.compile(r""" (?!'\\t'|'<[a-z ]+>'$)(['"]).*\1""")


def file_problem(project_dir: Path, profiles_dir: Path, error: BaseException) -> str | None:
    """None when no file explains `error`."""
    for path in (profiles_dir / "profiles.yml", *(project_dir / name for name in SETTINGS)):
        if problem := _yaml_problem(path):
            return problem
    if isinstance(error, UnicodeDecodeError):
        for path in sorted(project_dir.rglob("*")):
            with suppress(OSError):
                if path.suffix in PARSED_SUFFIXES and path.read_bytes() == error.object:
                    return _not_utf8(path, error)
    return None


def _yaml_problem(path: Path) -> str | None:
    try:
        yaml.safe_load(path.read_text("utf-8"))
    except FileNotFoundError:
        pass
    except OSError as error:
        return f"Cannot read {path}: {error.strerror}. Let this account read it."
    except UnicodeDecodeError as error:
        return _not_utf8(path, error)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" near line {mark.line + 1}" if mark else ""
        cause = QUOTED.sub(" (not shown)", str(getattr(error, "problem", error)).splitlines()[0])
        return f"{path} is not valid YAML{place}: {cause}. {_advice(cause)}".strip()
    return None


def _advice(cause: str) -> str:
    if r"'\t'" in cause:
        return "Indent with spaces, not tabs."
    return QUOTE_IT if re.search("start any token|alias|escape|tag", cause) else ""


def _not_utf8(path: Path, error: UnicodeDecodeError) -> str:
    line = error.object.count(b"\n", 0, error.start) + 1
    return (
        f"{path} has a character in line {line} that is not UTF-8: {error.reason}. "
        "Save the file as UTF-8, and not as UTF-16, Unicode or ANSI."
    )
