{#
    For each type that can be scanned, an expression that gives 0 when a build has nothing to write,
    1 when it has, and 2 when MES has gained or lost a column, so that the expression is out of date.
    It is the same in every cycle, so the database plans it once. It only looks into indexes, and leaves the rest to two others:

        4   to "<type> rows", which compares the lookback's rows with their copies, and may give 3
        3   to "<type> log", which judges the delete log's new entries

    In those the arguments stand for the type's two marks and its last_judged_entry. The runner puts the values in their place.
    A type that may be absent also has "<type> table", which gives 0 while it is.
    A scan never moves curated_through_utc, so a wrong one delays rows until the sweep, and loses none.
#}
{% macro runner_scans(through, polled, judged_entry) %}
    {% set settings, described = curator_settings(), described_types() %}
    {% set types = read_types(described | selectattr('scan') | list, ['source', 'table', 'log', 'departures'], session_settings(settings)) %}

    {% set now = modules.datetime.datetime.utcnow() %}
    {% set seasons = [] %}
    {% for month in range(12) %}{% do seasons.append(now + modules.datetime.timedelta(days=31 * month)) %}{% endfor %}
    {% set built_utc = 'cast(' ~ text_literal(through) ~ ' as ' ~ column_type('timestamp') ~ ')' %}
    {# Each poll has judged the delete log up to its time. So a purge's entries are left behind, though no build moves the window. #}
    {% set logged_utc = lookback_from(settings, 'cast(' ~ text_literal(polled) ~ ' as ' ~ column_type('timestamp') ~ ')') %}
    {% set logged_after = 'case when ' ~ built_utc ~ ' >= ' ~ logged_utc ~ ' then ' ~ judged_entry ~ ' else ' ~ (1 - 2 ** 63) ~ ' end' %}

    {% set scans, is_unseen = {}, unseen_row_tests(types) if types else {} %}
    {% for type in types if 'curated_at_utc' in type.columns and type.departure_columns and not source_problems(type)
        and (not type.deletes or 'is_deleted' in type.columns) %}
        {% set shift = stamp_offset_minutes(type, seasons) - (stamp_step_seconds(type) / 60) | round(0, 'ceil') | int %}
        {% set unseen = is_unseen.get(type.name) %}
        {% do scans.update({
            type.name: first_look(type, scan_start(settings, 'curator_status.curated_through_utc', shift), unseen),
            type.name ~ ' rows': 'case when ' ~ has_new_edit(type, scan_start(settings, built_utc, shift), unseen) ~ ' then 1'
                ~ when_logged(type, logged_utc) ~ ' else 0 end',
        }) %}
        {% if type.deletes == 'log' %}
            {% set entries = '(select count(*) from ' ~ type.log ~ ' where deleted_time_utc >= ' ~ logged_utc ~ ' and row_id > ' ~ logged_after ~ ')' %}
            {% set has_later_number = 'case when ' ~ entries ~ ' > ' ~ many_entries() ~ ' then '
                ~ last_of_many_entries(type, logged_utc) ~ ' end is not null' %}
            {% do scans.update({type.name ~ ' log':
                'case when ' ~ has_later_number ~ ' then 1 when ' ~ has_new_delete(type, logged_utc, logged_after) ~ ' then 1 else 0 end'
            }) %}
        {% endif %}
    {% endfor %}
    {% for type in described if type.may_be_absent %}{% do scans.update({type.name ~ ' table': may_read(type.source)}) %}{% endfor %}
    {% do answer_runner(scans) %}
{% endmacro %}


{# Where the lookback from `mark` starts, on a clock that is `shift` minutes ahead of UTC. #}
{% macro scan_start(settings, mark, shift) %}
    {{ return(add_minutes(lookback_from(settings, mark), shift) if shift else lookback_from(settings, mark)) }}
{% endmacro %}


{#
    The planner does not know `since`. But max() of one column reads only that column's index, however many rows it expects.
    The other columns are only named, so that the scan fails if MES has renamed one, and the type is built.
#}
{% macro first_look(type, since, is_unseen) -%}
    {%- set stamp, and_unseen = type.source_columns[type.change_column | lower], ' and ' ~ is_unseen if is_unseen else '' -%}
    (
        select case
            when {{ column_count(type.source) }} <> {{ type.source_columns | length }} then 2
            when {{ is_as_last_built(type) }} then case
                when (
                    select max({{ stamp.sql }}) from (
                        select {{ type.source_columns.values() | join(', ', attribute='sql') }}
                        from {{ type.source }} where {{ stamp.sql }} >= {{ since }}{{ and_unseen }}
                    ) as mes
                ) is not null then 4
                {%- if stamp.is_nullable %}
                when (select count(*) from {{ type.source }} where {{ stamp.sql }} is null{{ and_unseen }}) > 0 then 4
                {%- endif %}
                {{- when_logged(type, lookback_from(type.settings, 'curator_status.last_mes_polled_at_utc')) }}
                else 0
            end
            else 1
        end
        from {{ state_table('staging_write_status') }} as curator_status
        where staging_type_id = {{ text_literal(type.name) }}
    )
{%- endmacro %}


{% macro when_logged(type, since) %}
    {% if type.deletes != 'log' %}{{ return('') }}{% endif %}
    {{ return(' when (select max(deleted_time_utc) from ' ~ type.log ~ ' where deleted_time_utc >= ' ~ since ~ ') is not null then 3') }}
{% endmacro %}


{# Of the type's status: no other window and no audit is due, and the table, MES's columns and the verdict's settings are as the last build recorded. #}
{% macro is_as_last_built(type) -%}
    {%- set never = timestamp_literal(modules.datetime.datetime.min) -%}
    source_checksum = {{ source_checksum(type) }}
        and {{ is_lookback_next(type) }} and {{ audit_is_due(type, utc_now()) }} = 0
        and versions_from_utc is not null and judged_under = '{{ rule_settings(type) }}'
        and coalesce(last_written_at_utc, {{ never }}) = coalesce({{ newest_write(type.table) }}, {{ never }})
        and {{ any_other_source() }} is null
{%- endmacro %}


{#
    A row in the window that is curated exactly as it is does not count, or the lookback would cause
    five empty builds after each real one. Where the model has changed the columns, every row counts.
    max() and the scalar subquery keep the planner on the two indexes.
#}
{% macro has_new_edit(type, since, is_unseen) %}
    {%- set stamp = type.source_columns[type.change_column | lower] %}
    {%- set columns = type.source_columns.values() | list %}
    {%- set values = storable_values(columns, '') %}
    {%- set existing = [] %}
    {%- for name, column in type.source_columns.items() if name in type.columns and name not in curator_columns() %}
        {%- set curated = type.columns[name] %}
        {%- if curated.type == column.type or (' as ' ~ curated.type ~ ')') in storable_values([column], '')[0] %}
            {%- do existing.append(curated) %}
        {%- endif %}
    {%- endfor %}
    {%- set is_comparable = existing | length == columns | length and type.key | map('lower') | reject('in', type.source_columns) | list == [] %}
    (
        select max({{ 'coalesce(curator_stamp, ' ~ since ~ ')' if stamp.is_nullable else 'curator_stamp' }})
        from (
            select {{ stamp.sql }} as curator_stamp
                {%- for column in columns if is_comparable %}, {{ values[loop.index0] }} as {{ existing[loop.index0].sql }}{% endfor %}
            from {{ type.source }}
            where ({{ stamp.sql }} >= {{ since }}{{ ' or ' ~ stamp.sql ~ ' is null' if stamp.is_nullable }}){{ ' and ' ~ is_unseen if is_unseen }}
        ) as mes
        {%- if is_comparable %}
        where (
            select 1 from {{ type.table }} as curated
            where {% for column in key_columns(type) %}curated.{{ column.sql }} = mes.{{ column.sql }} and {% endfor %}
                {{ 'curated.is_deleted = ' ~ boolean_literal(false) ~ ' and' if type.deletes }}
                not {{ rows_differ('mes', 'curated', existing) }}
        ) is null
        {%- endif %}
    ) is not null
{%- endmacro %}


{# Whether the log tells of a row that has no record yet, or of a key that is back, perhaps with other values under an old stamp. #}
{% macro has_new_delete(type, since, after) %}
    (
        select count(*)
        from ({{ logged_keys(type, since, after) }}) as departed
        inner join {{ type.table }} as curated on {{ same_key(type, 'curated', 'departed') }}
        where curator_is_in_mes = 0 or curator_is_news = 0 or curated.curated_at_utc < departed.departed_at_utc
    ) > 0
{%- endmacro %}
