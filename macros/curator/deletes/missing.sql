{#
    A sweep looks for curated rows that have left MES with no word: a purge or an edit of a key where there is no
    delete log, and a truncate or a restore where there is. It records each, and changes no curated row.
    Returns how many it recorded, as {departure: count}, and as `back` how many records it ended.
#}
{% macro note_missing_rows(build) %}
    {% set type, missing, stamp = build.type, scratch('missing'), timestamp_literal(build.stamp) %}
    {% if not type.note_missing or not (type.deletes or can_name_model(build.model_sql)) %}
        {{ return({}) }}
    {% endif %}
    {% set has_successors = may_have_successors(build) %}
    {% set search = join_freely() ~ create_scratch_table(missing, missing_candidates(build, none if has_successors else missing_since(build))) %}
    {% if not query_rows(search ~ 'select count(*) as row_count from ' ~ missing)[0][0] %}
        {% do drop_scratch_tables(['missing']) %}
        {{ return({}) }}
    {% endif %}

    {% do mark_keys_in_mes(build, none if type.deletes else model_over_all_of_mes(build)) %}
    {% if has_successors %}{% do adapter.execute(mark_succeeded_rows(build)) %}{% endif %}
    {% do weigh_missing_rows(build) %}
    {% set is_changed = "curator_verdict <> coalesce(curator_recorded, 'back')" %}
    {% set rows %}
        select
            {{ key_list(type) }}, coalesce(curator_departed_at, {{ utc_now() }}) as departed_at_utc, curator_verdict as departure,
            {{ own_text(text_literal(missing_context())) }} as delete_context,
            case when curator_verdict = 'purged' then 'age' when curator_recorded = 'held' then 'operator' end as decided_by
        from {{ missing }}
        where {{ is_changed }} and curator_verdict <> 'back'
    {% endset %}
    {% set sql %}
        {{ end_records(type, stamp, missing, is_changed) }}
        {{ add_records(type, stamp, rows) }}
        select curator_verdict, count(*) as row_count from {{ missing }} where {{ is_changed }} group by curator_verdict
    {% endset %}
    {% set found = {} %}
    {% for verdict, count in query_rows(sql) %}{% do found.update({verdict: count | int}) %}{% endfor %}
    {% if found.get('missing') and not type.deletes %}
        {% do found.update({'moved': insert_moved_rows(build, 'select * from ' ~ missing ~ " where curator_verdict = 'missing' and " ~ is_changed)}) %}
    {% endif %}
    {% do drop_scratch_tables(['missing']) %}
    {{ return(found) }}
{% endmacro %}


{# A model may compute its key. MES can be asked for a curated key only where it has the same columns. #}
{% macro has_plain_key(type) %}
    {% for name in type.key | map('lower') if name not in type.source_columns or not type_fits(type.source_columns[name].type, type.columns[name].type) %}
        {{ return(false) }}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}


{# The curated rows that have no record and may have left, and the records that a sweep can end or correct. #}
{% macro missing_candidates(build, since) %}
    {%- set type = build.type %}
    {%- set no_word = 'cast(null as varchar(10))' %}
    select
        {{ key_list(type, 'curated.') }}, {{ no_word }} as curator_recorded,
        cast(null as {{ column_type('timestamp') }}) as curator_departed_at, {{ no_word }} as curator_verdict
    from {{ type.table }} as curated
    where {{ has_no_record(type) }} and not ({{ is_marked_deleted(type) }})
        {%- if since %} and {{ curated_stamp(type) }} >= {{ since }}{% endif %}
        {%- if type.deletes or has_plain_key(type) %}
        and not exists (
            select 1 from {{ type.source }} as mes
            where {{ mes_has_key(type, 'curated.') }}{{ ' and mes.' ~ type.source_columns[type.change_column | lower].sql ~ ' >= ' ~ since if since }}
        )
        {%- endif %}
    union all
    select {{ key_list(type, 'noted.') }}, noted.departure, noted.departed_at_utc, {{ no_word }}
    from {{ type.departures }} as noted
    where noted.ended_at_utc is null and noted.departure in ('missing'{{ ", 'held'" if not type.deletes }})
{% endmacro %}


{#
    The literal stamp from which rows are compared, or none for all of them. A delete log tells of the old ones, and
    without one a small table is compared whole. So is any table when the row just before MES's oldest has no record,
    as after a purge. With a delete log that row has to be young too, as after a truncate.
#}
{% macro missing_since(build) %}
    {% set type, stamp = build.type, curated_stamp(build.type) %}
    {% if build.window.judges_all or not holds_times(type.columns.get(type.change_column | lower)) or not (type.deletes or type.purge_by_age) %}
        {{ return(none) }}
    {% endif %}
    {% set days = age_limits().recent if type.deletes else type.purge_age_days or age_limits().old %}
    {% set since = timestamp_literal(earliest_stamp(type, build.window.now - modules.datetime.timedelta(days=days))) %}
    {% set sql %}
        select case when exists (
            select 1 from {{ type.table }} as curated
            where {{ has_no_record(type) }} and {{ stamp }} = (
                select max({{ stamp }}) from {{ type.table }} as curated
                where {{ stamp }} < coalesce(
                    (select min({{ type.source_columns[type.change_column | lower].sql }}) from {{ type.source }}), {{ timestamp_literal(stamp_range(type)[1]) }}
                )
                    {%- if type.deletes == 'log' %} and {{ stamp }} >= {{ since }} and not ({{ is_marked_deleted(type) }}){% endif %}
            )
        )
        {%- if not type.deletes %} or not exists (
            select 1 from (select row_number() over (order by curated_at_utc) as place from {{ type.table }}) as counted where place > 200000
        )
        {%- endif %} then 1 else 0 end as needs_all
    {% endset %}
    {{ return(none if query_rows(sql)[0][0] == 1 else since) }}
{% endmacro %}


{# A key is in MES if its table has it, or if the model gives it, since the model may have made it from another. #}
{% macro mark_keys_in_mes(build, whole_model) %}
    {% set type, missing = build.type, quote_name(scratch('missing')) %}
    {% set mark = 'update ' ~ scratch('missing') ~ " set curator_verdict = 'back' where exists (select 1 from " %}
    {% if type.deletes or has_plain_key(type) %}
        {% do adapter.execute(mark ~ type.source ~ ' as mes where ' ~ mes_has_key(type, missing ~ '.') ~ ');') %}
    {% endif %}
    {% if whole_model %}
        {% set given = scratch('given') %}
        {% set query %}
            select {{ key_list(type) }} from {{ scratch('missing') }} as curated
            where curator_verdict is null and exists (select 1 from curator_model as again where {{ is_row_of_model(build, 'again') }})
        {% endset %}
        {% do adapter.execute(create_scratch_table(given, 'select ' ~ key_list(type) ~ ' from ' ~ scratch('missing') ~ ' where 1 = 0')) %}
        {% do adapter.execute(insert_query(given, with_model(whole_model, query)) ~ mark ~ given ~ ' as given where ' ~ same_key(type, 'given', missing) ~ ');') %}
        {% do drop_scratch_tables(['given']) %}
    {% endif %}
{% endmacro %}


{#
    Gives each row that has left its verdict. A record stands, but for one that is held, or that purge_age_days
    now explains. A young row is left to the next compare, where the type has those.
#}
{% macro weigh_missing_rows(build) %}
    {% set type, now, missing = build.type, build.window.now, quote_name(scratch('missing')) %}
    {% set is_explained = is_purge_age(type, now, event_time(type, 'curated.'), curated_stamp(type), missing ~ '.curator_departed_at') %}
    {% set sql %}
        update {{ scratch('missing') }}
        set curator_verdict = case
            {%- if not type.deletes %}
            when curator_recorded is not null and {{ is_explained }} then 'purged'
            {%- endif %}
            when curator_recorded = 'held' then '{{ 'missing' if accepts_deletes(type) else 'held' }}'
            when curator_recorded = 'missing' then 'missing'
            when {{ is_young(type, now) }} then '{{ 'back' if type.deletes == 'compare' else 'missing' }}'
            else 'purged'
        end
        from {{ type.table }} as curated
        where curator_verdict is null and {{ same_key(type, 'curated', missing) }};
        select count(*) as row_count from {{ scratch('missing') }} where curator_verdict = 'missing' and curator_recorded is null
    {% endset %}
    {% set count = query_rows(sql)[0][0] %}
    {% if not type.deletes and count > type.settings.brake_empty_rows and not accepts_deletes(type) %}
        {% set young = query_rows(
            'select count(*) as row_count from ' ~ type.table ~ ' as curated where ' ~ has_no_record(type) ~ ' and ' ~ is_young(type, now)
        )[0][0] | int %}
        {% if count > young * type.settings.brake_share %}
            {% do adapter.execute('update ' ~ scratch('missing') ~ " set curator_verdict = 'held' where curator_verdict = 'missing' and curator_recorded is null;") %}
        {% endif %}
    {% endif %}
{% endmacro %}
