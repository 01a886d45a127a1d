"""Spares a process that calls dbt often two costs that dbt expects to pay once.

Neither changes what dbt builds. pyproject.toml holds dbt to versions that have these names.
"""

import functools
from typing import Any

from dbt.plugins import PluginManager
from dbt_common.behavior_flags import BehaviorFlagRendered


@functools.cache
def tune() -> None:
    # For each flag of each new adapter, dbt reads the source of the whole call stack, to label a
    # log event with its own module's name.
    flags: Any = BehaviorFlagRendered
    flags._default_source = staticmethod(lambda: "dbt.adapters")
    # Each call lists every installed package, to find plugins.
    plugins: Any = PluginManager
    plugins.get_prefixed_modules = staticmethod(functools.cache(plugins.get_prefixed_modules))
