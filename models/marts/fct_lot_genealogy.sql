with consumed as (

    select
        wo_id,
        oper_id,
        seq_no,
        item_id,
        lot_no,
        nullif(fg_lot_no, '') as fg_lot_no,
        sum(qty_cons) as qty_cons
    from {{ ref('fct_consumption') }}
    group by wo_id, oper_id, seq_no, item_id, lot_no, nullif(fg_lot_no, '')

),

produced as (

    select distinct
        wo_id,
        oper_id,
        seq_no,
        item_id,
        lot_no
    from {{ ref('fct_production') }}

)

-- Where MES does not name the lot that was made, the material may be in any lot of the job.
select
    consumed.wo_id,
    consumed.oper_id,
    consumed.seq_no,
    consumed.item_id as consumed_item_id,
    consumed.lot_no as consumed_lot_no,
    produced.item_id as produced_item_id,
    coalesce(consumed.fg_lot_no, produced.lot_no) as produced_lot_no,
    case when consumed.fg_lot_no is null then 1 else 0 end as is_inferred,
    consumed.qty_cons
from consumed
left join produced
    on
        consumed.wo_id = produced.wo_id
        and consumed.oper_id = produced.oper_id
        and consumed.seq_no = produced.seq_no
        and (consumed.fg_lot_no is null or consumed.fg_lot_no = produced.lot_no)
