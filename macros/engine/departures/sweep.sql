{# A sweep looks for the rows that have left MES with no word: where there is no delete log, or after a truncate or a restore. #}

{# Adds them to the scratch table `left`. #}
{% macro find_missing_rows(build, stamp) %}
    {% set type, missing = build.type, scratch('missing') %}
    {% if type.deletes == 'compare' or not (type.deletes or can_name_model(build.model_sql)) %}{{ return(none) }}{% endif %}
    {% set is_audit = audits_departures(build) %}
    {% set search = create_scratch_table(missing, missing_in_range(build) if is_audit else missing_candidates(type, missing_since(build))) %}
    {% if count_rows(missing, before=search if is_audit else end_records_of_returned_rows(type, stamp) ~ search) %}
        {# A model may have made a key from another, so the keys that it still gives are put in again, as given. #}
        {% set given = 'select ' ~ key_list(type) ~ ', 1 as curator_is_given from ' ~ missing
            ~ ' as curated where exists (select 1 from curator_model as again where ' ~ is_row_of_model(build, 'again') ~ ')' %}
        {% set joined %}
            inner join (select {{ key_list(type) }} from {{ missing }} group by {{ key_list(type) }} having max(curator_is_given) = 0) as missing
                on {{ same_key(type, 'missing', 'curated') }}
            where not {{ is_in_left(type, 'curated') }}{{ ' and not ' ~ is_in_mes(type) if type.deletes or has_plain_key(type) }}
        {% endset %}
        {% do adapter.execute((take_late_entries(build, stamp) if type.deletes else insert_query(missing, with_model(model_over_all_of_mes(build), given)))
            ~ add_to_left(type, stamp, departure_facts(type, 'sweep', stamp), joined)) %}
    {% endif %}
    {% do drop_scratch_tables(['missing']) %}
{% endmacro %}


{#
    The rows of the scratch table `missing` that the delete log does tell of. An audit leaves those of the next build's window
    to it, which judges them together. An entry that no window had is judged here, unless the model has a rule of its own.
#}
{% macro take_late_entries(build, stamp) %}
    {%- set type, missing, recent = build.type, scratch('missing'), timestamp_literal(build.window.lookback) %}
    {%- if audits_departures(build) %}
    delete from {{ missing }} where {{ key_list(type) }} in (select key_value from ({{ log_entries(type, recent) }}) as entry);
    {%- endif %}
    {%- if not has_own_delete_rule() %}
    {{ add_logged_to_left(type, stamp, joined='inner join ' ~ missing ~ ' as missing on ' ~ same_key(type, 'missing', 'curated')) }}
    {%- endif %}
{% endmacro %}


{# A row that comes back with its old stamp is in no window. One that is flagged waits for a repair, which has its values. #}
{% macro end_records_of_returned_rows(type, stamp) %}
    {%- set column, records = stamp_column(type, type.columns), quote_name(type.departures.identifier) %}
    {%- if column and has_plain_key(type) %}
    update {{ type.departures }} set ended_at_utc = {{ stamp }}
    from {{ type.table }} as curated
    where {{ same_key(type, 'curated', records) }} and not ({{ is_marked_deleted(type) }})
        and {{ records }}.ended_at_utc is null and {{ records }}.departure in ('missing', 'held', 'replaced') and exists (
            select 1 from {{ type.source }} as mes
            where {{ mes_has_key(type, 'curated.') }} and mes.{{ stamp_column(type, type.source_columns).sql }} <= curated.{{ column.sql }}
        );
    {%- endif %}
{% endmacro %}


{# `bounds` is an audit's. #}
{% macro missing_candidates(type, since, bounds=none) %}
    {%- set stamp = stamp_column(type, type.columns) %}
    select {{ key_list(type, 'curated.') }}, 0 as curator_is_given
    from {{ type.table }} as curated
    where {{ has_no_record(type) }}{{ ' and curated.' ~ stamp.sql ~ ' >= ' ~ since if since }}
        {%- if type.deletes or has_plain_key(type) %}
        and not exists (
            select 1 from {{ type.source }} as mes
            where {{ mes_has_key(type, 'curated.') }}{{ ' and mes.' ~ stamp_column(type, type.source_columns).sql ~ ' >= ' ~ since if since }}
                {%- if bounds and bounds.key[0][0] == type.source_columns[type.key[0] | lower].name and has_plain_key(type) %}
                and {{ may_be_in_batch(bounds, 'mes.') }}
                {%- endif %}
        )
        {%- endif %}
{% endmacro %}


{#
    The literal stamp from which rows are compared, or none for all of them. A delete log tells of the old ones, and
    without one a small table is compared whole. So is any table when the row just before MES's oldest has no record,
    as after a purge. With a delete log that row has to be recent too, as after a truncate.
#}
{% macro missing_since(build) %}
    {% set type, column = build.type, stamp_column(build.type, build.type.columns) %}
    {% if build.window.judges_all or not holds_times(column) %}
        {{ return(none) }}
    {% endif %}
    {% set stamp, days = 'curated.' ~ column.sql, 7 if type.deletes else type.purge_age_days or 30 %}
    {% set since = timestamp_literal(earliest_stamp(type, build.window.now - modules.datetime.timedelta(days=days))) %}
    {% set sql %}
        select case when exists (
            select 1 from {{ type.table }} as curated
            where {{ has_no_record(type) }} and not {{ is_in_left(type, 'curated') }} and {{ stamp }} = (
                select max({{ stamp }}) from {{ type.table }} as curated
                where {{ stamp }} < coalesce(
                    (select min({{ stamp_column(type, type.source_columns).sql }}) from {{ type.source }}), {{ timestamp_literal(stamp_range(type)[1]) }}
                )
                    {%- if type.deletes %} and {{ stamp }} >= {{ since }} and not ({{ is_marked_deleted(type) }}){% endif %}
            )
        )
        {%- if not type.deletes %} or not exists (
            select 1 from (select row_number() over (order by curated_at_utc) as place from {{ type.table }}) as counted where place > 200000
        )
        {%- endif %} then 1 else 0 end as needs_all
    {% endset %}
    {{ return(none if query_rows(sql)[0][0] == 1 else since) }}
{% endmacro %}
