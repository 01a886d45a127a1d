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


{% macro default__analyze_new_tables(tables) %}{% endmacro %}


{% macro default__analyze_mart(table) %}{% endmacro %}


{% macro default__sign_mart(table) %}{% endmacro %}


{% macro default__recursive() %}{{ return('recursive') }}{% endmacro %}
