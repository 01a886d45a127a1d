"""What the macros give the runner has the shape that the runner declares."""

import re
from pathlib import Path

import pytest

from mes_curator.core.dbt import protocol
from mes_curator.core.store.type_state import TypeState


def test_the_plan_and_the_request_have_the_declared_fields(site):
    plan = site.session.plan

    assert plan["protocol"] == protocol.VERSION
    protocol.check_fields(plan["settings"], protocol.Settings)
    protocol.check_fields(plan["sql"], protocol.Sql)
    protocol.check_fields(plan["types"]["wo"], protocol.TypeModel)
    protocol.check_fields(plan["defaults"][0], protocol.TypeDefaults)
    protocol.check_fields(plan["state"]["staging_run_log"], protocol.StateTable)
    with pytest.raises(ValueError, match="skip_compares"):
        site.dbt.invoke(["parse"], {"skip_compares": []})


@pytest.mark.parametrize(("version", "words"), [(1, "a newer release"), (99, "an older release")])
def test_the_macros_refuse_a_runner_of_another_version(site, monkeypatch, version, words):
    monkeypatch.setattr(protocol, "VERSION", version)

    run = site.command("run", "--once")

    assert run.exit_code == 2 and words in run.stderr and "`curator upgrade`" in run.stderr
    assert site.tables() == set()


def test_the_defaults_in_the_docs_and_in_python_are_those_of_the_macros(site):
    page = (Path(__file__).parents[3] / "docs/reference/configuration.md").read_text(
        encoding="utf-8"
    )
    plan = site.session.plan
    documented = dict(re.findall(r"^\| `(\w+)` \| ([\d.]+) \|", page, re.MULTILINE))
    numbers = {name: str(v) for name, v in plan["settings"].items() if isinstance(v, int | float)}
    (wo,) = (row for row in plan["defaults"] if row["staging_type_id"] == "wo")
    from_yaml = TypeState.from_row(wo | {"model_checksum": 1}, {"deletes": None, "checksum": 1})

    assert len(numbers) > 5 and numbers.items() <= documented.items()
    assert [name for name in plan["settings"] if f"`{name}`" not in page] == []
    assert from_yaml == TypeState("wo")
