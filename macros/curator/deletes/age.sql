{#
    How old a row is. The purge goes by when the event happened, which is the type's meta.event_column.
    Where that is null, or the type has none, the row's last edit serves. A row of a table that has neither is of
    unknown age. It counts as young where deletes are curated, and as old where they are not.
#}

{# The fixed ages, in days. A purge takes no row that is `recent`, and only `old` rows can look like one. #}
{% macro age_limits() %}
    {{ return({'recent': 7, 'old': 30}) }}
{% endmacro %}


{# The event column among `columns`, or none. Sites differ, so a table may lack it. #}
{% macro event_column(type, columns) %}
    {% set column = columns.get(type.event_column | lower) if type.event_column else none %}
    {{ return(column if holds_times(column) else none) }}
{% endmacro %}


{# When the event of a curated row happened, or null. The year 1900 stands in for "none" on SQL Server. #}
{% macro event_time(type, prefix) %}
    {% set column = event_column(type, type.columns) %}
    {% if not column %}
        {{ return('cast(null as ' ~ column_type('timestamp') ~ ')') }}
    {% endif %}
    {{ return('case when ' ~ prefix ~ column.sql ~ ' > ' ~ before_all_events() ~ ' then ' ~ plain_time(prefix ~ column.sql, column) ~ ' end') }}
{% endmacro %}


{% macro before_all_events() %}
    {{ return(timestamp_literal(modules.datetime.datetime(1900, 1, 2))) }}
{% endmacro %}


{% macro curated_stamp(type, prefix='curated.') %}
    {% set column = type.columns.get(type.change_column | lower) %}
    {{ return(prefix ~ column.sql if column else 'cast(null as ' ~ column_type('timestamp') ~ ')') }}
{% endmacro %}


{# What is added to a time in UTC, in minutes, to compare it with (an event time, a stamp). #}
{% macro age_offsets(type, now) %}
    {% set column = event_column(type, type.columns) %}
    {% set is_local = column and not (column.name | lower).endswith('_utc') and not has_time_zone(column.type) %}
    {{ return((least_offset_minutes([now], type.settings) if is_local else 0, stamp_offset_minutes(type, [now]))) }}
{% endmacro %}


{# Whether a row with these times was more than `days` old at `at`. All three are SQL. #}
{% macro is_older_than(type, now, days, event, last_edit, at) -%}
    {%- set offsets, minutes = age_offsets(type, now), (days * 1440) | int -%}
    ({{ event }} < {{ add_minutes(at, offsets[0] - minutes) }} or ({{ event }} is null and {{ last_edit }} < {{ add_minutes(at, offsets[1] - minutes) }}))
{%- endmacro %}


{# Whether the row `curated` is from the last `days`, in a form that an index serves. A row with no stamp may be. #}
{% macro is_within(type, now, days) %}
    {% set column, stamp, offsets = event_column(type, type.columns), curated_stamp(type), age_offsets(type, now) %}
    {% set since = now - modules.datetime.timedelta(days=days) %}
    {% set is_edited = stamp ~ ' >= ' ~ timestamp_literal(since + modules.datetime.timedelta(minutes=offsets[1])) %}
    {# Where MES stamps every row, one with none here is from before the column was. #}
    {% if not type.change_column %}
        {% set is_edited = '1 = 1' if type.deletes else '1 = 0' %}
    {% elif type.deletes and stamp_column(type, type.source_columns).is_nullable and stamp_column(type, type.columns) %}
        {% set is_edited = '(' ~ is_edited ~ ' or ' ~ stamp ~ ' is null)' %}
    {% endif %}
    {% if not column %}
        {{ return(is_edited) }}
    {% endif %}
    {% set event = 'curated.' ~ column.sql %}
    {{ return(
        '(' ~ event ~ ' >= ' ~ timestamp_literal(since + modules.datetime.timedelta(minutes=offsets[0]))
        ~ ' or ((' ~ event ~ ' is null or ' ~ event ~ ' <= ' ~ before_all_events() ~ ') and ' ~ is_edited ~ '))'
    ) }}
{% endmacro %}


{#
    Whether the row `curated` is too young for the purge to have taken it. Without purge_age_days, it has to be
    recent, or no older than MES's oldest row. A purge can spare an old row, and nobody is asked about a row that
    leaves a type whose deletes are not curated. So there, an old row is never young: see successors.sql.
#}
{% macro is_young(type, now) %}
    {% if not type.purge_by_age %}
        {{ return('1 = 1') }}
    {% elif type.purge_age_days %}
        {{ return(is_within(type, now, type.purge_age_days)) }}
    {% endif %}
    {% set stamp = stamp_column(type, type.source_columns) %}
    {% set event = event_time(dict(type, columns=type.source_columns if event_column(type, type.columns) else {}), '') %}
    {% set time = 'coalesce(' ~ event ~ ', ' ~ plain_time(stamp.sql, stamp) ~ ')' if stamp else event %}
    {% set is_after_oldest = happened_at(type) ~ ' >= (select min(' ~ time ~ ') from ' ~ type.source ~ ')' %}
    {{ return(
        '(' ~ is_within(type, now, age_limits().recent) ~ ' or ('
        ~ ('' if type.deletes else is_within(type, now, age_limits().old) ~ ' and ') ~ is_after_oldest ~ '))'
    ) }}
{% endmacro %}


{# The time by which the row `curated` is put in order of age. #}
{% macro happened_at(type, prefix='curated.') %}
    {% set stamp = type.columns.get(type.change_column | lower) %}
    {{ return('coalesce(' ~ event_time(type, prefix) ~ ', ' ~ (plain_time(curated_stamp(type, prefix), stamp) if stamp else curated_stamp(type, prefix)) ~ ')') }}
{% endmacro %}
