{# How a time in UTC becomes a value of a type's change column: its zone, and its precision. #}

{# The zone that a change column's stamps are in, or none for UTC. #}
{% macro change_column_zone(node, column_name, settings) %}
    {% set named = node.config.meta.get('time_zone', node.config.meta.get('mes_time_zone')) %}
    {% if named is not none and named | string | trim %}
        {% set zone = mes_time_zone({'mes_time_zone': named | string | trim}, 'The meta.time_zone of ' ~ node.name).zone %}
        {{ return(none if zone == 'UTC' else zone) }}
    {% endif %}
    {{ return(none if (column_name | lower).endswith('_utc') else settings.mes_time_zone) }}
{% endmacro %}


{% macro mes_time_zone(settings, label='The var mes_time_zone') %}
    {% set wanted = settings.mes_time_zone | lower | replace(' ', '_') %}
    {% for name in modules.pytz.all_timezones if name | lower == wanted %}
        {{ return(modules.pytz.timezone(name)) }}
    {% endfor %}
    {% do refuse(label ~ " is '" ~ settings.mes_time_zone ~ "', and has to be an IANA name such as Europe/Berlin or America/Chicago.") %}
{% endmacro %}


{% macro is_time_type(data_type) %}
    {{ return(modules.re.fullmatch(
        '(date|smalldatetime|datetime|datetime2|datetimeoffset|timestamp(_s|_ms|_ns)?)(\\(\\d\\))?( with(out)? time zone)?', data_type
    ) is not none) }}
{% endmacro %}


{% macro has_time_zone(data_type) %}
    {{ return(modules.re.search('with time zone|datetimeoffset', data_type) is not none) }}
{% endmacro %}


{% macro stamp_type(type) %}
    {{ return(type.source_columns.get(type.change_column | lower, {}).get('type', 'timestamp')) }}
{% endmacro %}


{# The first and the last time that the type's stamps can be compared with. #}
{% macro stamp_range(type) %}
    {% set day = modules.datetime.datetime %}
    {{ return((day(1678, 1, 1), day(2262, 1, 1)) if stamp_type(type) == 'timestamp_ns' else (day.min, day(9999, 1, 1))) }}
{% endmacro %}


{# The least offset of the type's stamps from UTC over the given UTC times. A stamp that carries its zone has none. #}
{% macro stamp_offset_minutes(type, times) %}
    {{ return(0 if has_time_zone(stamp_type(type)) else least_offset_minutes(times, type.settings)) }}
{% endmacro %}


{# How many seconds a stamp can be before the edit that it records, because its column cuts or rounds it. #}
{% macro stamp_step_seconds(type) %}
    {% set data_type = stamp_type(type) %}
    {% if data_type in ('date', 'smalldatetime') %}
        {{ return(86400 if data_type == 'date' else 60) }}
    {% endif %}
    {{ return(1 if data_type in ('datetime', 'timestamp_s', 'timestamp_ms') or modules.re.search('\\([0-5]\\)', data_type) else 0) }}
{% endmacro %}


{# The zone's least offset from UTC, in minutes, over the given UTC times. #}
{% macro least_offset_minutes(times, settings) %}
    {% if not settings.mes_time_zone %}
        {{ return(0) }}
    {% endif %}
    {% set zone = mes_time_zone(settings) %}
    {% set offsets = [] %}
    {% for time in times %}
        {% do offsets.append(zone.fromutc(time).utcoffset().total_seconds() // 60) %}
    {% endfor %}
    {{ return(offsets | min | int) }}
{% endmacro %}


{# The earliest stamp that MES can give an edit made at or after `utc`: its clock may be about to go back. #}
{% macro earliest_stamp(type, utc) %}
    {% set span = modules.datetime.timedelta %}
    {% set local = utc + span(minutes=stamp_offset_minutes(type, [utc, utc + span(hours=3)])) %}
    {% set step = stamp_step_seconds(type) %}
    {{ return(local - (local - modules.datetime.datetime.min) % span(seconds=step) if step else local) }}
{% endmacro %}
