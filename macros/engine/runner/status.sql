{#
    The columns that each state table has in the database. `curator status` reads around the tables
    and columns that a later release added, so it needs no right but to read. Only a copy that lacks
    a table of the first release is set up here. Without `may_create`, the answer for that copy is none.
#}
{% macro status_state(may_create=true) %}
    {% set tables = {} %}
    {% for node in state_nodes() %}
        {% do tables.update({node.name: state_table(node.name)}) %}
    {% endfor %}
    {% set found = read_columns(tables, before=session_settings(curator_settings())) %}
    {% set first_tables = (
        'staging_curator_format', 'staging_curator_status', 'staging_mart_status', 'staging_redo_failure',
        'staging_run_log', 'staging_type_config', 'staging_type_result', 'staging_write_status',
    ) %}
    {% set missing = [] %}
    {% for name in first_tables if not found.get(name) %}{% do missing.append(name) %}{% endfor %}
    {% if missing and not may_create %}
        {{ return(answer_runner(none)) }}
    {% elif missing %}
        {% do create_state() %}
        {% set found = read_columns(tables) %}
    {% endif %}

    {% set columns = {} %}
    {% for name in found if found[name] %}{% do columns.update({name: found[name] | list}) %}{% endfor %}
    {% do answer_runner(columns) %}
{% endmacro %}


{#
    `queries` has, for each type that has a curated table, a query that gives 1 if the type has a stamp from the
    last quiet_hours, and 0 if not. The query is none for a type whose change column cannot be found, or
    that `stamped` does not name. `retired` lists by type the columns that its model has stopped giving.
    A type that is `versioned` is left out if its versions are gone.

    `restored` has those of the types `written` whose table lacks the newest rows that a build wrote to it.
#}
{% macro status_types(stamped, retired, versioned, written) %}
    {% set settings = curator_settings() %}
    {% set types, tables = [], {} %}
    {% for node in type_nodes() %}
        {% do types.append(describe_type(node, settings)) %}
        {% do tables.update({node.name: types[-1].table, node.name ~ ' versions': types[-1].versions}) %}
    {% endfor %}
    {% set curated = read_columns(tables, before=session_settings(settings)) if types else {} %}
    {% set now = database_now() %}

    {% set queries, last_writes, restored = {}, [], [] %}
    {% for type in types if curated[type.name] and (type.name not in versioned or curated[type.name ~ ' versions']) %}
        {% set name = type.change_column | lower %}
        {% if type.name not in stamped %}
            {% set query = none %}
        {% elif not name %}
            {% set query = 'select 0 as is_recent' %}
        {% elif holds_times(curated[type.name].get(name)) and name not in retired.get(type.name, []) %}
            {% set query = recent_stamp_query(type, curated[type.name][name], now, is_curated=true) %}
        {% else %}
            {# Only a model that leaves the column out needs MES, whose very catalog SQL Server may deny a monitor. #}
            {% set in_mes = read_columns({'source': type.source}).source.get(name) %}
            {% set query = recent_stamp_query(type, in_mes, now, is_curated=false) if holds_times(in_mes) else none %}
        {% endif %}
        {% do queries.update({type.name: query}) %}
        {% if type.name in written %}
            {% do last_writes.append(
                'select staging_type_id, last_written_at_utc, ' ~ newest_write(type.table) ~ ' as newest_utc from '
                ~ state_table('staging_write_status') ~ ' where staging_type_id = ' ~ text_literal(type.name)
            ) %}
        {% endif %}
    {% endfor %}
    {% set rows = query_rows(last_writes | join('\nunion all\n')) if last_writes else [] %}
    {% for name, last, newest in rows if lacks_last_write(last, newest) %}
        {% do restored.append(name) %}
    {% endfor %}
    {% do answer_runner({'queries': queries, 'restored': restored | sort}) %}
{% endmacro %}


{% macro holds_times(column) %}
    {{ return(true if column and is_time_type(column.type) else false) }}
{% endmacro %}


{#
    A stamp that was ahead of the clock when its row was curated never counts: the clock would reach
    it one day, though the replica were frozen. curated_at_utc also has the index that the stamp lacks.
#}
{% macro recent_stamp_query(type, stamp, now, is_curated) %}
    {%- set minute = modules.datetime.timedelta(minutes=1) %}
    {%- set since = now - type.settings.quiet_hours * 60 * minute %}
    {#- As in doctor, MES's clock may be this many minutes ahead. #}
    {%- set tolerance = 20 %}
    {%- set stamped = with_columns(type, {type.change_column | lower: stamp}, {}) %}
    {%- set offsets = [stamp_offset_minutes(stamped, [since]), stamp_offset_minutes(stamped, [now])] %}
    {%- set earliest = earliest_stamp(stamped, since) %}
    select case when exists (
        select 1 from {{ type.table if is_curated else type.source }}
        where {{ stamp.sql }} between {{ timestamp_literal(earliest) }} and {{ timestamp_literal(now + (offsets[1] + tolerance) * minute) }}
            {%- if is_curated %}
            and curated_at_utc >= {{ timestamp_literal(since - tolerance * minute) }}
            and {{ stamp.sql }} <= {{ add_minutes('curated_at_utc', offsets | max + tolerance) }}
            {%- endif %}
    ) then 1 else 0 end as is_recent
{% endmacro %}
