"""Has dbt do once what it would do again in each call or query, with the same result."""

from functools import cache, lru_cache

from dbt.plugins import PluginManager
from dbt_common.behavior_flags import BehaviorFlagRendered
from dbt_common.clients import agate_helper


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
