{# Which day of the plant a fact belongs to. docs/reference/marts.md has the rule. #}

{#
    The day on which the shift started that `time` is in, or outside shifts the local day. It goes by the entity's last shift
    that began by then, else by the plant's last, else by the plant's first. A time that `starts_shift` is in no earlier one.
#}
{% macro shift_day_at(ent_id, time, starts_shift=false) %}
    {%- if curator_settings is undefined %}{{ return(mes_curator.with_curator_macros('shift_day_at', ent_id, time, starts_shift)) }}{% endif %}
    {%- set shifts, is_usable = ref('dim_shift'), is_usable_time(time) %}
    {%- set offset = 'coalesce(' ~ seconds_between('known.shift_start_utc', 'known.shift_start_local') ~ ', 0)' %}
    {%- set day -%}
        select case
            {%- if not starts_shift %}
            when known.shift_start_utc <= {{ time }} and {{ time }} < {{ or_never('known.shift_end_utc') }} then known.shift_day
            {%- endif %}
            when {{ is_usable }} then cast({{ add_minutes(time, 'round(' ~ offset ~ ' / 60.0, 0)') }} as date)
        end from {{ shifts }} as known
    {%- endset -%}
    case when {{ is_usable }} then coalesce(
        {%- if ent_id %}
        ({{ day }} {{ last_shift_begun(shifts, 'known', ent_id, time) }}),
        {%- endif %}
        ({{ day }} where known.shift_start_utc = coalesce(
            (select max(begun.shift_start_utc) from {{ shifts }} as begun where begun.shift_start_utc <= {{ time }}),
            (select min(begun.shift_start_utc) from {{ shifts }} as begun)
        ) order by known.ent_id offset 0 rows fetch next 1 rows only),
        cast({{ time }} as date)
    ) end
{%- endmacro %}


{# A join that keeps the rows whose `time` can go by one of the changed shifts: up to its entity's next, and all before the plant's first. #}
{% macro join_changed_shifts(changes, time, shifts) -%}
    inner join (
        select from_utc, max(until_utc) as until_utc
        from (
            select
                case
                    when exists (select 1 from {{ shifts }} as others where others.shift_start_utc < changes.shift_start_utc) then changes.shift_start_utc
                    else {{ timestamp_literal(modules.datetime.datetime(1900, 1, 1)) }}
                end as from_utc,
                {{ or_never('(select min(others.shift_start_utc) from ' ~ shifts
                    ~ ' as others where others.ent_id = changes.ent_id and others.shift_start_utc > changes.shift_start_utc)') }} as until_utc
            from {{ changes }} as changes
        ) as spans
        group by from_utc
    ) as spans on {{ time }} >= spans.from_utc and {{ time }} < spans.until_utc
{%- endmacro %}


{# For <mart>__stale_after_dim_shift: its rows, as `existing`, that now have another day. The mart needs an index on `time`. #}
{% macro rows_with_another_day(changes, ent_id, time, starts_shift=false) -%}
    {{ this }} as existing
    {{ join_changed_shifts(changes, time, ref('dim_shift')) }}
    where existing.shift_day <> {{ shift_day_at(ent_id, time, starts_shift) }}
{%- endmacro %}
