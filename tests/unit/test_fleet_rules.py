"""Head office's project is copied out by itself, so it has its own copy of the rules of OEE."""

import re

import pytest

from mes_curator.project import packaged_project
from mes_curator.project.fleet import packaged_fleet


def macro(path, name):
    text = re.search(rf"{{% macro {name}\(.*?endmacro %}}", path.read_text("utf-8"), re.DOTALL)[0]
    # That line lets another project call the plant's macro.
    return [line for line in text.splitlines() if "with_curator_macros" not in line]


@pytest.mark.parametrize("name", ["oee_ratios", "net_quantity"])
def test_head_office_divides_as_a_plant_does(name):
    plants = macro(packaged_project() / "macros" / "marts" / "oee.sql", name)

    assert macro(packaged_fleet() / "macros" / "oee.sql", name) == plants
