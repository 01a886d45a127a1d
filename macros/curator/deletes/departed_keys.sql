{#
    Finds the curated rows that may have left MES. judge.sql then says what each one means. Each search gives the
    key's columns, and those of departure_facts().
#}
{% macro departed_keys(build) %}
    {% set type, window = build.type, build.window %}
    {% set is_verify, searches = window.kind == 'verify', [] %}
    {% if not type.columns or not type.source_columns %}
        {{ return(no_keys(type)) }}
    {% elif type.deletes == 'log' %}
        {% do searches.append(logged_keys(type, timestamp_literal(window.judged_since), window.now, is_verify, entries_after(build))) %}
    {% endif %}
    {% if window.part == 'batch' %}
        {# A batch passes no verdict. It only needs the entry of a row whose key was purged and used again. #}
        {{ return('select * from (' ~ searches[0] ~ ') as logged where ' ~ may_be_in_batch(build.load, 'logged.')
            if searches and build.load.kind != 'first_load' else no_keys(type)) }}
    {% endif %}
    {% if window.judges_all or must_judge_held(build) %}
        {% do searches.append(recorded_keys(type, "noted.departure = 'held'" if not is_verify else '1 = 1')) %}
    {% endif %}
    {% if is_verify or is_comparing(type) %}
        {% do searches.append(suspect_keys(type, window.now, is_verify)) %}
    {% endif %}
    {{ return(first_found(type, searches) if searches else no_keys(type)) }}
{% endmacro %}


{#
    `recorded` is the departure in the row's open record, or null. `is_settled` is 1 for a purge that is not
    judged again. One by age never is without its log entry: a later purge_age_days says nothing of an earlier purge.
#}
{% macro departure_facts(type, deleted_at, context, recorded='noted.departure', is_settled='0') -%}
    {{ key_list(type, 'curated.') }},
    {{ curated_stamp(type) }} as last_edit_at,
    {{ event_time(type, 'curated.') }} as curator_event_at,
    {{ deleted_at }} as deleted_at_utc,
    {{ context }} as delete_context,
    {{ recorded }} as curator_recorded,
    {{ is_settled }} as curator_is_settled
{%- endmacro %}


{% macro is_comparing(type) %}
    {{ return(type.deletes == 'compare' and type.name not in runner_request().skip_compare) }}
{% endmacro %}


{% macro missing_context() %}
    {{ return('curator: missing from MES') }}
{% endmacro %}


{% macro key_columns(type) %}
    {% set columns = [] %}
    {% for name in type.key %}
        {% do columns.append(
            type.columns.get(name | lower) or type.source_columns.get(name | lower) or {'name': name, 'sql': quote_name(name)}
        ) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# Whether the row `mes` has the key whose columns are named by `prefix`, or else are `values`. #}
{% macro mes_has_key(type, prefix, values=none) -%}
    {%- for column in key_columns(type) -%}
        {{ ' and ' if not loop.first }}{{ converted_value(type.source_columns.get(column.name | lower, column), 'mes.') }} = {{ prefix }}{{ (values[loop.index0] if values else column).sql }}
    {%- endfor -%}
{%- endmacro %}


{# The log's entries for this type's table, however the log spells it, with keys of the key's type. #}
{% macro log_entries(type, since, after=none) %}
    {%- set name = type.source.identifier | lower | replace('_', '') | replace(' ', '') -%}
    {%- set spelling = "replace(replace(replace(replace(replace(lower(table_name), '_', ''), ' ', ''), '[', ''), ']', ''), '\"', '')" -%}
    select {{ parsed_key('key_value', key_columns(type)[0]) }} as key_value, deleted_time_utc, context, row_id
    from {{ type.log }}
    where deleted_time_utc >= {{ since }}{{ ' and row_id > ' ~ after if after is not none }}
        and right(concat('.', {{ spelling }}), {{ name | length + 1 }}) = {{ text_literal('.' ~ name) }}
{%- endmacro %}


{#
    A key's newest entry decides. But an entry can be for another row that MES gave the same key. So an open record
    stands, and so does the purge of a row that was old enough for one. An entry whose row has come back since is spent.
    Only `verify` judges a recorded purge again, so that one run with the wrong vars cannot undo it.
#}
{% macro logged_keys(type, since, now, is_verify=false, after=none) %}
    {%- set key = key_columns(type)[0].sql -%}
    {%- set entry_time = 'cast(entry.deleted_time_utc as ' ~ column_type('timestamp') ~ ')' -%}
    {#- A sweep can find a row missing before its entry has been read. #}
    {%- set stands = "noted.departure <> 'missing' or " ~ entry_time ~ ' > noted.departed_at_utc' -%}
    select * from (
        select
            {{ departure_facts(
                type,
                'case when ' ~ stands ~ ' then noted.departed_at_utc else ' ~ entry_time ~ ' end',
                'case when ' ~ stands ~ ' then noted.delete_context else ' ~ own_text('entry.context') ~ ' end',
                is_settled='case when ' ~ ("noted.decided_by = 'age' and noted.departed_at_utc <> " ~ entry_time if is_verify else "noted.departure = 'purged'") ~ ' then 1 else 0 end'
            ) }},
            row_number() over (
                partition by curated.{{ key }}
                order by
                    case when {{ entry_time }} >= curated.curated_at_utc and {{ is_purge_context(type, 'entry.context') }}
                        and {{ is_older_than(type, now, age_limits().recent, event_time(type, 'curated.'), curated_stamp(type), entry_time) }}
                        then 0 else 1 end,
                    entry.deleted_time_utc desc, entry.row_id desc
            ) as curator_newness
        from ({{ log_entries(type, since, after) }}) as entry
        inner join {{ type.table }} as curated on curated.{{ key }} = entry.key_value
        {{ join_record(type, 'curated') }}
        where noted.departure is not null or not exists (
            select 1 from {{ departure_records(type) }} as ended where ended.{{ key }} = curated.{{ key }} and ended.departed_at_utc = {{ entry_time }}
        )
    ) as entries
    where curator_newness = 1
{%- endmacro %}


{# The open records for which `condition` holds. They outlast the log. #}
{% macro recorded_keys(type, condition) %}
    select {{ departure_facts(type, 'noted.departed_at_utc', 'noted.delete_context', is_settled="case when noted.decided_by = 'age' then 1 else 0 end") }}
    from {{ departure_records(type) }} as noted
    inner join {{ type.table }} as curated on {{ same_key(type, 'curated', 'noted') }}
    where noted.ended_at_utc is null and {{ condition }}
{%- endmacro %}


{#
    Each key that one of `searches` finds, as the first of them gives it. They are sorted together. With `not exists`,
    a planner that expects one suspect reads the whole log for each: hours, after a restore of MES has lost some thousand rows.
#}
{% macro first_found(type, searches) %}
    {%- if searches | length == 1 %}{{ return(searches[0]) }}{% endif %}
    {%- set columns = key_list(type) ~ ', last_edit_at, curator_event_at, deleted_at_utc, delete_context, curator_recorded, curator_is_settled' -%}
    select {{ columns }}
    from (
        select mixed.*, row_number() over (partition by {{ key_list(type) }} order by curator_search) as curator_place
        from (
            {%- for search in searches %}
            {{ 'union all' if not loop.first }}
            select {{ columns }}, {{ loop.index }} as curator_search from ({{ search }}) as found
            {%- endfor %}
        ) as mixed
    ) as sorted
    where curator_place = 1
{%- endmacro %}


{#
    Live rows that MES no longer has, that have no record and that are too young for the purge. And deleted rows,
    which are judged again: all of them, or only the young ones that MES has again.
#}
{% macro suspect_keys(type, now, with_all_deleted) %}
    {%- set was_deleted = is_marked_deleted(type) -%}
    {%- set in_mes -%}
        exists (
            select 1 from {{ type.source }} as mes
            where {{ mes_has_key(type, 'curated.') }}
        )
    {%- endset -%}
    {%- set branches = [('not (' ~ was_deleted ~ ') and ' ~ has_no_record(type) ~ ' and ' ~ is_young(type, now) ~ ' and not ' ~ in_mes,
        timestamp_literal(now), text_literal(missing_context()))] -%}
    {%- if 'is_deleted' in type.columns -%}
        {%- do branches.append((was_deleted if with_all_deleted else was_deleted ~ ' and ' ~ is_young(type, now) ~ ' and ' ~ in_mes,
            'curated.deleted_at_utc', 'curated.delete_context')) -%}
    {%- endif -%}
    {%- for condition, deleted_at, context in branches %}
    {{ 'union all' if not loop.first }}
    select {{ departure_facts(type, deleted_at, own_text(context)) }}
    from {{ type.table }} as curated
    {{ join_record(type, 'curated') }}
    where {{ condition }}
    {%- endfor %}
{%- endmacro %}


{% macro no_keys(type) %}
    select
        {% for value in storable_values(key_columns(type), '') %}{{ value }} as {{ key_columns(type)[loop.index0].sql }}, {% endfor %}
        {%- for name in ('last_edit_at', 'curator_event_at', 'deleted_at_utc') %}
        cast(null as {{ column_type('timestamp') }}) as {{ name }},
        {%- endfor %}
        {{ own_text('null') }} as delete_context,
        0 as curator_is_settled
    from {{ type.source }}
    where 1 = 0
{% endmacro %}


{# Whether the row `curated` has its flag set. A table gains the flag only when its type opts in to deletes. #}
{% macro is_marked_deleted(type) %}
    {{ return('curated.is_deleted = ' ~ boolean_literal(true) if 'is_deleted' in type.columns else '1 = 0') }}
{% endmacro %}
