-- Only a warning: a plant publishes one table after another, so two can be a pass apart. For the
-- same reason a plant's last two days are left out.
{{ config(severity='warn') }}

with reasons as (

    select
        plant_id,
        ent_id,
        shift_day,
        sum(downtime_seconds) as downtime_seconds
    from {{ ref('fleet_downtime_day') }}
    group by plant_id, ent_id, shift_day

)

select
    days.plant_id,
    days.ent_id,
    days.shift_day
from {{ ref('fleet_oee_day') }} as days
inner join {{ ref('fleet_freshness') }} as plants on days.plant_id = plants.plant_id
left join reasons
    on
        days.plant_id = reasons.plant_id
        and days.ent_id = reasons.ent_id
        and days.shift_day = reasons.shift_day
where
    days.shift_day < plants.last_active_day - interval '1' day
    and coalesce(plants.missing_tables, '') not like '%fct_utilization%'
    and abs(days.downtime_seconds - coalesce(reasons.downtime_seconds, 0)) > 1
