with shifts as (

    select *
    from {{ ref('dim_shift') }} as dim_shift
    where {{ is_stale('dim_shift') }}

),

-- Time comes from the events and not from the jobs, since jobs can run side by side.
parts as (

    select
        shifts.*,
        events.is_runtime * events.duration_seconds as runtime_seconds,
        events.is_downtime * events.duration_seconds as downtime_seconds,
        (1 - events.is_runtime - events.is_downtime) * events.duration_seconds as excluded_seconds,
        0 as unrated_seconds,
        0 as expected_qty,
        0 as good_qty,
        0 as rejected_qty
    from shifts
    left join {{ ref('fct_utilization') }} as events
        on shifts.ent_id = events.ent_id and shifts.shift_start_utc = events.shift_start_utc

    union all

    select
        shifts.*,
        0 as runtime_seconds,
        0 as downtime_seconds,
        0 as excluded_seconds,
        jobs.unrated_seconds,
        jobs.expected_qty,
        jobs.good_qty,
        jobs.rejected_qty
    from shifts
    inner join {{ ref('fct_oee_job') }} as jobs
        on shifts.ent_id = jobs.ent_id and shifts.shift_start_utc = jobs.shift_start_utc

),

totals as (

    select
        ent_id,
        shift_start_utc,
        shift_end_utc,
        shift_start_local,
        shift_day,
        shift_id,
        shift_desc,
        coalesce(sum(runtime_seconds), 0) as runtime_seconds,
        coalesce(sum(downtime_seconds), 0) as downtime_seconds,
        coalesce(sum(excluded_seconds), 0) as excluded_seconds,
        sum(unrated_seconds) as unrated_seconds,
        sum(expected_qty) as expected_qty,
        sum(good_qty) as good_qty,
        sum(rejected_qty) as rejected_qty
    from parts
    group by
        ent_id, shift_start_utc, shift_end_utc, shift_start_local, shift_day, shift_id, shift_desc

)

select
    totals.*,
    {{ oee_ratios() }}
from totals
