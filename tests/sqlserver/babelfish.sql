{#
    For Babelfish for PostgreSQL 4.4. ../support/babelfish.py copies this file into a project's macros folder.
    It is for tests. Each macro here replaces a statement that Babelfish lacks, and so hides it from them.
#}

{# The adapter's: no OPTION (LABEL), CREATE OR ALTER VIEW or sys.dm_exec_describe_first_result_set. #}
{% macro get_query_options(parse_options=false) %};{% endmacro %}

{% macro sqlserver__create_view_as(relation, sql) %}
    {{ drop_views_on(model) }}
    drop view if exists {{ relation.include(database=false) }};
    {{ create_scratch_view(relation.include(database=false), sql) }}
{% endmacro %}

{% macro sqlserver__get_view_skip_check_sql(relation, sql) %}
    select 1 as definition where 1 = 0
{% endmacro %}

{# No security policies. #}
{% macro sqlserver__has_security_policy(catalog) %}0{% endmacro %}

{# Another database's sys.columns is silently empty in a query that names other tables, as the scan does. #}
{% macro sqlserver__count_catalog_columns(relation) -%}
    (select count(*) from pg_catalog.pg_attribute where attrelid = object_id({{ text_literal(relation | string) }}) and attnum > 0 and attisdropped = 'f')
{%- endmacro %}

{# Nothing can be dropped under a view. The runner builds the marts' views again. #}
{% macro drop_views_on(parent) %}
    {%- for node in mart_nodes() if is_view(node) and parent.unique_id in node.depends_on.nodes %}
    {{- drop_views_on(node) }}
    drop view if exists {{ node_relation(node).include(database=false) }};
    {%- endfor %}
{%- endmacro %}

{% macro sqlserver__drop_mart_table(table) %}
    {{ drop_views_on(model) }}
    drop table {{ table }};
{% endmacro %}

{# No N before the text of INSERT ... EXEC. #}
{% macro sqlserver__query_literal(sql) %}{{ text_literal(sql)[1:] }}{% endmacro %}

{# No SELECT ... INTO in a batch that names another database, except in brackets. #}
{% macro sqlserver__select_into(name, sql) %}
    (select * into {{ name }} from ({{ sql }}) as scratch);
{% endmacro %}

{# No WITH VALUES, and no COLLATE or NULL in ALTER COLUMN. Its indexes have other names than they were given, and can stay. #}
{% macro sqlserver__for_old_rows() %}{% endmacro %}

{% macro sqlserver__alter_indexed_column(table, column, build) %}
    alter table {{ table }} alter column {{ column.sql }} {{ column.type }};
{% endmacro %}

{# No tempdb, log, replicas or VIEW DEFINITION for `curator doctor` to ask about. #}
{% macro sqlserver__server_checks(settings, types) %}
    {{ return([('isolation', 'Not checked.', isolation_findings, [settings.mes_database, settings.mes_database])]) }}
{% endmacro %}

{# For `curator setup-sql`: no VIEW DEFINITION, lock escalation, zero byte in text, EXECUTE AS or ownership chaining. #}
{% macro sqlserver__show_definitions() %}{% endmacro %}

{% macro sqlserver__keep_row_locks(log) %}{% endmacro %}

{% macro sqlserver__context_info_text() %}null{% endmacro %}

{% macro sqlserver__delete_as_stranger() %}exec (N'delete from ' + @scratch);{% endmacro %}

{# Its bytes of a text are not UTF-16, and it has no text that the driver would empty. #}
{% macro sqlserver__text_as_bytes(value, length) %}{{ return('cast(' ~ value ~ ' as nvarchar(max))') }}{% endmacro %}
