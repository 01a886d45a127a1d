select
    plant_id,
    item_id,
    item_desc,
    coalesce(uom_abbreviation, uom_desc) as unit
from {{ source('lake', 'dim_item') }}
