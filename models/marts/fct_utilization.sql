with clock as (

    select {{ utc_now() }} as now_utc

),

-- A shift opens with the event that was in force at its start, however long ago that began.
shifts as (

    select
        dim_shift.*,
        (
            select max(events.event_time_utc)
            from {{ live('util_history') }} as events
            where
                events.ent_id = dim_shift.ent_id
                and events.event_time_utc <= dim_shift.shift_start_utc
        ) as opening_event_utc
    from {{ ref('dim_shift') }} as dim_shift
    where {{ is_stale('dim_shift') }}

),

-- An event lasts until the next one, or to the end of the shift.
shift_events as (

    select
        events.ent_id,
        events.log_id,
        events.event_time_utc,
        events.state_cd,
        events.reas_cd,
        events.reas_pending,
        shifts.shift_start_utc,
        shifts.shift_day,
        coalesce(
            lead(events.event_time_utc) over (
                partition by shifts.ent_id, shifts.shift_start_utc
                order by events.event_time_utc, events.log_id
            ),
            shifts.shift_end_utc
        ) as until_utc
    from shifts
    inner join {{ live('util_history') }} as events
        on
            shifts.ent_id = events.ent_id
            and events.event_time_utc >= coalesce(shifts.opening_event_utc, shifts.shift_start_utc)
            and events.event_time_utc < {{ or_never('shifts.shift_end_utc') }}

),

pieces as (

    select
        shift_events.*,
        {{ later('shift_events.event_time_utc', 'shift_events.shift_start_utc') }} as start_utc,
        {{ earlier('shift_events.until_utc', 'clock.now_utc') }} as end_utc
    from shift_events
    cross join clock

)

select
    pieces.ent_id,
    pieces.shift_start_utc,
    pieces.shift_day,
    pieces.log_id,
    pieces.event_time_utc,
    pieces.start_utc,
    pieces.end_utc,
    {{ duration('pieces.start_utc', 'pieces.end_utc') }} as duration_seconds,
    pieces.state_cd,
    pieces.reas_cd,
    pieces.reas_pending as is_reason_pending,
    coalesce(reasons.runtime, 0) as is_runtime,
    coalesce(reasons.downtime * (1 - reasons.runtime), 0) as is_downtime
from pieces
left join {{ lives('util_reas') }} as reasons
    on pieces.reas_cd = reasons.reas_cd and {{ is_valid_at('reasons', 'pieces.event_time_utc') }}
where {{ duration('pieces.start_utc', 'pieces.end_utc') }} > 0
