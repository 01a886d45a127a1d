{#
    Formats 1 and 2 stored verdicts, and not the facts behind them. A type's first build in format 3 finds the facts
    again, and judges by today's rule each row that they had stopped counting. No value of MES is changed.
#}
{% macro take_up_earlier_departures(build, stamp) %}
    {% set type = build.type %}
    {% set sql %}
        {{ record_flagged_rows(type) if 'is_deleted' in type.columns }}
        {{ record_displaced_rows(type) if can_reuse_keys(type) }}
        {{ fill_facts(type) }}
        {{ take_up_records(type, is_standing('noted') ~ ' and not ' ~ is_final('noted'), is_new=true) }}
        {#- No brake: these left over months. #}
        {{ choose_rows_to_shape(build, stamp) ~ find_purges(type) if type.purge_by_age }}
        update {{ scratch('left') }} set curator_is_new = case when departure is null then 1 else 0 end, curator_may_be_purge = 0;
        {{ take_up_logged_purges(build, stamp) if type.deletes == 'log' and not build.status.versions_from }}
    {% endset %}
    {% do adapter.execute(sql) %}
    {% if may_have_successors(type) and (type.is_bag or not type.deletes) %}
        {% do adapter.execute(take_up_edited_keys(type, stamp)) %}
        {% do drop_scratch_tables(['followed']) %}
    {% endif %}
{% endmacro %}


{# Format 1 had only the flags. #}
{% macro record_flagged_rows(type) %}
    insert into {{ type.departures }} ({{ key_list(type) }}, departed_at_utc, departure, delete_context, recorded_at_utc)
    select {{ key_list(type, 'curated.') }}, coalesce(deleted_at_utc, curated_at_utc), 'deleted', delete_context, curated_at_utc
    from {{ type.table }} as curated
    where {{ is_marked_deleted(type) }} and {{ has_no_record(type) }} and not {{ is_in_left(type, 'curated') }};
{% endmacro %}


{# Format 1 passed over the log's purges. One that the vars no longer name is held. #}
{% macro take_up_logged_purges(build, stamp) %}
    {%- set type = build.type %}
    {{ add_to_left(
        type, stamp, key_list(type, 'logged.') ~ ", logged.departed_at_utc, logged.delete_context, 'log', logged.happened_at_utc, 'purge', null, null",
        'inner join (' ~ logged_keys(type, timestamp_literal(modules.datetime.datetime.min)) ~ ') as logged on ' ~ same_key(type, 'logged', 'curated')
            ~ ' where logged.curator_is_in_mes = 0 and not ' ~ is_in_left(type, 'curated')
    ) }}
{% endmacro %}


{# Format 2 marked the version of a row whose key was used again. It was another row if the key's row now has other values. #}
{% macro record_displaced_rows(type) %}
    {%- set records, event, values = quote_name(type.departures.identifier), event_column(type, type.columns), [] %}
    {%- for column in own_values(type, type.columns.values()) if column.name | lower in version_columns(type.columns) %}{% do values.append(column) %}{% endfor %}
    {%- set displaced %}
        from {{ type.versions }} as earlier
        inner join {{ type.table }} as curated on {{ same_key(type, 'curated', 'earlier') }}
        where (
            (earlier.curator_departure in ('purged', 'held', 'missing') and {{ rows_differ('earlier', 'curated', values) }})
            {%- if event and 'is_deleted' in type.columns %}
            or (earlier.is_deleted = {{ boolean_literal(true) }} and earlier.{{ event.sql }} <> curated.{{ event.sql }})
            {%- endif %}
        )
    {%- endset %}
    update {{ type.departures }} set displaced_at_utc = ended_at_utc
    where evidence is null and exists (select 1 {{ displaced }} and {{ same_key(type, 'earlier', records) }} and earlier.replaced_at_utc = {{ records }}.ended_at_utc);

    insert into {{ type.departures }} ({{ key_list(type) }}, departed_at_utc, departure, delete_context, recorded_at_utc, ended_at_utc, displaced_at_utc)
    select {{ key_list(type, 'earlier.') }}, replaced_at_utc, curator_departure, {{ text_literal(missing_context()) }}, replaced_at_utc, replaced_at_utc, replaced_at_utc
    {{ displaced }}
        and not exists (select 1 from {{ type.departures }} as noted where {{ same_key(type, 'noted', 'earlier') }} and noted.displaced_at_utc = earlier.replaced_at_utc)
        and not exists (select 1 from {{ scratch('left') }} as gone where {{ same_key(type, 'gone', 'earlier') }} and gone.displaced_at_utc = earlier.replaced_at_utc);
{% endmacro %}


{% macro fill_facts(type) %}
    {%- set records = quote_name(type.departures.identifier) %}
    {%- set of_key = same_key(type, 'other', records) %}
    {#- A repair used to turn a purge into a delete when a var had changed. #}
    update {{ type.departures }} set departure = 'purged', decided_by = 'context'
    where evidence is null and departure = 'deleted' and decided_by is null and {{ is_standing(records) }} and exists (
        select 1 from {{ type.departures }} as other where {{ of_key }} and other.departure = 'purged' and other.departed_at_utc = {{ records }}.departed_at_utc
    );
    update {{ type.departures }}
    set
        evidence = case
            when coalesce(delete_context, '') <> {{ text_literal(missing_context()) }} then 'log'
            when departure in ('deleted', 'held') then '{{ 'compare' if type.deletes else 'sweep' }}'
            else 'sweep'
        end,
        departure = case when departure = 'missing' and decided_by = 'operator' then 'deleted' else departure end,
        shape = case when departure = 'held' then '{{ 'purge' if type.deletes else 'accident' }}' end,
        happened_at_utc = case
            when displaced_at_utc is null then (select {{ happened_at(type, 'other') }} from {{ type.table }} as other where {{ of_key }})
            else (select max({{ happened_at(type, 'other') }}) from {{ type.versions }} as other where {{ of_key }} and other.replaced_at_utc = {{ records }}.displaced_at_utc)
        end
    where evidence is null;
{% endmacro %}


{# Format 2 took an edited key for missing or purged. Its successor first came after the row's last change, and before it was missed. #}
{% macro take_up_edited_keys(type, stamp) %}
    {%- set first_came = 'coalesce((select min(earlier.curated_at_utc) from ' ~ type.versions ~ ' as earlier where ' ~ same_key(type, 'earlier', 'curated') ~ '), curated.curated_at_utc)' %}
    {%- set has_left %}
        {%- if type.is_bag %}
        curated.curated_at_utc = newer.curator_came_at and {{ is_marked_deleted(type) }} and newer.curator_row_key <> curated.curator_row_key
        {%- else %}
        curated.curated_at_utc < newer.curator_came_at and not {{ is_in_mes(type) }} and not exists (
            select 1 from {{ type.departures }} as known
            where {{ same_key(type, 'known', 'curated') }} and known.ended_at_utc is null
                and known.recorded_at_utc not between newer.curator_came_at and {{ add_minutes('newer.curator_came_at', 1440) }}
        )
        {%- endif %}
    {%- endset %}
    {%- set followed = followed_rows(type, 'select curated.*, ' ~ first_came ~ ' as curator_came_at from ' ~ type.table ~ ' as curated', has_left) %}
    {{ note_successors(type, stamp, 'select * from (' ~ followed ~ ') as followed where successor_key is not null') }}
{% endmacro %}
