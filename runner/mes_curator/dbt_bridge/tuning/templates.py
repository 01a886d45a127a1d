"""Has Jinja parse and compile each text once. A macro's results are kept between commands."""

import pickle
import re
from functools import cache, lru_cache
from typing import Any

from dbt_common.clients import jinja
from jinja2 import Environment, Undefined

from mes_curator.dbt_bridge.cache import results

# Any other text may be a value of the profile, and stays in memory.
IS_MACRO = re.compile(r"\s*\{%-?\s*(macro|materialization|test)\s").match
MOST_TEMPLATES = 2048


def tune() -> None:
    new_environment = jinja.get_environment
    shared_environment = cache(lambda native: new_environment(native=native))

    def environment(node: Any = None, capture_macros: bool = False, native: bool = False) -> Any:
        """Only one that captures macros knows its node."""
        return new_environment(node, True, native) if capture_macros else shared_environment(native)

    @lru_cache(MOST_TEMPLATES)
    def code(source: str, captures: bool, native: bool) -> Any:
        def make() -> Any:
            return Environment.compile(environment(None, captures, native), source)

        return (
            results.get(f"jinja {captures} {native}", source, make) if IS_MACRO(source) else make()
        )

    def compile_once(owner: Any, source: Any, *others: Any, **named: Any) -> Any:
        if others or named or not isinstance(source, str) or jinja.MACRO_DEBUGGING:
            return Environment.compile(owner, source, *others, **named)
        is_native = isinstance(owner, jinja.NativeSandboxEnvironment)
        return code(source, owner.undefined is not Undefined, is_native)

    jinja.get_environment = environment
    jinja.MacroFuzzEnvironment.compile = compile_once
    jinja.MacroFuzzEnvironment.parse = _parse_once


def _parse_once(environment: Any, source: str, *others: Any, **named: Any) -> Any:
    """dbt parses each macro twice, for its name and for its calls. It compiles neither tree."""
    if others or named or not IS_MACRO(source):
        return Environment.parse(environment, source, *others, **named)

    def make() -> bytes:
        tree: Any = Environment.parse(environment, source)
        return pickle.dumps(tree.set_environment(None))

    return pickle.loads(results.get("jinja tree", source, make))
