{#
    Deletes that look like a purge are held: their rows stay live until an operator decides. They are over 100 rows
    with one context, all old, from the old end of the table. A purge can come in batches, so the deletes that are
    held already count too, and so do those that were marked in the last day.
#}

{% macro most_unheld() %}{{ return(100) }}{% endmacro %}


{# Takes the deletes that look like a purge out of the scratch table `changes`. Returns how many rows it (held, made live again). #}
{% macro hold_deletes(build, counts) %}
    {% set type, held = build.type, scratch('held') %}
    {% if not type.purge_by_age or accepts_deletes(type) or not total_of(counts, ['delete']) %}
        {{ return((0, 0)) }}
    {% endif %}
    {% if not query_rows('select count(*) as row_count from (' ~ old_deletes(build, false) ~ ') as old')[0][0] %}
        {{ return((0, 0)) }}
    {% endif %}
    {% set gone = query_rows('select count(*) as row_count from (' ~ old_deletes(build, true) ~ ') as old')[0][0] | int %}
    {% if gone <= most_unheld() or query_rows(count_spared(build, gone // 10 + 1))[0][0] > gone // 10 %}
        {{ return((0, 0)) }}
    {% endif %}

    {% set stamp, changes = timestamp_literal(build.stamp), quote_name(scratch('changes')) %}
    {% set joined = 'inner join ' ~ held ~ ' as held on ' ~ same_key(type, 'held', 'curated') ~ " and held.curator_state = 'deleted'" %}
    {% set curated = quote_name(type.table.identifier) %}
    {% do adapter.execute(join_freely() ~ create_scratch_table(held, deletes_like_a_purge(build))) %}
    {% set sql %}
        {{ index_history(build, 'departures') }}
        {{ keep_versions(type, stamp, joined, "'deleted'") }}
        update {{ type.table }}
        set is_deleted = {{ boolean_literal(false) }}, deleted_at_utc = null, delete_context = null, curated_at_utc = {{ stamp }}
        from {{ held }} as held
        where held.curator_state = 'deleted' and {{ same_key(type, 'held', curated) }};
        {{ end_records(type, stamp, held) }}
        {{ add_records(type, stamp, 'select ' ~ key_list(type) ~ ", deleted_at_utc, 'held' as departure, delete_context, "
            ~ 'cast(null as varchar(10)) as decided_by from ' ~ held) }}
        delete from {{ scratch('changes') }}
        where curator_action = 'delete' and exists (
            select 1 from {{ held }} as held
            where {% for column in key_columns(type) %}{{ ' and ' if not loop.first }}held.{{ column.sql }} = {{ changes }}.{{ build.output.deleted_key[loop.index0].sql }}{% endfor %}
        );
        select count(*) as row_count, coalesce(sum(case when curator_state = 'deleted' then 1 else 0 end), 0) as unmarked from {{ held }}
    {% endset %}
    {% set found = query_rows(sql)[0] | map('int') | list %}
    {% do drop_scratch_tables(['held']) %}
    {{ return(found) }}
{% endmacro %}


{# This build's deletes of old rows, whose curator_state is new. `with_earlier` adds those that are held, or were deleted lately. #}
{% macro old_deletes(build, with_earlier) %}
    {%- set type, now = build.type, build.window.now %}
    select {{ key_list(type, 'curated.') }}, {{ happened_at(type) }} as curator_event_at, found.deleted_at_utc, found.delete_context, found.curator_state
    from (
        select
            {% for column in key_columns(type) %}{{ build.output.deleted_key[loop.index0].sql }} as {{ column.sql }}, {% endfor %}
            deleted_at_utc, delete_context, cast('new' as varchar(10)) as curator_state
        from {{ scratch('changes') }}
        where curator_action = 'delete'
        {%- if with_earlier %}
        union all
        select {{ key_list(type) }}, departed_at_utc, delete_context, departure
        from {{ type.departures }} as noted
        where ended_at_utc is null
            and (departure = 'held' or (departure = 'deleted' and decided_by is null
                and departed_at_utc >= {{ timestamp_literal(now - modules.datetime.timedelta(days=1)) }}))
            and not exists (select 1 from {{ scratch('changes') }} as changes where changes.curator_action <> 'held' and {{ is_row_of_change(build, 'noted') }})
        {%- endif %}
    ) as found
    inner join {{ type.table }} as curated on {{ same_key(type, 'curated', 'found') }}
    where not {{ is_key_edit('found.delete_context') }}
        and {{ is_older_than(type, now, age_limits().old, event_time(type, 'curated.'), curated_stamp(type), 'found.deleted_at_utc') }}
{% endmacro %}


{#
    A purge can spare a few rows. So a delete is at the old end if the older rows that MES still has are at most a
    tenth as many as the old deletes. Contexts with few rows count as one, since a context can number its batches.
#}
{% macro deletes_like_a_purge(build) %}
    {%- set type = build.type %}
    select {{ key_list(type) }}, deleted_at_utc, delete_context, curator_state
    from (
        select counted.*, sum(case when curator_alike > {{ most_unheld() }} then 0 else 1 end) over () as curator_others
        from (
            select placed.*, count(*) over (partition by delete_context) as curator_alike
            from (
                select
                    mixed.*,
                    sum(curator_is_kept) over (order by curator_event_at, curator_is_kept rows unbounded preceding) as curator_spared,
                    sum(1 - curator_is_kept) over () as curator_gone
                from (
                    select gone.*, 0 as curator_is_kept from ({{ old_deletes(build, true) }}) as gone
                    union all
                    select {{ key_list(type, 'curated.') }}, {{ happened_at(type) }}, null, null, null, 1
                    from {{ type.table }} as curated
                    where {{ is_spared(build) }}
                ) as mixed
            ) as placed
            where curator_is_kept = 0 and curator_spared <= curator_gone / 10
        ) as counted
    ) as grouped
    where curator_state <> 'held' and (curator_alike > {{ most_unheld() }} or curator_others > {{ most_unheld() }})
{% endmacro %}


{% macro is_spared(build) -%}
    {%- set type, now = build.type, build.window.now -%}
    {{ is_older_than(type, now, age_limits().old, event_time(type, 'curated.'), curated_stamp(type), timestamp_literal(now)) }} and {{ is_still_in_mes(build) }}
{%- endmacro %}


{#
    A query of how many spared rows, up to `most`, are older than the delete that would be one too many. It stops early where
    deletes are scattered over the table, and so spares each cycle deletes_like_a_purge(), which sorts every old row.
#}
{% macro count_spared(build, most) %}
    {%- set rows %}
        {{ build.type.table }} as curated
        where {{ is_spared(build) }} and {{ happened_at(build.type) }} < (
            select curator_event_at from ({{ old_deletes(build, true) }}) as gone
            order by curator_event_at offset {{ most_unheld() }} rows fetch next 1 rows only
        )
    {%- endset %}
    select count(*) as spared_rows from ({{ first_rows_of(rows, most) }}) as spared
{% endmacro %}


{# Identifies what an operator can change to decide. Held rows are judged again only when it differs, since they can be millions. #}
{% macro purge_rules(type) %}
    {{ return(local_md5(tojson([type.settings.purge_context, type.purge_age_days, type.event_column, accepts_deletes(type)]))) }}
{% endmacro %}


{% macro must_judge_held(build) %}
    {{ return(build.status.held_under is not none and build.window.part != 'batch' and build.status.held_under != purge_rules(build.type)) }}
{% endmacro %}


{# Leaves what is held where `status` and the scan read it. Returns the advice, or none. #}
{% macro record_held(build) %}
    {% set type = build.type %}
    {% set sql %}
        select delete_context, row_count, total
        from (
            select grouped.*, sum(row_count) over () as total, row_number() over (order by row_count desc) as place
            from (
                select delete_context, count(*) as row_count from {{ type.departures }}
                where departure = 'held' and ended_at_utc is null
                group by delete_context
            ) as grouped
        ) as ranked
        where place <= 3
        order by place
    {% endset %}
    {% set rows = adapter.execute(sql, fetch=true)[1].rows %}
    {% set advice = held_advice(type, rows) if rows else none %}
    {% set sql %}
        update {{ state_table('staging_write_status') }}
        set held_deletes = {{ text_literal(advice) if advice else 'null' }}, held_under = {{ text_literal(purge_rules(type)) if advice else 'null' }}
        where staging_type_id = {{ text_literal(type.name) }};
    {% endset %}
    {% do adapter.execute(sql) %}
    {{ return(advice) }}
{% endmacro %}


{# `rows` are (context, its count, the count of all). #}
{% macro held_advice(type, rows) %}
    {% set total, accept = rows[0][2] | int, '`curator verify --repair --accept-deletes ' ~ type.name ~ ' --select ' ~ type.name ~ '`' %}
    {% if not type.deletes %}
        {{ return(
            counted(total, 'young row has', 'young rows have') ~ ' left MES at once, as when a table is emptied or restored. They are held, and the marts still count them. '
            ~ 'If they were purged, set purge_age_days. If they are wrong, run ' ~ accept ~ '.'
        ) }}
    {% endif %}
    {% set contexts = [] %}
    {% for row in rows %}{% do contexts.append('no context' if row[0] is none else "the context '" ~ row[0] ~ "'") %}{% endfor %}
    {{ return(
        counted(total, 'delete', 'deletes') ~ ' with ' ~ contexts | join(' or ') ~ (' or others' if rows | sum(attribute=1) < total else '')
        ~ ' look like a purge, so their rows are held, and stay live. If they are a purge, set purge_context or purge_age_days, and restart the runners. '
        ~ 'purge_context has to match the whole context, and % stands for any text. '
        ~ 'If they are real deletes, pass --accept-deletes: ' ~ accept ~ '.'
    ) }}
{% endmacro %}
