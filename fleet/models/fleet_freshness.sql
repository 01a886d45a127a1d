{% set stale_after_seconds = 60 * whole_number('stale_after_minutes', 60, 1000000) %}

with plants as (

    select * from {{ source('fleet_run', 'plants') }}

),

-- No time zone is more than a day ahead of UTC. A later day is a wrong date.
activity as (

    select
        days.plant_id,
        max(days.shift_day) as last_active_day
    from {{ ref('fleet_oee_plant_day') }} as days
    inner join plants on days.plant_id = plants.plant_id
    where days.shift_day <= cast(plants.read_at_utc + interval '1' day as date)
    group by days.plant_id

),

ages as (

    select
        plants.*,
        activity.last_active_day,
        date_diff('millisecond', plants.current_through_utc, plants.read_at_utc) / 1e3
            as lag_seconds,
        date_diff('day', activity.last_active_day, max(activity.last_active_day) over ())
            as quiet_days
    from plants
    left join activity on plants.plant_id = activity.plant_id

),

causes as (

    select
        *,
        case
            when lag_seconds > {{ stale_after_seconds }} then 'lag'
            -- A publisher goes on reporting when it is MES that has stopped.
            when quiet_days > {{ whole_number('quiet_days', 3, 36600) }} then 'quiet'
        end as stale_cause
    from ages

)

select
    plant_id,
    case
        when read_error is not null then 'unreadable'
        when stale_cause is not null then 'stale'
        -- A clock that is far ahead would go on looking current after the plant fell silent.
        when lag_seconds >= -{{ stale_after_seconds }} then 'current'
        else 'unknown'
    end as status,
    stale_cause,
    lag_seconds,
    current_through_utc,
    published_at_utc,
    read_at_utc,
    last_active_day,
    quiet_days,
    time_zone,
    problem as publisher_problem,
    missing_tables,
    read_error
from causes
