select
    row_id,
    ent_id,
    shift_start_utc,
    wo_id,
    oper_id,
    seq_no,
    item_id,
    lot_no,
    fg_lot_no,
    reas_cd,
    qty_cons
from {{ live('item_cons') }} as consumption
where {{ is_stale('consumption') }}
