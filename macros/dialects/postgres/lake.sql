{# COPY makes the text. #}
{% macro postgres__lake_value(column, kind) %}
    {{ return(value_as_text(column.sql, column) if column.type == 'money' else column.sql) }}
{% endmacro %}


{% macro postgres__key_as_text(value) %}
    {{ return('cast(' ~ value ~ ' as text) collate "C"') }}
{% endmacro %}


{% macro postgres__view_definition(view) %}
    {{ return('select pg_get_viewdef(to_regclass(' ~ text_literal(view | string) ~ '))') }}
{% endmacro %}


{% macro postgres__server_query() %}
    select cast(system_identifier as text), concat(inet_server_addr(), ' ', current_setting('port')) from pg_control_system()
{% endmacro %}
