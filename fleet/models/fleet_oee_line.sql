with totals as (

    select
        days.plant_id,
        days.ent_id,
        sum(days.planned_seconds) as planned_seconds,
        sum(days.runtime_seconds) as runtime_seconds,
        sum(days.downtime_seconds) as downtime_seconds,
        sum(days.unrated_seconds) as unrated_seconds,
        sum(days.expected_qty) as expected_qty,
        sum(days.good_qty) as good_qty,
        sum(days.rejected_qty) as rejected_qty
    from {{ ref('fleet_oee_day') }} as days
    inner join {{ ref('fleet_period') }} as period
        on days.shift_day between period.first_day and period.last_day
    group by days.plant_id, days.ent_id

)

select
    totals.*,
    entities.ent_name,
    entities.ent_path,
    entities.target_oee,
    {{ oee_ratios() }}
from totals
left join {{ source('lake', 'dim_entity') }} as entities
    on totals.plant_id = entities.plant_id and totals.ent_id = entities.ent_id
where totals.planned_seconds > 0
