{% macro sqlserver__lake_value(column, kind) %}
    {{ return(value_as_text(column.sql, column) if kind == 'string' and 'char' not in column.type else column.sql) }}
{% endmacro %}


{# The style is that of times. Integers, decimals and text ignore it. #}
{% macro sqlserver__key_as_text(value) %}
    {{ return('convert(nvarchar(4000), ' ~ value ~ ', 126)') }}
{% endmacro %}


{% macro sqlserver__view_definition(view) %}
    {{ return('select object_definition(object_id(' ~ text_literal(view | string) ~ '))') }}
{% endmacro %}
