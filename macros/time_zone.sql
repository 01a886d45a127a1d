{# For a MES that stamps its rows in local time, named by the var mes_time_zone. #}

{% macro mes_time_zone(chosen) %}
    {% set wanted = chosen.mes_time_zone | lower | replace(' ', '_') %}
    {% for name in modules.pytz.all_timezones if name | lower == wanted %}
        {{ return(modules.pytz.timezone(name)) }}
    {% endfor %}
    {% do refuse("The var mes_time_zone is '" ~ chosen.mes_time_zone ~ "', and has to be an IANA name such as Europe/Berlin or America/Chicago.") %}
{% endmacro %}


{# The zone's least offset from UTC, in minutes, over the given UTC times. #}
{% macro least_offset_minutes(times, chosen) %}
    {% if not chosen.mes_time_zone %}
        {{ return(0) }}
    {% endif %}
    {% set zone = mes_time_zone(chosen) %}
    {% set offsets = [] %}
    {% for time in times %}
        {% do offsets.append(zone.fromutc(time).utcoffset().total_seconds() // 60) %}
    {% endfor %}
    {{ return(offsets | min | int) }}
{% endmacro %}


{# The earliest stamp that MES can give an edit made at or after `utc`: its clock may be about to go back. #}
{% macro earliest_mes_time(utc, chosen) %}
    {% if not chosen.mes_time_zone %}
        {{ return(utc) }}
    {% endif %}
    {% set offset = least_offset_minutes([utc, utc + modules.datetime.timedelta(hours=3)], chosen) %}
    {{ return(utc + modules.datetime.timedelta(minutes=offset)) }}
{% endmacro %}
