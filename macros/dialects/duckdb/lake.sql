{% macro duckdb__lake_value(column, kind) %}
    {{ return("'\\x' || hex(" ~ column.sql ~ ')' if kind == 'binary' else value_as_text(column.sql, column)) }}
{% endmacro %}


{% macro duckdb__key_as_text(value) %}
    {{ return('cast(' ~ value ~ ' as text) collate "binary"') }}
{% endmacro %}


{% macro duckdb__view_definition(view) %}
    select max(sql) from duckdb_views()
    where database_name = {{ text_literal(view.database) }} and schema_name = {{ text_literal(view.schema) }}
        and view_name = {{ text_literal(view.identifier) }}
{% endmacro %}


{% macro duckdb__server_query() %}
    select path, null from duckdb_databases() where database_name = current_database()
{% endmacro %}
