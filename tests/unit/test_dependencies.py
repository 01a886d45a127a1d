"""pyproject.toml against what the runner imports, and against what the tests have run on."""

import ast
import sys
import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
REQUIRED = {
    canonicalize_name(each.name): each for each in map(Requirement, PROJECT["dependencies"])
}


def imported_modules():
    for path in (ROOT / "runner").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def providers():
    """{module: distribution}, by file, since several distributions share the package `dbt`."""
    return {
        ".".join([*file.parts[:-1], file.name.split(".")[0]]).removesuffix(".__init__"): name
        for distribution in metadata.distributions()
        for name in [canonicalize_name(distribution.name)]
        for file in distribution.files or []
        if file.suffix in (".py", ".so", ".pyd")
    }


def test_every_package_that_the_runner_imports_is_declared():
    own, provider = {*sys.stdlib_module_names, "mes_curator"}, providers()

    needed = {provider[name] for name in imported_modules() if name.split(".")[0] not in own}

    assert {"click", "dbt-core", "dbt-adapters"} <= needed
    extras = PROJECT["optional-dependencies"]
    optional = {Requirement(each).name for each in extras["postgres"] + extras["lake"]}
    assert needed - set(REQUIRED) - optional == set()


def test_only_the_tested_release_of_mssql_python_is_allowed():
    allowed = REQUIRED["mssql-python"].specifier
    major, minor, *_ = map(int, metadata.version("mssql-python").split("."))

    assert metadata.version("mssql-python") in allowed
    assert f"{major}.{minor - 1}.9" not in allowed and f"{major}.{minor + 1}.0" not in allowed
