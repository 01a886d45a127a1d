select
    ent_id,
    wo_id,
    oper_id,
    seq_no,
    item_id,
    job_start_utc,
    shift_day
from {{ ref('fct_run') }}
where job_end_utc is null
