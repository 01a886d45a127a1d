{# What differs between databases, and only the marts need. #}

{# Takes {name: whether exclusive} in the order given, until the commit. #}
{% macro lock_marts(locks) %}
    {{ return(adapter.dispatch('lock_marts', 'mes_curator')(locks)) }}
{% endmacro %}

{# Appends the rows of a query, which may begin with CTEs and read scratch tables. #}
{% macro insert_query(table, sql) %}
    {{ return(adapter.dispatch('insert_query', 'mes_curator')(table, sql)) }}
{% endmacro %}

{# Every join of an incremental mart leads from a few keys into an index. #}
{% macro join_by_index() %}
    {{ return(adapter.dispatch('join_by_index', 'mes_curator')()) }}
{% endmacro %}

{% macro join_freely() %}
    {{ return(adapter.dispatch('join_freely', 'mes_curator')()) }}
{% endmacro %}

{# The words after a CTE's `as` that let a filter of the query reach into it, even if it is read twice. #}
{% macro inlined() %}
    {{ return(adapter.dispatch('inlined', 'mes_curator')()) }}
{% endmacro %}

{# Indexes a mart that is new or has new columns. The first index is the one by which rows are replaced. #}
{% macro index_mart(table, indexes) %}
    {{ return(adapter.dispatch('index_mart', 'mes_curator')(table, indexes)) }}
{% endmacro %}

{# Statistics for those of the curated `tables` that have none yet. It may commit. #}
{% macro analyze_new_tables(tables) %}
    {{ return(adapter.dispatch('analyze_new_tables', 'mes_curator')(tables)) }}
{% endmacro %}

{# A column as a value that equals only itself: letter case counts, and every type has an equality. #}
{% macro comparable(column) %}
    {{ return(adapter.dispatch('comparable', 'mes_curator')(column)) }}
{% endmacro %}

{#
    Text that changes when the table is dropped and restored, or loses its last key, as an older backup
    has. It reads one row. An edit of values in place does not change it.
#}
{% macro table_fingerprint(table, key) %}
    {{ return(adapter.dispatch('table_fingerprint', 'mes_curator')(table, key)) }}
{% endmacro %}

{# Leaves on a rebuilt table its statistics, and what table_fingerprint() looks for. #}
{% macro finish_rebuild(table) %}
    {{ return(adapter.dispatch('finish_rebuild', 'mes_curator')(table)) }}
{% endmacro %}

{#
    The statements to run, in one transaction, so that `statements` change or replace `table` and
    the views on it stay. Name the `columns` that change, and views on other columns are not touched.
    `rebuilt` lists views that dbt is about to build. One of them that no longer fits the table keeps
    its columns and grants until then, and reading it is an error.

    Only PostgreSQL ties a view to a table's columns. The other databases get `statements` back.
#}
{% macro keeping_views(table, statements, columns=none, rebuilt=[]) %}
    {{ return(adapter.dispatch('keeping_views', 'mes_curator')(table, statements, columns, rebuilt)) }}
{% endmacro %}


{# Builds the model as a view, and leaves its grants and the views on it as they are. #}
{% macro build_mart_view() %}
    {{ return(adapter.dispatch('build_mart_view', 'mes_curator')()) }}
{% endmacro %}

{#
    Text to index a name by, which is the same whatever its letter case and the spaces around it. Names that differ
    otherwise can share it too. The runner's apps/trace/names.py works out the same text.
#}
{% macro name_key(name) %}
    {{ return(adapter.dispatch('name_key', 'mes_curator')(name)) }}
{% endmacro %}
