{# What differs between databases, and only `curator publish` needs. #}

{# How to select a column that has `kind` in the lake. From PostgreSQL and DuckDB every value comes as text, and bytes as \x and hex. #}
{% macro lake_value(column, kind) %}
    {{ return(adapter.dispatch('lake_value', 'mes_curator')(column, kind)) }}
{% endmacro %}

{# A value of a mart's key, whatever its type, as text that a cast reads back. #}
{% macro key_as_text(value) %}
    {{ return(adapter.dispatch('key_as_text', 'mes_curator')(value)) }}
{% endmacro %}

{# A query of the view's SQL. It gives null if this login may not see that. #}
{% macro view_definition(view) %}
    {{ return(adapter.dispatch('view_definition', 'mes_curator')(view)) }}
{% endmacro %}

{# A query of two texts: what the copy's server shares only with its replicas, and its own address. Null stands for this machine. #}
{% macro server_query() %}
    {{ return(adapter.dispatch('server_query', 'mes_curator')()) }}
{% endmacro %}
