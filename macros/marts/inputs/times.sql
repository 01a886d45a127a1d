{# How the marts read a time that would stop a query, or spoil a sum. Each takes the columns of the curated table. #}

{% macro open_end(time) -%}
    case when {{ time }} < {{ end_of_time() }} then {{ time }} end
{%- endmacro %}


{% macro end_of_run(columns) -%}
    {{ open_end(columns.job_end_utc.sql) }}
{%- endmacro %}


{# Shift 0 is no shift. It ends as it starts, so its time is outside every shift, and it still ends the shift before it. #}
{% macro end_of_shift(columns) -%}
    {%- if 'shift_id' in columns -%}
        case when {{ columns.shift_id.sql }} = 0 then {{ columns.shift_start_utc.sql }} else {{ open_end(columns.shift_end_utc.sql) }} end
    {%- else -%}
        {{ open_end(columns.shift_end_utc.sql) }}
    {%- endif -%}
{%- endmacro %}


{% macro local_start_of_shift(columns) -%}
    {{ local_time(columns.shift_start_local.sql, columns.shift_start_utc.sql) }}
{%- endmacro %}


{% macro local_end_of_shift(columns) -%}
    {{ local_time(columns.shift_end_local.sql, columns.shift_end_utc.sql) }}
{%- endmacro %}


{% macro local_time_of_event(columns) -%}
    {{ local_time(columns.event_time_local.sql, columns.event_time_utc.sql) }}
{%- endmacro %}


{# Null when it is more than a day from the same time in UTC, as no time zone is. #}
{% macro local_time(local, utc) -%}
    case when {{ is_usable_time(local) }} and {{ is_usable_time(utc) }} then
        case when abs({{ seconds_between(utc, local) }}) <= 86400 then {{ local }} end
    end
{%- endmacro %}
