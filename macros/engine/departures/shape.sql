{#
    What the rows that left together look like. It sets the fact `shape` in the scratch table `left`:

        purge      They are from the old end of the table.
        accident   They are most of the table.
        several    Neither, but they are old, and may turn out to be a purge's first batch.
        known      They follow a purge that an operator has named: see precedents.sql.
#}

{# In days. No purge takes a row that is younger than the `least`, and few take one under the `usual`. #}
{% macro purge_ages() %}
    {{ return({'least': 2, 'usual': 7}) }}
{% endmacro %}


{# Leaves curator_may_be_purge on only where a shape could decide, and brings back the last day's batches. #}
{% macro choose_rows_to_shape(build, stamp) %}
    {%- set type, left, recorded = build.type, quote_name(scratch('left')), '(recorded_at_utc) from ' ~ scratch('left') ~ ')' %}
    {%- set arrived = arrived_rows(type) ~ ' and curated.curated_at_utc between (select min' ~ recorded ~ ' and (select max' ~ recorded %}
    update {{ scratch('left') }} set curator_may_be_purge = 1
    from {{ judged(type, 'select * from ' ~ scratch('left')) }} as judged
    where {{ same_life(type, 'judged', left) }} and judged.curator_is_new = 1
        and judged.curator_rule in ('unknown', '{{ 'operator' if type.accepts_deletes and type.deletes else 'delete' }}')
        {{ "and judged.evidence <> 'sweep'" if type.deletes == 'log' else "and judged.evidence = 'sweep'" if not type.deletes }}
        and (judged.curator_dated_at is null or {{ is_older_than('judged.curator_dated_at', purge_ages().least, 'judged.departed_at_utc') }})
        {#- A purge writes nothing. So as many new rows for the very same time show a correction, such as a reclassification. #}
        and not exists (select 1 from (
            select curated_at_utc, curator_at from (select curated.curated_at_utc, {{ dated_at(type) }} as curator_at from ({{ arrived }}) as curated) as came
            inner join (select curator_dated_at, count(*) as taken from {{ scratch('left') }} group by curator_dated_at) as went on curator_dated_at = curator_at
            group by curated_at_utc, curator_at having count(*) >= max(taken)
        ) as replaced where replaced.curated_at_utc = judged.recorded_at_utc and replaced.curator_at = judged.curator_dated_at)
        and not exists (
            select 1 from {{ type.table }} as curated
            where judged.displaced_at_utc is not null and {{ same_key(type, 'curated', 'judged') }} and {{ dated_at(type) }} = judged.curator_dated_at
        );
    {{ take_up_records(
        type,
        "noted.departure = 'deleted' and noted.shape = 'several' and noted.ended_at_utc is null and noted.recorded_at_utc > " ~ add_minutes(stamp, -1440)
            ~ ' and exists (select 1 from ' ~ scratch('left') ~ ' where curator_may_be_purge = 1)',
        may_be_purge=true
    ) }}
    update {{ scratch('left') }} set shape = 'several'
    where curator_may_be_purge = 1 and (select count(*) from {{ scratch('left') }} where curator_may_be_purge = 1) > 1;
{% endmacro %}


{# The rows that MES still has. #}
{% macro kept_rows(type) -%}
    {{ type.table }} as curated
    where not exists (select 1 from {{ scratch('left') }} as gone where {{ same_key(type, 'gone', 'curated') }}) and {{ has_no_record(type) }}
{%- endmacro %}


{# A query of how far purges have come: each that is held, and the named ones. What they passed over says nothing of the next. #}
{% macro earlier_purges(type, stamp) -%}
    select {{ cohort_of('noted.delete_context') }} as cohort, max({{ dated_at(type) }}) as curator_at
    from {{ type.departures }} as noted
    inner join {{ type.table }} as curated on {{ same_key(type, 'curated', 'noted') }}
    where noted.departure = 'held' and noted.shape = 'purge' and noted.ended_at_utc is null
    group by noted.delete_context
    union all
    select null, max(happened_at_utc) from {{ type.departures }}
    where departure = 'purged' and {{ is_older_than('happened_at_utc', purge_ages().usual, stamp) }}
{%- endmacro %}


{# Digits do not count, since a context can number its batches. #}
{% macro cohort_of(context) -%}
    replace(translate(coalesce({{ context }}, ''), '123456789', '000000000'), '0', '')
{%- endmacro %}


{# False where find_purges() would find none, which spares its read of the whole table. `count` is that of the rows that may be one. #}
{% macro may_find_purge(type, stamp, count) %}
    {% set gone, edited = scratch('left') ~ ' where curator_may_be_purge = 1', stamp_column(type, type.columns) %}
    {% set older %}
        {{ kept_rows(type) }} and {{ dated_at(type) }} < (select min(curator_dated_at) from {{ gone }})
            and {{ dated_at(type) }} > coalesce((select max(curator_at) from ({{ earlier_purges(type, stamp) }}) as purges), {{ earliest_time() }})
    {% endset %}
    {% set days = 'select cast(curator_dated_at as date) as curator_day, count(*) as taken from ' ~ gone ~ ' group by cast(curator_dated_at as date)' %}
    {% set of_the_day %}
        {{ kept_rows(type) }} and cast({{ dated_at(type) }} as date) = curator_day{{ ' and curated.' ~ edited.sql ~ ' >= curator_day' if holds_times(edited) }}
    {% endset %}
    {% set sql %}
        select case
            when exists (select 1 from {{ gone }} and curator_dated_at is null) then 1
            when exists (select 1 from ({{ days }}) as days where taken >= 5 and taken >= 4 * (select count(*) from ({{ first_rows_of(of_the_day, count) }}) as kept)) then 1
            when (select count(*) from ({{ first_rows_of(older, 4 * count) }}) as older) < {{ 4 * count }} then 1
            else 0
        end as may_be_purge
    {% endset %}
    {{ return(query_rows(sql)[0][0] == 1) }}
{% endmacro %}


{#
    The rows with one context are taken in order of age. A purge has come as far as a row if, with that row, the context has taken

        - more rows than MES still has from that day or before, or
        - about a fifth of the older rows, since a purge can pass over many, or
        - the very next row after those that are held under the same context, or
        - five rows or more of that day, and four fifths of them.

    From its second row on, the rows that any earlier purge has passed over are not counted.
    Under the usual age, or under purge_age_days, it also takes five rows to start one.
    Its edge is where it fits best. Rows that are nearly as old as that are the purge's too.
#}
{% macro find_purges(type, stamp) %}
    {%- set cohort, gone = cohort_of('delete_context'), scratch('left') ~ ' where curator_may_be_purge = 1' %}
    {%- set rows %}
        select
            {{ cohort }} as cohort, curator_dated_at as dated_at, 1 as gone, 0 as kept, 0 as is_edge,
            case when {{ is_older_than('curator_dated_at', [purge_ages().usual, type.purge_age_days or 0] | max, 'departed_at_utc') }} then 1 else 0 end as is_old
        from {{ gone }} and curator_dated_at is not null
        union all
        select null, dated_at, 0, count(*), 0, 0
        from (
            select case when cast(dated_at as date) in (select cast(curator_dated_at as date) from {{ gone }}) then dated_at else cast(dated_at as date) end as dated_at
            from (select {{ dated_at(type) }} as dated_at from {{ kept_rows(type) }}) as kept
            where dated_at is not null
        ) as by_day
        group by dated_at
        union all
        select cohort, curator_at, 0, 0, 1, 0 from ({{ earlier_purges(type, stamp) }}) as purges where curator_at is not null
    {%- endset %}
    {%- set counted %}
        select
            mixed.*,
            sum(gone) over (partition by cohort order by dated_at rows unbounded preceding) as taken,
            sum(kept) over (order by dated_at, is_edge, kept rows unbounded preceding) as kept_before,
            sum(kept) over (order by cast(dated_at as date)) as kept_through_day,
            sum(gone) over (partition by cohort, cast(dated_at as date)) as taken_that_day,
            sum(kept) over (partition by cast(dated_at as date)) as kept_that_day
        from ({{ rows }}) as mixed
    {%- endset %}
    {%- set fitted %}
        select
            cohort, dated_at,
            case
                when kept_through_day - passed_over < taken or kept_before - passed_over <= 4 * (taken - 2)
                    or (has_begun = 1 and kept_before <= passed_over and cohort <> {{ text_literal(missing_context()) }})
                then 4 * taken - kept_before
            end as fit,
            case when taken_that_day >= 5 and 4 * kept_that_day <= taken_that_day then 1 else 0 end as has_day
        from (
            select
                counted.*, max(is_edge) over (partition by cohort) as has_begun,
                case when taken > 1 then max(is_edge * kept_before) over () else max(is_edge * kept_before) over (partition by cohort) end as passed_over
            from ({{ counted }}) as counted
        ) as placed
        where gone = 1 and (is_old = 1 or taken >= 5 or has_begun = 1)
    {%- endset %}
    update {{ scratch('left') }} set shape = 'purge'
    from (
        select cohort as curator_cohort, max(dated_at) as curator_edge
        from (select fitted.*, max(fit) over (partition by cohort) as best_fit from ({{ fitted }}) as fitted) as ranked
        where fit = best_fit or has_day = 1
        group by cohort
    ) as edges
    where curator_may_be_purge = 1 and {{ cohort }} = curator_cohort
        and 10 * {{ seconds_between('curator_edge', 'curator_dated_at') }} <= {{ seconds_between('curator_edge', 'departed_at_utc') }};

    {#- Of rows that have no time, only their number tells. #}
    update {{ scratch('left') }} set shape = 'purge'
    where curator_may_be_purge = 1 and curator_dated_at is null and recorded_at_utc in (
        select recorded_at_utc from {{ gone }} and curator_dated_at is null group by recorded_at_utc having count(*) >= 3
    );
{% endmacro %}


{# The brake. #}
{% macro find_accident(type, stamp) %}
    {%- set is_new = "curator_is_new = 1 and evidence " ~ ('<>' if type.deletes else '=') ~ " 'sweep'" %}
    {%- set rows = judged(type, 'select * from ' ~ scratch('left') ~ ' where ' ~ is_new) ~ ' as judged' %}
    update {{ scratch('left') }} set shape = 'accident'
    where {{ is_new }} and coalesce(shape, 'several') = 'several' and {{ is_accident(
        type, '(select count(*) from ' ~ rows ~ " where curator_rule in ('operator', 'delete', 'unknown'))", '(select count(*) from ' ~ rows ~ ')',
        '(select count(*) from (' ~ arrived_rows(type) ~ ' and curated.curated_at_utc = ' ~ stamp ~ ') as arrived)'
    ) }};
{% endmacro %}


{# Whether so many `deletes`, of so many rows that have `left` at once, are too many for the table as it was before so many `arrived`. #}
{% macro is_accident(type, deletes, left, arrived=0) -%}
    case
        {%- if type.deletes == 'compare' %}
        when {{ left }} > {{ type.settings.brake_empty_rows }} and not exists (select 1 from {{ type.source }}) then 1
        {%- endif %}
        when {{ deletes }} <= {{ type.settings.brake_rows if type.deletes else type.settings.brake_empty_rows }} then 0
        when {{ deletes }} > {{ type.settings.brake_share }} * ((select count(*) from {{ type.table }} as curated where {{ has_no_record(type) }}) - {{ arrived }}) then 1
    end = 1
{%- endmacro %}
