"""The list of dbt's internals, against dbt, the bridge's imports and the tests."""

import ast
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

from mes_curator import dbt_bridge
from mes_curator.dbt_bridge.internals import INTERNALS

TESTS = "".join(path.read_text("utf-8") for path in Path(__file__).parents[1].rglob("test_*.py"))


@pytest.mark.parametrize("internal", INTERNALS, ids=lambda each: each.name.split(":")[1])
def test_dbt_has_it_and_a_test_shows_that_it_works(internal):
    assert resolve_name(internal.name) is not None
    assert re.search(rf"^def {internal.shown_by}\(", TESTS, re.MULTILINE)


def test_each_import_of_dbt_is_listed():
    imported = {
        f"{getattr(node, 'module', '')}:{alias.name}"
        for path in Path(dbt_bridge.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    from_dbt = {name for name in imported if re.match(r":?(dbt|mashumaro)", name)}

    listed = {re.sub(r"(:\w+)\..*", r"\1", each.name) for each in INTERNALS}
    assert from_dbt - listed == {"dbt.cli.main:dbtRunner"}
