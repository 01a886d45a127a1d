"""All that the curator relies on in dbt beyond `dbtRunner`, its artifacts and documented Jinja.

Read this list against each new release of dbt before raising its bound in pyproject.toml. A test
looks each name up, and holds the list equal to what this package imports. `shown_by` names the
test that fails if it no longer behaves as we need.
"""

from typing import NamedTuple


class Internal(NamedTuple):
    name: str
    used_for: str
    shown_by: str


INTERNALS = (
    # In Python.
    Internal(
        "dbt.adapters.contracts.connection:Connection",
        "Opening the runner's connection as the adapter does.",
        "test_sign_in_and_encryption_reach_the_driver",
    ),
    Internal(
        "dbt.adapters.factory:get_adapter_class_by_name",
        "Finding the adapter's connection manager.",
        "test_sign_in_and_encryption_reach_the_driver",
    ),
    Internal(
        "dbt.adapters.contracts.connection:ConnectionState",
        "Leaving a connection as the adapter's own open() would.",
        "test_in_mid_service_dbts_connection_and_the_runners_both_name_a_recovery",
    ),
    Internal(
        "dbt.adapters.exceptions:FailedToConnectError",
        "Telling a refused sign-in from other errors.",
        "test_master_tells_why_a_database_does_not_open",
    ),
    Internal(
        "dbt.adapters.sqlserver:SQLServerConnectionManager",
        "Wrapping open(), so that a wrong password is not sent again and again.",
        "test_a_wrong_password_is_sent_twice_and_then_not_for_an_hour",
    ),
    Internal(
        "dbt.adapters.duckdb:DuckDBConnectionManager.close_all_connections",
        "Freeing a DuckDB file while the docs site is served.",
        "test_a_duckdb_file_can_be_released_for_another_process",
    ),
    Internal(
        "dbt.adapters.factory:get_adapter_by_type",
        "Running a macro with no connection, for `curator setup-sql`.",
        "test_setup_sql",
    ),
    Internal(
        "dbt_common.exceptions:DbtRuntimeError",
        "Catching that macro's refusal.",
        "test_setup_sql_says_why_it_refuses",
    ),
    Internal(
        "dbt.config.runtime:load_profile",
        "Reading the profile's credentials.",
        "test_a_wrong_password",
    ),
    Internal(
        "dbt.flags:get_flags",
        "Learning which profile and target dbt chose.",
        "test_the_runner_curates_in_a_teams_project_and_builds_none_of_its_models",
    ),
    Internal(
        "dbt.exceptions:DbtProfileError",
        "Explaining a profile without quoting it.",
        "test_a_profile_that_is_spoilt_under_a_running_curator_is_not_quoted",
    ),
    Internal(
        "dbt_common.invocation:get_invocation_id",
        "Dropping the scratch objects of a call that failed.",
        "test_the_runner_drops_what_a_failed_build_leaves",
    ),
    Internal(
        "dbt.constants:PARTIAL_PARSE_FILE_NAME",
        "Carrying dbt's partial parse from one command to the next.",
        "test_dbt_parses_only_what_has_changed",
    ),
    Internal(
        "dbt.task.docs:DOCS_INDEX_FILE_PATH",
        "The page of the docs site.",
        "test_in_a_browser_it_needs_no_network_and_a_comment_stays_text",
    ),
    Internal(
        "dbt.contracts.graph.nodes:ModelNode.extra_ctes_injected",
        "Compiling a model with an ephemeral input a second time.",
        "test_the_marts_that_read_a_renamed_column_fail_and_name_it",
    ),
    Internal(
        "dbt.events.types:JinjaLogDebug",
        "Hearing a macro's answer.",
        "test_the_plan_and_the_request_have_the_declared_fields",
    ),
    Internal(
        "dbt.events.types:RunningOperationCaughtError",
        "Hearing a macro's error.",
        "test_a_var_with_a_wrong_value",
    ),
    Internal(
        "dbt.events.types:LogModelResult",
        "Moving the progress bar.",
        "test_a_first_load_on_a_terminal_shows_its_progress",
    ),
    Internal(
        "dbt.events.logging:setup_event_logger",
        "It names the logger of dbt.log `file_log`, whose lines are scrubbed.",
        "test_dbt_log_path_gets_every_statement_and_no_password",
    ),
    Internal(
        "dbt.plugins:PluginManager.get_prefixed_modules",
        "Looking for plugins once, and not in each call.",
        "test_a_later_build_repeats_none_of_dbts_slow_preparations",
    ),
    Internal(
        "dbt_common.behavior_flags:BehaviorFlagRendered._default_source",
        "Labelling a flag's log event without reading the call stack.",
        "test_a_later_build_repeats_none_of_dbts_slow_preparations",
    ),
    Internal(
        "dbt_common.clients:agate_helper.build_type_tester",
        "Making the parsers of a query's result once. So is `empty_table`.",
        "test_a_later_build_repeats_none_of_dbts_slow_preparations",
    ),
    Internal(
        "dbt_common.clients.jinja:BaseMacroGenerator.get_macro",
        "Binding a macro to a node's context once, and not in each call.",
        "test_a_macro_is_bound_once_and_sees_its_context_change",
    ),
    Internal(
        "dbt.adapters.base:BaseConnectionManager.release",
        "Keeping a thread's connection to PostgreSQL from one type to the next.",
        "test_types_share_a_connection_unless_one_has_a_hook",
    ),
    Internal(
        "dbt.adapters.contracts.connection:LazyHandle",
        "Connecting for the project's hooks only when one sends SQL.",
        "test_a_build_connects_for_the_projects_hooks_only_if_one_sends_sql",
    ),
    Internal(
        "dbt.adapters.base:BaseConnectionManager.clear_transaction",
        "The commit that would open that connection.",
        "test_a_build_connects_for_the_projects_hooks_only_if_one_sends_sql",
    ),
    Internal(
        "dbt.adapters.factory:load_plugin",
        "Making the credentials of a plain profile without dbt-core.",
        "test_a_plain_profile_is_read_as_dbt_reads_it",
    ),
    Internal(
        "dbt.cli.params:KNOWN_ENV_VARS",
        "Knowing the variables on which a kept plan depends.",
        "test_a_plan_is_not_recalled_after",
    ),
    Internal(
        "dbt.config.runtime:RuntimeConfig.load_dependencies",
        "Knowing the folders on which it depends.",
        "test_a_plan_is_not_recalled_after",
    ),
    Internal(
        "dbt.context.providers:ProviderContext.env_var",
        "It notes in the manifest each variable that a model or a macro reads.",
        "test_a_plan_is_not_recalled_after",
    ),
    Internal(
        "mashumaro.mixins:dict.compile_mixin_packer",
        "Writing a class's to_dict() at its first use. So is `compile_mixin_unpacker`.",
        "test_a_class_gets_its_methods_at_their_first_use",
    ),
    Internal(
        "dbt_common.dataclass_schema:dbtClassMixin.json_schema",
        "Keeping each JSON schema between commands.",
        "test_a_kept_schema_is_dbts_and_bad_data_fails_each_time",
    ),
    Internal(
        "dbt_common.dataclass_schema:dbtClassMixin.validate",
        "Checking the same data once.",
        "test_a_kept_schema_is_dbts_and_bad_data_fails_each_time",
    ),
    Internal(
        "dbt_common.events.base_types:BaseEvent.__getattr__",
        "Making an event's message when it is first read.",
        "test_an_event_is_made_only_if_it_is_heard",
    ),
    Internal(
        "dbt_common.events.base_types:DebugLevel",
        "Its events wait to be read.",
        "test_an_event_is_made_only_if_it_is_heard",
    ),
    Internal(
        "dbt_common.events.base_types:DynamicLevel",
        "Its events wait to be read.",
        "test_an_event_is_made_only_if_it_is_heard",
    ),
    Internal(
        "dbt_common.events.base_types:InfoLevel",
        "Its events wait to be read.",
        "test_an_event_is_made_only_if_it_is_heard",
    ),
    Internal(
        "dbt_common.events.event_manager:EventManager.fire_event",
        "Dropping an event that nobody hears.",
        "test_an_event_is_made_only_if_it_is_heard",
    ),
    Internal(
        "dbt.tracking:track_behavior_change_warn",
        "dbt's own listener, which needs one kind of event.",
        "test_a_later_build_repeats_none_of_dbts_slow_preparations",
    ),
    Internal(
        "dbt.context.macros:MacroNamespaceBuilder.build_namespace",
        "Offering a node its macros a package at a time.",
        "test_a_node_is_offered_the_macros_that_dbt_would_offer",
    ),
    Internal(
        "dbt.context.macros:MacroNamespace._search_order",
        "Looking each macro's name up beforehand.",
        "test_a_node_is_offered_the_macros_that_dbt_would_offer",
    ),
    Internal(
        "dbt.clients.jinja:MacroGenerator.__call__",
        "Calling a macro from another without two context managers.",
        "test_an_inner_macro_returns_and_fails_as_in_dbt",
    ),
    Internal(
        "dbt_common.exceptions.macros:MacroReturn",
        "Taking the value of that call.",
        "test_an_inner_macro_returns_and_fails_as_in_dbt",
    ),
    Internal(
        "dbt_common.utils.jinja:get_dbt_macro_name",
        "Binding all of a node's macros in one Jinja context.",
        "test_an_inner_macro_returns_and_fails_as_in_dbt",
    ),
    Internal(
        "dbt_common.clients.jinja:MacroFuzzEnvironment",
        "Short cuts in its getattr(), call() and context_class.",
        "test_the_sandbox_gives_and_refuses_what_jinjas_does",
    ),
    Internal(
        "dbt_common.clients:jinja.get_environment",
        "Sharing Jinja's environments, and keeping what they parse and compile.",
        "test_only_a_macros_text_is_kept_between_commands",
    ),
    Internal(
        "dbt.compilation:Compiler.compile",
        "Linking the graph once.",
        "test_the_graph_is_linked_again_only_for_other_nodes",
    ),
    Internal(
        "dbt.compilation:Linker.get_graph_summary",
        "Leaving graph_summary.json empty under --no-write-json.",
        "test_the_graph_is_linked_again_only_for_other_nodes",
    ),
    Internal(
        "dbt.graph.selector:NodeSelector.get_nodes_from_criteria",
        "Finding the nodes of a name in --select once.",
        "test_a_later_build_repeats_none_of_dbts_slow_preparations",
    ),
    Internal(
        "dbt.graph.graph:Graph.get_subset_graph",
        "Ordering the selected nodes without a copy of the whole graph.",
        "test_selected_nodes_keep_their_order_through_others",
    ),
    # In the macros.
    Internal(
        "dbt.clients.jinja:MacroGenerator.call_macro",
        "Handing a model on to dbt's own materialization.",
        "test_python_models_are_built_by_dbts_own_materializations",
    ),
    Internal(
        "dbt.context.base:BaseContext.to_dict",
        "It gives macros `context`, where a site's rules are found and our macros are lent.",
        "test_a_teams_own_type_and_mart_call_our_macros_beside_its_own",
    ),
    Internal(
        "dbt.context.providers:ProviderContext.store_result",
        "Reading a build once for all of a model's helpers.",
        "test_the_docs_give_the_number_of_round_trips",
    ),
    Internal(
        "dbt.context.providers:ProviderContext.store_raw_result",
        "Reporting an outcome to the runner.",
        "test_each_kind_of_window_is_named_and_logged",
    ),
    Internal(
        "dbt.context.providers:ProviderContext.render",
        "Compiling a model again once the lock is held.",
        "test_a_row_that_returns_with_an_old_stamp_has_the_values_of_mes",
    ),
    Internal(
        "dbt.context.providers:ProviderContext.write",
        "Leaving the script in target/run.",
        "test_the_script_in_target_run_writes_what_differs_and_leaves_the_mark",
    ),
)
