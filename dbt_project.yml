name: mes_curator
profile: mes_curator
require-dbt-version: [">=1.11.0", "<1.12.0"]

# docs/reference/configuration.md lists the vars. Set yours here, or with --vars:
# vars:
#   mes_database: MESDB

flags:
  send_anonymous_usage_stats: false
  # A test that reads two models runs only when both are selected.
  indirect_selection: cautious
  skip_nodes_if_on_run_start_fails: true
  require_generic_test_arguments_property: true
  # Without this one, a type's rows and its mark would commit apart on SQL Server.
  dbt_sqlserver_use_dbt_transactions: true
  dbt_sqlserver_use_default_schema_concat: true
  dbt_sqlserver_use_native_string_types: true
  dbt_sqlserver_enable_safe_type_expansion: true
  dbt_sqlserver_disable_empty_relation_aliases: false

on-run-start:
  - "{{ prepare_target() }}"

on-run-end:
  - "{{ record_mart_results(results) }}"

models:
  mes_curator:
    state:
      +materialized: state
    reference:
      +materialized: incremental
      +incremental_strategy: curate
      +full_refresh: false
      +meta: {is_reference_type: true, processing_order: 100, curate_frequency: 0}
    events:
      +materialized: incremental
      +incremental_strategy: curate
      +full_refresh: false
      +meta: {is_reference_type: false, processing_order: 100, curate_frequency: 0}
    marts:
      +schema: marts
      +materialized: table
      +as_columnstore: false

# dbt-sqlserver cannot run them: T-SQL has no `with` inside a subquery.
unit_tests:
  +enabled: "{{ (target.type != 'sqlserver') | as_bool }}"
