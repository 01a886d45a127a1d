"""`status --strict` does not pass while a lake or a mart is in trouble."""

import json
import shutil
from pathlib import Path

import pytest

from mes_curator.core.service import marts
from support.doctor import doctor, only_enable, said
from support.site import ago


def reasons(site):
    found = json.loads(site.command("status", "--strict", "--json").stdout)
    return {each["check"]: each["message"] for each in found["reasons"]}


@pytest.fixture
def loaded(site, lake):
    only_enable(site, "item_prod")
    for key in (1, 2, 3):
        site.insert("item_prod", row_id=key)
    site.curate("item_prod")
    return lake


@pytest.mark.on("postgres")
def test_a_lake_that_cannot_be_written_or_is_not(site, loaded):
    Path(loaded.uri).write_text("in the way")
    assert loaded.command().exit_code == 2
    assert "is a file" in reasons(site)["lake_failing"]
    Path(loaded.uri).unlink()
    Path(loaded.uri).mkdir()
    Path(loaded.uri, "leeds").write_text("in the way")
    assert loaded.command().exit_code == 1
    assert reasons(site).keys() == {"lake_failing"}
    assert site.command("status").exit_code == 0

    Path(loaded.uri, "leeds").unlink()
    assert loaded.command("--interval", "3600").exit_code == 0
    for minutes, expected in ((65, set()), (75, {"lake_late"})):
        then = ago(minutes=minutes)
        site.sql("update curated.staging_lake_status set tried_at_utc = :then", then=then)
        assert reasons(site).keys() == expected


@pytest.mark.parametrize("is_large", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_copy_that_was_lost_and_loaded_anew(site, loaded, monkeypatch, is_large):
    if is_large:
        monkeypatch.setattr("mes_curator.apps.publish.surplus.MOST_ROWS_TO_COUNT_EACH_TIME", 0)
    loaded.publish()
    site.sql("delete from mes.item_prod where row_id = 1")
    site.sql("drop table curated.item_prod")
    site.set_marks("item_prod", last_mes_polled_at_utc=None)
    site.curate("item_prod")
    assert "may have more rows" in reasons(site)["lake_has_more"]
    loaded.publish()
    assert "item_prod (1)" in reasons(site)["lake_has_more"]
    assert loaded.command("--accept-loss").exit_code == 0
    assert reasons(site) == {}

    site.close()
    site.backend.reset()
    only_enable(site, "item_prod")
    site.insert("item_prod", row_id=3)
    site.curate("item_prod")
    assert loaded.command().exit_code == 2
    assert "Another copy" in reasons(site)["lake_failing"]
    assert loaded.command("--take-over").exit_code == 0
    site.insert("item_prod", row_id=4)
    site.curate("item_prod")
    loaded.publish()
    ((check, message),) = reasons(site).items()
    assert check == "lake_has_more" and "item_prod (2)" in message

    shutil.rmtree(loaded.place("item_prod"))
    assert loaded.command().exit_code == 0
    assert reasons(site) == {}


def test_a_mart_that_fails_under_plain_dbt_stands_until_it_is_built(site, monkeypatch):
    site.only_marts = ["dim_item_reason"]
    only_enable(site, "item_reas")
    assert site.cycle(marts=True)["marts"]["error"] is None
    model = site.dbt.manifest.nodes["model.mes_curator.dim_item_reason"]

    def fail():
        with monkeypatch.context() as patch:
            patch.setattr(model, "raw_code", f"{model.raw_code} where it_is_broken = '100%'")
            assert not site.plain_dbt("run", "--select", "dim_item_reason").success

    fail()
    assert site.plain_dbt("run", "--select", "dim_item").success
    assert "it_is_broken" in reasons(site)["marts_failing"]
    assert site.plain_dbt("run", "--select", "dim_item_reason").success
    assert "marts_failing" not in reasons(site)

    fail()
    assert site.cycle(marts=True)["marts"]["built"] == ("dim_item_reason",)
    assert "marts_failing" not in reasons(site)

    fail()
    assert site.command("forget", "marts").exit_code == 0
    assert "marts_failing" not in reasons(site)


@pytest.mark.on("postgres")
def test_an_entry_of_a_loss_var_that_matches_no_reason_gets_a_warning(site, monkeypatch):
    logged = []
    site.configure(small_stop_reasons=[13, 14, "sensor%", "Jam's"])
    site.only_marts = ["fct_oee_loss"]
    only_enable(site, "util_reas", "item_reas")
    site.insert("util_reas", reas_cd=13, reas_desc="Sensor blocked")

    warnings = [each for each in doctor(site) if each.startswith("warning losses")]
    monkeypatch.setattr(marts.log, "warning", lambda _, text: logged.append(text))
    assert site.cycle(marts=True)["marts"]["error"] is None

    assert [f"warning losses: {text}" for text in logged] == warnings and len(warnings) == 2
    assert said(warnings, "", "lists '14'") and said(warnings, "", "lists 'Jam's'")
