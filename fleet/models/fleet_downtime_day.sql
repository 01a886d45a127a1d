with totals as (

    select
        plant_id,
        ent_id,
        shift_day,
        reas_cd,
        sum(duration_seconds) as downtime_seconds
    from {{ source('lake_sums', 'downtime_sums') }}
    group by plant_id, ent_id, shift_day, reas_cd

),

reasons as (

    select
        plant_id,
        reas_cd,
        max(reas_desc) as reas_desc
    from {{ ref('fleet_downtime_reason') }}
    group by plant_id, reas_cd

)

select
    totals.*,
    reasons.reas_desc
from totals
left join reasons on totals.plant_id = reasons.plant_id and totals.reas_cd = reasons.reas_cd
