"""Short cuts through Jinja's sandbox, for the names, fields and calls that it always allows."""

from collections import ChainMap
from types import BuiltinFunctionType, FunctionType
from typing import Any

from dbt.clients.jinja import MacroGenerator
from dbt_common.clients.jinja import MacroFuzzEnvironment
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment

DICT_ATTRIBUTES = frozenset(dir(dict))
# The sandbox has its own format() and format_map().
PLAIN_METHODS = {
    kind: frozenset(name for name in dir(kind) if not name.startswith(("_", "format")))
    for kind in (dict, list, str)
}


class NodeContext(Context):
    def resolve_or_missing(self, key: str) -> Any:
        """dbt chains a node's names to Jinja's own, and a chain is slow to search."""
        parent: Any = self.parent
        if type(parent) is ChainMap and key in (names := parent.maps[0]) and key not in self.vars:
            return names[key]
        return super().resolve_or_missing(key)


def tune() -> None:
    MacroFuzzEnvironment.context_class = NodeContext
    MacroFuzzEnvironment.getattr, MacroFuzzEnvironment.call = _read, _call


def _read(environment: Any, subject: Any, name: str) -> Any:
    kind = type(subject)
    if kind is dict and name in subject and name not in DICT_ATTRIBUTES:
        return subject[name]
    if name in PLAIN_METHODS.get(kind, ()):
        return getattr(subject, name)
    return SandboxedEnvironment.getattr(environment, subject, name)


def _call(environment: Any, context: Any, callee: Any, /, *arguments: Any, **named: Any) -> Any:
    kind = type(callee)
    # It takes an attribute to mark a callable as unsafe, or as wanting the context.
    is_unmarked = kind is BuiltinFunctionType or (kind is FunctionType and not callee.__dict__)
    if kind is not MacroGenerator and not is_unmarked:
        return SandboxedEnvironment.call(environment, context, callee, *arguments, **named)
    if named:
        named.pop("_loop_vars", None)
        named.pop("_block_vars", None)
    try:
        return callee(*arguments, **named)
    except StopIteration:
        return environment.undefined("a callable had no more values")
