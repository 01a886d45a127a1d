{# What the marts do where a database has nothing of its own. #}

{% macro default__keeping_views(table, statements, columns, rebuilt) %}
    {{ return(statements) }}
{% endmacro %}


{% macro default__insert_query(table, sql) %}
    insert into {{ table }}
    {{ sql }}
    ;
{% endmacro %}


{% macro default__join_by_index() %}{% endmacro %}


{% macro default__join_freely() %}{% endmacro %}


{% macro default__index_mart(table, indexes) %}
    {{ add_indexes(table, indexes) }}
{% endmacro %}


{% macro default__analyze_new_tables(tables) %}{% endmacro %}


{% macro default__finish_rebuild(table) %}{% endmacro %}


{% macro default__recursive() %}{{ return('recursive') }}{% endmacro %}


{% macro default__inlined() %}{{ return('not materialized') }}{% endmacro %}


{# dbt's own view will do: DuckDB has no grants, and SQL Server's adapter alters a view, which keeps them. #}
{% macro default__build_mart_view() %}
    {% do prepare_plain_mart() %}
    {{ return(dbt['materialization_view_' ~ target.type].call_macro()) }}
{% endmacro %}


{# Only ASCII is kept, since what lower() does to other letters depends on the database's locale. #}
{% macro default__name_key(name) %}
    {{ return("lower(regexp_replace(cast(" ~ name ~ " as text) collate \"C\", '[^!-~]', '', 'g'))") }}
{% endmacro %}
