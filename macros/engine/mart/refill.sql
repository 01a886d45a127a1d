{# Replaces all the rows of a mart's table, and its columns if need be. Its grants and the views on it stay. #}

{#
    The SQL that empties `table`, gives it the `wanted` columns in place of those `existing`, and runs `fill`.
    A new table is created at once, and so is a reshaped one on SQL Server, which compiles a batch
    against the tables as they are when it arrives.
#}
{% macro refill_table(table, existing, wanted, fill) %}
    {% if not existing %}
        {% do adapter.execute(create_mart_table(table, wanted)) %}
        {{ return(fill) }}
    {% elif not needs_reshaping(existing, wanted) %}
        {{ return(delete_all_rows(table) ~ fill) }}
    {% endif %}
    {{ return(adapter.dispatch('reshape_mart', 'mes_curator')(table, existing, wanted, fill)) }}
{% endmacro %}

{# A column that has a type of MES counts: it would be dropped with MES's schema. #}
{% macro needs_reshaping(existing, wanted) %}
    {{ return(column_definitions(wanted) != column_definitions(existing) or has_type_of_mes(existing)) }}
{% endmacro %}


{% macro has_type_of_mes(columns) %}
    {{ return(columns.values() | selectattr('is_converted') | list | length > 0) }}
{% endmacro %}


{% macro create_mart_table(table, columns) %}
    create table {{ table }} ({{ column_definitions(columns) | join(', ') }});
    {{ identify_rows(table) }}
{% endmacro %}


{% macro delete_all_rows(table) %}
    {{ identify_rows(table) }}
    delete from {{ table }};
{% endmacro %}


{% macro column_definitions(columns) %}
    {% set definitions = [] %}
    {% for column in columns.values() %}
        {% do definitions.append(column.sql ~ ' ' ~ column_definition(column, false)) %}
    {% endfor %}
    {{ return(definitions) }}
{% endmacro %}


{# Whether `columns` has the names of `first` as its first ones, in the same order. #}
{% macro begins_with_columns(columns, first) %}
    {% set names = first.values() | map(attribute='name') | list %}
    {{ return((columns.values() | map(attribute='name') | list)[:names | length] == names) }}
{% endmacro %}
