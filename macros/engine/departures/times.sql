{# How old a row is. The purge goes by when the event happened, which is the type's meta.event_column. #}

{# The event column among `columns`, or none. Sites differ, so a table may lack it. #}
{% macro event_column(type, columns) %}
    {% set column = columns.get(type.event_column | lower) if type.event_column else none %}
    {{ return(column if holds_times(column) else none) }}
{% endmacro %}


{# When the event of the row `alias` happened, else its last edit, else null. In UTC. #}
{% macro happened_at(type, alias='curated', columns=none) %}
    {{ return(first_time(type, alias, [event_column(type, columns or type.columns), stamp_column(type, columns or type.columns)])) }}
{% endmacro %}


{#
    The time by which a purge may have gone. Where no event column is named, the table's first other time stands in
    for it. That is a guess, so it can only get a row held.
#}
{% macro dated_at(type, alias='curated') %}
    {% set times = [] %}
    {% for name, column in type.columns.items() if holds_times(column) and name not in curator_columns() + [type.change_column | lower] %}
        {% do times.append(column) %}
    {% endfor %}
    {{ return(first_time(type, alias, [event_column(type, type.columns) or times | first, stamp_column(type, type.columns)])) }}
{% endmacro %}


{# The first of `columns` that holds a real time. The year 1900 stands in for "none" on SQL Server. #}
{% macro first_time(type, alias, columns, offset=none) -%}
    {%- set offset = least_offset_minutes([modules.datetime.datetime.utcnow()], type.settings) if offset is none else offset -%}
    case
        {%- for column in columns if holds_times(column) %}
        {%- set time = plain_time(alias ~ '.' ~ column.sql, column) %}
        {%- set is_local = offset and not (column.name | lower).endswith('_utc') and not has_time_zone(column.type) %}
        when {{ is_real_time(alias ~ '.' ~ column.sql) }} then {{ add_minutes(time, -offset) if is_local else time }}
        {%- else %}
        when 1 = 0 then {{ typed_null('timestamp', {}) }}
        {%- endfor %}
    end
{%- endmacro %}


{% macro is_older_than(time, days, at) -%}
    {{ time }} < {{ add_minutes(at, -(days * 1440) | int) }}
{%- endmacro %}
