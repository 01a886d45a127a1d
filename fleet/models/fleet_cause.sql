with downtime as (

    select
        days.plant_id,
        days.downtime_seconds,
        reasons.fleet_reason is not null as is_mapped,
        -- A code with no name means nothing at another plant.
        coalesce(
            reasons.fleet_reason,
            nullif(trim(days.reas_desc), ''),
            'Reason ' || cast(days.reas_cd as varchar) || ' at ' || days.plant_id,
            'No reason'
        ) as cause
    from {{ ref('fleet_downtime_day') }} as days
    inner join {{ ref('fleet_period') }} as period
        on days.shift_day between period.first_day and period.last_day
    left join {{ ref('fleet_mapped_reason') }} as reasons
        on days.plant_id = reasons.plant_id and days.reas_cd = reasons.reas_cd

),

totals as (

    select
        is_mapped,
        min(cause) as cause,
        count(distinct plant_id) as plant_count,
        sum(downtime_seconds) as downtime_seconds
    from downtime
    group by is_mapped, {{ folded('cause') }}

)

-- Rounded so that the order of a sum cannot break a tie.
select
    rank() over (order by round(downtime_seconds, 3) desc) as cause_rank,
    cause,
    is_mapped,
    plant_count,
    downtime_seconds,
    downtime_seconds / sum(downtime_seconds) over () as downtime_share
from totals
