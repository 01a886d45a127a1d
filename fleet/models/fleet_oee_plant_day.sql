select
    plant_id,
    shift_day,
    count(*) as line_count,
    sum(planned_seconds) as planned_seconds,
    sum(downtime_seconds) as downtime_seconds,
    {{ by_planned_time('availability') }} as availability,
    {{ by_planned_time('performance') }} as performance,
    {{ by_planned_time('quality') }} as quality,
    {{ by_planned_time('oee') }} as oee
from {{ ref('fleet_oee_day') }}
where planned_seconds > 0
group by plant_id, shift_day
