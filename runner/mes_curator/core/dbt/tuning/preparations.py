"""Has dbt do once what it would do again in each call or query, with the same result."""

from functools import cache, lru_cache
from typing import Any

from dbt.compilation import Compiler
from dbt.flags import get_flags
from dbt.plugins import PluginManager
from dbt_common.behavior_flags import BehaviorFlagRendered
from dbt_common.clients import agate_helper
from dbt_common.dataclass_schema import dbtClassMixin

MOST_CHECKS = 1000


def tune() -> None:
    # For each flag of each new adapter, dbt reads the source of the whole call stack, only to
    # label a log event.
    BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt.adapters")
    # Each call lists every installed package, to find plugins.
    PluginManager.get_prefixed_modules = staticmethod(cache(PluginManager.get_prefixed_modules))
    # Each result, even an empty one, gets new parsers of dates, which are slow to make.
    agate_helper.empty_table = cache(agate_helper.empty_table)
    type_tester = lru_cache(agate_helper.build_type_tester)
    agate_helper.build_type_tester = lambda text_columns, *others, **named: type_tester(
        frozenset(text_columns), *others, **named
    )
    _check_once()
    _link_once()


def _check_once() -> None:
    """Each call checks the profile, the project, and dbt's own two projects against a schema."""
    check = dbtClassMixin.validate.__func__
    passed: set[tuple[type, str]] = set()

    def check_if_new(cls: type, data: Any) -> None:
        if (key := (cls, repr(data))) not in passed:
            check(cls, data)
            if len(passed) >= MOST_CHECKS:
                passed.clear()
            passed.add(key)

    dbtClassMixin.validate = classmethod(check_if_new)


def _link_once() -> None:
    """Each call makes the graph of all nodes, and turns each node into a dict twice."""
    link = Compiler.compile

    def link_if_new(
        compiler: Any, manifest: Any, write: bool = True, add_test_edges: bool = False
    ) -> Any:
        nodes = [(name, *node.depends_on_nodes) for name, node in manifest.nodes.items()]
        graphs = vars(manifest).setdefault("_curator_graphs", {})
        if graphs.get(add_test_edges, [None])[0] != nodes or get_flags().WRITE_JSON:
            graphs[add_test_edges] = nodes, link(compiler, manifest, write, add_test_edges)
        return graphs[add_test_edges][1]

    Compiler.compile = link_if_new
