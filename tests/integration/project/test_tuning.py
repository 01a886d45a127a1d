"""What the runner does to make dbt's calls quicker still works, and changes no result."""

import inspect
import pkgutil
from unittest.mock import patch

import agate
import pytest
from dbt.adapters.postgres import PostgresConnectionManager as Manager
from dbt.artifacts.resources import Hook
from dbt.clients.jinja import MacroGenerator
from dbt.compilation import Linker
from dbt.context.base import BaseContext
from dbt_common.events import base_types
from jinja2 import Environment

TYPES = ("item_cons", "item_inv", "item_prod", "job_event")


def test_a_later_build_repeats_none_of_dbts_slow_preparations(site):
    for name in "AB":
        site.insert("wo", wo_id=name)
        site.curate("wo")
    site.insert("wo", wo_id="C")

    with (
        patch.object(inspect, "stack", wraps=inspect.stack) as stack,
        patch.object(pkgutil, "iter_modules", wraps=pkgutil.iter_modules) as packages,
        patch.object(agate.data_types, "Date", wraps=agate.data_types.Date) as parsers,
        patch.object(base_types, "ParseDict", wraps=base_types.ParseDict) as events,
        patch.object(Linker, "link_graph") as links,
        patch.object(Environment, "_generate") as compilations,
        patch.object(agate.type_tester, "Date", parsers),
    ):
        assert site.curate("wo") == (1, 0)

    for repeated in (stack, packages, links, compilations):
        repeated.assert_not_called()
    # The suite imports that adapter before dbt is tuned, so it keeps dbt's own empty_table().
    assert not parsers.called or site.name == "sqlserver"
    assert "SQLQuery" not in {type(call.args[1]).__name__ for call in events.call_args_list}


def test_a_macro_is_bound_once_and_sees_its_context_change(site):
    context = {"return": BaseContext._return, "target": {"type": "postgres"}, "pre_hooks": []}
    macro = MacroGenerator(site.dbt.manifest.macros["macro.mes_curator.can_stage_scratch"], context)

    assert not macro() and macro.get_macro() is macro.get_macro()
    context["target"] = {"type": "sqlserver"}
    assert macro()


@pytest.mark.on("postgres")
def test_types_share_a_connection_unless_one_has_a_hook(site, monkeypatch):
    def builders(key):
        for name in TYPES:
            site.insert(name, row_id=key)
        assert {each["status"] for each in site.cycle(*TYPES)["types"]} == {"curated"}
        return {site.value(f"select pid from curated.{n} where row_id = {key}") for n in TYPES}

    site.cycle(*TYPES)
    for name in TYPES:
        site.sql(f"alter table curated.{name} add pid int default pg_backend_pid()")

    shared = builders(1)
    assert len(shared) <= site.backend.output["threads"] < len(TYPES)

    config = site.dbt.manifest.nodes["model.mes_curator.item_inv"].config
    monkeypatch.setattr(config, "pre_hook", [Hook(sql="set work_mem = '5MB'")])
    assert len(builders(2)) == len(TYPES)
    still_open = "select count(*) from pg_stat_activity where pid = any(:pids)"
    assert site.value(still_open, pids=list(shared)) == 0


@pytest.mark.on("postgres")
def test_a_type_that_fails_leaves_the_next_one_a_clean_connection(site):
    site.cycle(*TYPES)
    for name in TYPES:
        site.insert(name, row_id=1)
    for name in TYPES[:2]:
        site.sql(f"alter table curated.{name} add check (row_id <> 1)")

    statuses = [each["status"] for each in site.cycle(*TYPES)["types"]]

    assert statuses == ["failed", "failed", "curated", "curated"]


@pytest.mark.on("postgres")
def test_a_build_connects_for_the_projects_hooks_only_if_one_sends_sql(site, monkeypatch):
    def connections(name):
        site.insert("wo", wo_id=name)
        with patch.object(Manager, "open", wraps=Manager.open) as connect:
            assert site.curate("wo") == (1, 0)
        return [call.args[0].name for call in connect.call_args_list].count("master")

    connections("A")
    assert connections("B") == 0

    (hook,) = (n for n in site.dbt.manifest.nodes.values() if "on-run-start" in n.tags)
    monkeypatch.setattr(hook, "raw_code", "create table curated.hooked as select 1 as n")
    assert connections("C") == 1
    # dbt sends a hook in no transaction, and never commits it.
    assert site.value("select n from curated.hooked") == 1


def test_the_graph_is_linked_again_only_for_other_nodes(site, monkeypatch):
    def parents_of_uom():
        command = ["list", "--select", "+uom", "--resource-type", "model", "--output", "name"]
        return sorted(site.dbt.invoke(command).result)

    assert parents_of_uom() == ["uom"]

    needs = site.dbt.manifest.nodes["model.mes_curator.uom"].depends_on
    monkeypatch.setattr(needs, "nodes", ["model.mes_curator.wo"])
    assert parents_of_uom() == ["uom", "wo"]
