with production as (

    select
        made.*,
        coalesce(shifts.shift_day, cast(made.shift_start_utc as date)) as shift_day
    from {{ source('lake_sums', 'production_sums') }} as made
    left join {{ source('lake', 'fct_oee_shift') }} as shifts
        on
            made.plant_id = shifts.plant_id
            and made.ent_id = shifts.ent_id
            and made.shift_start_utc = shifts.shift_start_utc

),

totals as (

    select
        plant_id,
        item_id,
        shift_day,
        sum(good_qty) as good_qty,
        sum(rejected_qty) as rejected_qty,
        sum(case when is_byproduct then coalesce(qty_prod, 0) else 0 end) as byproduct_qty
    from production
    group by plant_id, item_id, shift_day

)

select
    totals.*,
    items.item_desc,
    items.unit
from totals
left join {{ ref('fleet_item') }} as items
    on totals.plant_id = items.plant_id and totals.item_id = items.item_id
