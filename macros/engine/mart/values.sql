{# How live() reads a value that would stop a query, or spoil every sum that it is in. #}

{# The column `name` of `columns`, which the site lists as `kind`. A time keeps its SQL type, so that the marts' columns do. #}
{% macro usable_value(name, kind, columns, rules) %}
    {% set column = columns[name] %}
    {% if name in rules.read_as %}
        {{ return('cast(' ~ rules.read_as[name](columns) ~ ' as ' ~ column.type ~ ')') }}
    {% elif kind == 'double' %}
        {{ return(usable_number(column)) }}
    {% elif kind == 'flag' %}
        {{ return('case when cast(' ~ column.sql ~ ' as int) <> 0 then 1 else 0 end') }}
    {% endif %}
    {{ return(column.sql) }}
{% endmacro %}


{# An end from here on is open. That takes in infinity, and SQL Server's stand-in for it, 9999-12-31. #}
{% macro end_of_time() %}
    {{ return(timestamp_literal(modules.datetime.datetime(9999, 1, 1))) }}
{% endmacro %}


{% macro is_usable_time(time) -%}
    {{ time }} >= {{ timestamp_literal(modules.datetime.datetime(1900, 1, 1)) }} and {{ time }} < {{ end_of_time() }}
{%- endmacro %}


{# Null for NaN and infinity. Within these bounds no product or quotient of the marts leaves the range of a double. #}
{% macro usable_number(column) -%}
    {%- set double = 'cast(' ~ column.sql ~ ' as ' ~ column_type('double') ~ ')' -%}
    {%- set number = column.sql if column.type.startswith('numeric') else double -%}
    case when abs({{ number }}) < 1e-30 then 0 when abs({{ number }}) < 1e30 then {{ double }} end
{%- endmacro %}
