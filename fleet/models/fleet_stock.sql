with totals as (

    select
        plant_id,
        item_id,
        sum(qty_left) as qty_left,
        count(distinct lot_no) as lot_count,
        min(date_in_utc) as oldest_in_utc
    from {{ source('lake', 'fct_inventory_on_hand') }}
    group by plant_id, item_id

)

select
    totals.*,
    items.item_desc,
    items.unit
from totals
left join {{ ref('fleet_item') }} as items
    on totals.plant_id = items.plant_id and totals.item_id = items.item_id
