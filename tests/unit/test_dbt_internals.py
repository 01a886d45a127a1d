"""What the curator relies on in dbt, beyond `dbtRunner`, its artifacts and documented Jinja.

Read this list against each new release of dbt, before raising its bound in pyproject.toml.
"""

import ast
import re
from pathlib import Path
from pkgutil import resolve_name

from mes_curator.core import dbt

# We replace or wrap these.
PATCHED = """
    dbt.adapters.base:BaseConnectionManager.clear_transaction
    dbt.adapters.base:BaseConnectionManager.release
    dbt.adapters.sqlserver:SQLServerConnectionManager.open
    dbt.cli:flags.read_project_flags
    dbt.cli:requires.load_catalogs
    dbt.cli:requires.load_profile
    dbt.cli:requires.load_project
    dbt.clients.jinja:MacroGenerator.__call__
    dbt.compilation:Compiler.compile
    dbt.config.runtime:RuntimeConfig._get_project_directories
    dbt.config.runtime:RuntimeConfig.load_projects
    dbt.context.macros:MacroNamespaceBuilder.build_namespace
    dbt.plugins:PluginManager.get_prefixed_modules
    dbt.task:base.get_nearest_project_dir
    dbt_common.behavior_flags:BehaviorFlagRendered._default_source
    dbt_common.clients:agate_helper.build_type_tester
    dbt_common.clients:agate_helper.empty_table
    dbt_common.clients:jinja.get_environment
    dbt_common.clients.jinja:MacroFuzzEnvironment
    dbt_common.clients.jinja:BaseMacroGenerator.get_macro
    dbt_common.dataclass_schema:dbtClassMixin.validate
    dbt_common.events.base_types:BaseEvent.__getattr__
    dbt_common.events.base_types:DebugLevel
    dbt_common.events.base_types:DynamicLevel
    dbt_common.events.base_types:InfoLevel
    dbt_common.events.event_manager:EventManager.fire_event
"""
USED_IN_PYTHON = """
    dbt.adapters.contracts.connection:Connection
    dbt.adapters.contracts.connection:ConnectionState
    dbt.adapters.contracts.connection:LazyHandle
    dbt.adapters.duckdb:DuckDBConnectionManager.close_all_connections
    dbt.adapters.exceptions:FailedToConnectError
    dbt.adapters.factory:get_adapter_by_type
    dbt.adapters.factory:get_adapter_class_by_name
    dbt.adapters.factory:get_adapter_package_names
    dbt.adapters.factory:load_plugin
    dbt.cli.params:KNOWN_ENV_VARS
    dbt.compilation:Compiler.compile_node
    dbt.config.runtime:RuntimeConfig.load_dependencies
    dbt.config.runtime:load_profile
    dbt.constants:PARTIAL_PARSE_FILE_NAME
    dbt.context.macros:MacroNamespace._search_order
    dbt.context.providers:generate_runtime_model_context
    dbt.contracts.graph.nodes:ModelNode.extra_ctes_injected
    dbt.events.types:JinjaLogDebug
    dbt.events.types:LogModelResult
    dbt.events.types:RunningOperationCaughtError
    dbt.exceptions:DbtProfileError
    dbt.flags:get_flags
    dbt.tracking:track_behavior_change_warn
    dbt_common.clients.jinja:template_cache
    dbt_common.exceptions:DbtBaseException
    dbt_common.exceptions:DbtRuntimeError
    dbt_common.exceptions.macros:MacroReturn
    dbt_common.invocation:get_invocation_id
    dbt_common.utils.jinja:get_dbt_macro_name
"""
USED_IN_MACROS = """
    dbt.clients.jinja:MacroGenerator.call_macro
    dbt.context.base:BaseContext.to_dict
    dbt.context.providers:BaseRefResolver
    dbt.contracts.graph.nodes:Macro
    dbt.context.providers:ProviderContext.render
    dbt.context.providers:ProviderContext.store_raw_result
    dbt.context.providers:ProviderContext.store_result
    dbt.context.providers:ProviderContext.write
"""
INTERNALS = (PATCHED + USED_IN_PYTHON + USED_IN_MACROS).split()


def test_dbt_has_each():
    # A package has a module as an attribute only once that is imported.
    resolve_name("dbt.task.base")
    assert [name for name in INTERNALS if resolve_name(name) is None] == []


def test_each_import_of_dbt_is_listed():
    imported = {
        f"{getattr(node, 'module', '')}:{alias.name}"
        for path in Path(dbt.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    from_dbt = {name for name in imported if re.match(r":?(dbt|mashumaro)", name)}

    listed = {re.sub(r"(:\w+)\..*", r"\1", name) for name in INTERNALS}
    assert from_dbt - listed == {"dbt.cli.main:dbtRunner"}
