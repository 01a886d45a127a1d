{# The year, quarter, month, day, week (ISO) or isodow (1 for Monday) of a time, whatever the session's language or first weekday. #}
{% macro date_part(part, time) %}
    {% if target.type != 'sqlserver' %}
        {{ return('cast(extract(' ~ part ~ ' from ' ~ time ~ ') as int)') }}
    {% elif part == 'isodow' %}
        {{ return("(datediff(day, '19000101', " ~ time ~ ') % 7 + 1)') }}
    {% endif %}
    {{ return('datepart(' ~ ('iso_week' if part == 'week' else part) ~ ', ' ~ time ~ ')') }}
{% endmacro %}


{# SQL Server refuses to add minutes to a `date`. #}
{% macro add_days(time, days) %}
    {% if curator_settings is undefined %}{{ return(mes_curator.with_curator_macros('add_days', time, days)) }}{% endif %}
    {% if target.type == 'sqlserver' %}{{ return('dateadd(day, ' ~ days ~ ', ' ~ time ~ ')') }}{% endif %}
    {{ return(add_minutes(time, '1440 * (' ~ days ~ ')')) }}
{% endmacro %}


{#
    Ends a subquery of `shifts` as `alias`, and leaves the entity's last shift that began by `time`. Given ent_id = ..., PostgreSQL
    may walk the index of starts instead, and so read every shift for each row of an entity that has none.
#}
{% macro last_shift_begun(shifts, alias, ent_id, time) -%}
    {%- if target.type == 'postgres' -%}
    where {{ alias }}.ent_id between {{ ent_id }} and {{ ent_id }} and {{ alias }}.shift_start_utc <= {{ time }}
    order by {{ alias }}.ent_id desc, {{ alias }}.shift_start_utc desc limit 1
    {%- else -%}
    where {{ alias }}.ent_id = {{ ent_id }} and {{ alias }}.shift_start_utc = (
        select max(begun.shift_start_utc) from {{ shifts }} as begun where begun.ent_id = {{ ent_id }} and begun.shift_start_utc <= {{ time }}
    )
    {%- endif %}
{%- endmacro %}
