{# Which rows are *old*, that is, before the DATE of `curator verify --before`. In doubt, a row is old. #}

{#
    The MES columns that date a row, each with `limit`, which is DATE on that column's clock. That is the event column.
    Where a type has none, the purge may go by any of its times.
#}
{% macro old_row_limits(type, before) %}
    {% set plant, span = curator_settings(), modules.datetime.timedelta %}
    {% set utc, event, limits = date_in_utc(before, plant), event_column(type, type.source_columns), [] %}
    {# The var and the type's meta can name two zones, and the clocks may be about to change. #}
    {% set offsets = [] %}
    {% for settings in (plant, type.settings) %}
        {% for hours in (-3, 3) %}{% do offsets.append(least_offset_minutes([utc + span(hours=hours)], settings)) %}{% endfor %}
    {% endfor %}
    {% for column in ([event] if event else type.source_columns.values()) if holds_times(column) %}
        {% set is_utc = (column.name | lower).endswith('_utc') or has_time_zone(column.type) %}
        {% do limits.append(dict(column, limit=utc if is_utc else utc + span(minutes=offsets | max))) %}
    {% endfor %}
    {{ return(limits) }}
{% endmacro %}


{# A purge may read a date that has no offset as UTC or as the plant's time. This is the later of the two. #}
{% macro date_in_utc(text, settings) %}
    {% set time, span = stored_time(text), modules.datetime.timedelta %}
    {% if time.tzinfo %}
        {{ return(time.replace(tzinfo=none) - time.utcoffset()) }}
    {% endif %}
    {{ return(time - span(minutes=[least_offset_minutes([time, time + span(hours=12)], settings), 0] | min)) }}
{% endmacro %}


{# The `limits`, under the names that the model gives them. There are none if it leaves one out, and every row is then old. #}
{% macro limits_of_model(build, limits) %}
    {% set given = [] %}
    {% for column in limits %}
        {% set found = given_as(build, column) %}
        {% if not found %}{{ return([]) }}{% endif %}
        {% do given.append(dict(column, name=found.name, sql=found.sql)) %}
    {% endfor %}
    {{ return(given) }}
{% endmacro %}


{# Whether the row `alias` has a time that is before its limit, or has no real time at all. #}
{% macro is_old_row(alias, limits) -%}
    {%- if not limits %}{{ return('1 = 1') }}{% endif -%}
    case
        {%- for column in limits %}
        {%- set value = alias ~ '.' ~ column.sql %}
        when {{ is_real_time(value) }} and {{ plain_time(value, column) }} < {{ timestamp_literal(column.limit) }} then 1
        {%- endfor %}
        {%- for column in limits %}
        when {{ is_real_time(alias ~ '.' ~ column.sql) }} then 0
        {%- endfor %}
        else 1
    end = 1
{%- endmacro %}
