select
    items.item_id,
    items.item_desc,
    items.item_class_id,
    classes.item_class_desc,
    items.uom_id,
    units.description as uom_desc,
    units.abbreviation as uom_abbreviation,
    items.unit_cost,
    items.obsolete as is_obsolete,
    classes.produced as is_produced,
    classes.consumed as is_consumed
from {{ live('item') }} as items
left join {{ live('item_class') }} as classes on items.item_class_id = classes.item_class_id
left join {{ live('uom') }} as units on items.uom_id = units.uom_id
