"""Makes a macro cheaper to offer to a node, and to call. A node is offered 900, and calls 500."""

from typing import Any

from dbt.clients.jinja import MacroGenerator
from dbt.context.macros import MacroNamespace, MacroNamespaceBuilder
from dbt_common.clients.jinja import BaseMacroGenerator
from dbt_common.exceptions.macros import MacroReturn
from dbt_common.utils.jinja import get_dbt_macro_name


class Namespace(dict[str, Any], MacroNamespace):  # type: ignore[misc]
    """dbt's namespace, with each name looked up beforehand."""

    def __init__(self, plain: Any) -> None:
        self.__dict__.update(vars(plain))
        for names in reversed(list(plain._search_order())):
            self.update(names)


def tune() -> None:
    build, bind = MacroNamespaceBuilder.build_namespace, BaseMacroGenerator.get_macro

    def build_by_package(builder: Any, packages: dict[str, Any], context: Any) -> Namespace:
        for package, macros in packages.items():
            _add_package(builder, package, macros, context)
        return Namespace(build(builder, {}, context))

    def bind_once(generator: Any) -> Any:
        """Once is enough, since a bound macro looks its names up in the context itself."""
        if generator._bound is None:
            generator._bound = _bind_in_shared_scope(generator) or bind(generator)
        return generator._bound

    MacroNamespaceBuilder.build_namespace = build_by_package
    BaseMacroGenerator._bound, BaseMacroGenerator.get_macro = None, bind_once
    MacroGenerator.__call__ = _call


def _add_package(builder: Any, package: str, macros: dict[str, Any], context: Any) -> None:
    generators, node, stack = {}, builder.node, builder.thread_ctx
    for name, macro in macros.items():
        # Its three nested constructors do no more than this.
        each = generators[name] = object.__new__(MacroGenerator)
        each.context, each.macro, each.node, each.stack = context, macro, node, stack
    if package in builder.internal_package_names:
        builder.internal_packages[package] = generators
        return
    builder.packages[package] = generators
    if package == builder.search_package:
        builder.locals.update(generators)
    elif package == builder.root_package:
        builder.globals.update(generators)


def _bind_in_shared_scope(generator: Any) -> Any:
    """One Jinja context can serve all of a node's macros, but for those that keep state in it."""
    stack, template = getattr(generator, "stack", None), generator.get_template()
    if not stack or template.blocks or "autoescape" in generator.macro.macro_sql:
        return None
    names, scope = getattr(stack, "scope", (None, None))
    if names is not generator.context or scope is None:
        scope = template.new_context(generator.context)
        stack.scope = generator.context, scope
    list(template.root_render_func(scope))
    return scope.vars.pop(get_dbt_macro_name(generator.macro.name))


def _call(generator: Any, /, *arguments: Any, **named: Any) -> Any:
    """Enters dbt's two context managers only for a node's own call, or an error."""
    callers = generator.stack and generator.stack.call_stack
    if not callers:
        with generator.track_call():
            return generator.call_macro(*arguments, **named)
    macro = generator._bound or generator.get_macro()
    callers.append(generator.macro.unique_id)
    try:
        return macro(*arguments, **named)
    except MacroReturn as returned:
        return returned.value
    except Exception:
        with generator.exception_handler():
            raise
    finally:
        callers.pop()
