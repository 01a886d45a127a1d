with consumed as {{ inlined() }} (

    select
        wo_id,
        oper_id,
        seq_no,
        item_id,
        lot_no,
        nullif(ltrim(rtrim(fg_lot_no)), '') as fg_lot_no,
        sum(qty_cons) as qty_cons,
        max(shift_day) as shift_day
    from {{ ref('fct_consumption') }}
    group by wo_id, oper_id, seq_no, item_id, lot_no, nullif(ltrim(rtrim(fg_lot_no)), '')

),

produced as {{ inlined() }} (

    select
        wo_id,
        oper_id,
        seq_no,
        item_id,
        min(lot_no) as lot_no,
        max(is_byproduct) as is_byproduct
    from {{ ref('fct_production') }}
    group by wo_id, oper_id, seq_no, item_id, lower(ltrim(rtrim(lot_no)))

)

-- Where MES does not name the lot that was made, the material may be in any lot of the job.
select
    consumed.wo_id,
    consumed.oper_id,
    consumed.seq_no,
    consumed.item_id as consumed_item_id,
    consumed.lot_no as consumed_lot_no,
    produced.item_id as produced_item_id,
    coalesce(produced.lot_no, consumed.fg_lot_no) as produced_lot_no,
    case when consumed.fg_lot_no is null then 1 else 0 end as is_inferred,
    consumed.qty_cons,
    consumed.shift_day
from consumed
left join produced
    on
        consumed.wo_id = produced.wo_id
        and consumed.oper_id = produced.oper_id
        and consumed.seq_no = produced.seq_no
        and produced.is_byproduct = 0
        and (
            consumed.fg_lot_no is null
            or lower(consumed.fg_lot_no) = lower(ltrim(rtrim(produced.lot_no)))
        )
where
    not exists (
        select 1 from produced as named
        where
            named.wo_id = consumed.wo_id
            and named.oper_id = consumed.oper_id
            and named.seq_no = consumed.seq_no
            and named.is_byproduct = 1
            and lower(ltrim(rtrim(named.lot_no))) = lower(consumed.fg_lot_no)
    )

union all

-- A by-product is made of all that its job consumed, whichever lot MES names.
select
    consumed.wo_id,
    consumed.oper_id,
    consumed.seq_no,
    consumed.item_id as consumed_item_id,
    consumed.lot_no as consumed_lot_no,
    produced.item_id as produced_item_id,
    produced.lot_no as produced_lot_no,
    0 as is_inferred,
    sum(consumed.qty_cons) as qty_cons,
    max(consumed.shift_day) as shift_day
from consumed
inner join produced
    on
        consumed.wo_id = produced.wo_id
        and consumed.oper_id = produced.oper_id
        and consumed.seq_no = produced.seq_no
where produced.is_byproduct = 1
group by
    consumed.wo_id, consumed.oper_id, consumed.seq_no, consumed.item_id, consumed.lot_no,
    produced.item_id, produced.lot_no
