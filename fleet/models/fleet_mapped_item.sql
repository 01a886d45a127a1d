-- A plant can make or hold an item that its dim_item lacks.
with listed as (

    select
        plant_id,
        item_id,
        item_desc
    from {{ ref('fleet_item') }}
    union distinct
    select
        plant_id,
        item_id,
        item_desc
    from {{ ref('fleet_production_item') }}
    union distinct
    select
        plant_id,
        item_id,
        item_desc
    from {{ ref('fleet_stock') }}

),

items as (

    select
        plant_id,
        item_id,
        max(item_desc) as item_desc
    from listed
    where item_id is not null
    group by plant_id, item_id

)

{{ mapped('items', 'item_id', 'item_desc', ref('item_map'), 'item') }}
