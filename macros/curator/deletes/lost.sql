{#
    A truncate or a restore takes the rows that have MES's highest numbers, and MES then uses those numbers again.
    Until a sweep has recorded the loss, a new row under such a key looks like an edit.
#}

{#
    Returns `has_lost`, which is whether MES lacks the highest curated key with no word of why, and the `counts`.
    If MES has lost many rows and has kept no older one, it was emptied, and the updates become reuses.
#}
{% macro find_reused_keys(build, counts) %}
    {% set type, key = build.type, build.output.key[0] %}
    {% set may_be_reused = total_of(counts, ['update']) and type.note_missing and type.key | length == 1 and type_capacity(key.type).kind == 'exact' %}
    {% set found = query_rows(highest_key_if_lost(build)) if may_be_reused and has_plain_key(type) else [] %}
    {% if not found or not found[0][0] %}
        {# Between two compares, such a row is only a delete that is not marked yet. #}
        {{ return({'has_lost': found | length > 0 and type.deletes != 'compare', 'counts': counts}) }}
    {% endif %}

    {% set changes = quote_name(scratch('changes')) %}
    {% set sql %}
        update {{ scratch('changes') }}
        set curator_action = 'reuse', curator_departure = 'missing'
        where curator_action = 'update' and exists (
            select 1 from {{ type.table }} as curated
            where curated.{{ key.sql }} = {{ changes }}.{{ key.sql }} and curated.curated_at_utc <= {{ timestamp_literal(found[0][1]) }}
        );
        {{ count_actions() }}
    {% endset %}
    {{ return({'has_lost': true, 'counts': counts_by_action(query_rows(sql))}) }}
{% endmacro %}


{# No row, or one of (was_emptied, its curated_at_utc). Each step is a look-up in an index. #}
{% macro highest_key_if_lost(build) %}
    {%- set type, key = build.type, build.output.key[0].sql %}
    {%- set mes_key, stamp = type.source_columns[type.key[0] | lower].sql, stamp_column(type, type.source_columns) %}
    select
        case
            when {{ '(select min(' ~ stamp.sql ~ ') from ' ~ type.source ~ ') > ' ~ curated_stamp(type) if stamp else '1 = 0' }}
                and cast(curated.{{ key }} as decimal(38, 0)) - (select max({{ mes_key }}) from {{ type.source }}) > {{ type.settings.brake_empty_rows | int }}
            then 1 else 0
        end as was_emptied,
        curated.curated_at_utc
    from {{ type.table }} as curated
    where curated.{{ key }} = (select max({{ key }}) from {{ type.table }}) and {{ has_no_record(type) }}
        and not exists (select 1 from {{ type.source }} as mes where {{ mes_has_key(type, 'curated.') }})
        {%- if type.deletes == 'log' %}
        and not exists (
            select 1 from {{ scratch('changes') }} as changes
            where {{ is_row_of_change(build) }} and changes.curator_action <> 'unlogged'
        )
        {%- endif %}
{% endmacro %}


{# Whether the row `changes` has another event time than the row `curated`, so that it may be another row. #}
{% macro is_another_event(build) %}
    {% set column = event_column(build.type, build.type.columns) %}
    {% set given = output_column(build, column.name) if column else none %}
    {{ return('changes.' ~ given.sql ~ ' <> curated.' ~ column.sql if given else '1 = 0') }}
{% endmacro %}
