{# Which rows of fct_utilization a change makes stale. docs/reference/marts.md explains these macros. #}

{% macro fct_utilization__rules() %}
    {{ return({
        'is_by_shift': true,
        'ignores': {'dim_shift': ['shift_desc']},
        'numbers': {'util_reas': {
            'key': 'reas_cd',
            'number': 'case when runtime = 1 then 1 when downtime = 1 then 2 end',
            'other_columns': ['setuptime', 'failure', 'reas_desc', 'reas_grp_id', 'reasons.state_cd', "ref('util_reas')"],
        }},
    }) }}
{% endmacro %}


{#
    The shifts that a changed event used to cover, and those that it covers now. No other second can
    have passed from one event to another, so this takes in the neighbour of a deleted event.
#}
{% macro fct_utilization__stale_after_util_history(changes) %}
    select existing.ent_id, existing.shift_start_utc
    from {{ changes }} as changes
    inner join {{ this }} as existing on existing.log_id = changes.log_id
    union all
    select shifts.ent_id, shifts.shift_start_utc
    from (
        select began.ent_id, began.from_utc, (
            select min(events.event_time_utc) from {{ live('util_history') }} as events
            where events.ent_id = began.ent_id and events.event_time_utc > began.last_event_utc
        ) as until_utc
        from (
            select ent_id, from_utc, max(event_time_utc) as last_event_utc
            from (
                select ent_id, event_time_utc, {{ shift_start_by('changes.ent_id', 'changes.event_time_utc') }} as from_utc
                from {{ changes }} as changes
            ) as placed
            group by ent_id, from_utc
        ) as began
    ) as spans
    inner join {{ ref('dim_shift') }} as shifts
        on shifts.ent_id = spans.ent_id
        and shifts.shift_start_utc >= spans.from_utc and shifts.shift_start_utc < {{ or_never('spans.until_utc') }}
{% endmacro %}


{% macro fct_utilization__stale_after_util_reas(changes) %}
    select ent_id, shift_start_utc from {{ this }}
    where exists (select 1 from {{ changes }} as changes) and reas_cd in (select reas_cd from {{ changes }} as changes)
{% endmacro %}
