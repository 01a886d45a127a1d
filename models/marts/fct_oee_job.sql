-- Shift 0 is no shift. It has no time, so its output would flatter every roll-up.
with shifts as (

    select
        ent_id,
        shift_start_utc,
        shift_end_utc
    from {{ ref('dim_shift') }} as dim_shift
    where coalesce(shift_id, -1) <> 0 and {{ is_stale('dim_shift') }}

),

runs as (

    select fct_job_run.*
    from shifts
    inner join {{ ref('fct_job_run') }} as fct_job_run
        on
            shifts.ent_id = fct_job_run.ent_id
            and shifts.shift_start_utc = fct_job_run.shift_start_utc

),

-- An entity's default rate holds from when it was set.
usual_rates as (

    select
        ent_id,
        valid_from_utc,
        valid_until_utc,
        {{ units_per_second('def_prod_rate', 'prod_uom', 'batch_size') }} as units_per_second
    from {{ over_time('oee_exec') }} as versions

),

-- A shift is cut wherever a job starts or ends, or the default rate is set.
-- Between two cuts the same jobs run, or none.
cuts as (

    select
        ent_id,
        shift_start_utc,
        shift_start_utc as cut_utc
    from shifts
    union
    select
        ent_id,
        shift_start_utc,
        start_utc as cut_utc
    from runs
    union
    select
        ent_id,
        shift_start_utc,
        end_utc as cut_utc
    from runs
    where end_utc is not null
    union
    select
        shifts.ent_id,
        shifts.shift_start_utc,
        usual_rates.valid_from_utc as cut_utc
    from shifts
    inner join usual_rates
        on
            shifts.ent_id = usual_rates.ent_id
            and shifts.shift_start_utc < usual_rates.valid_from_utc
            and usual_rates.valid_from_utc < {{ or_never('shifts.shift_end_utc') }}

),

slices as (

    select
        ent_id,
        shift_start_utc,
        cut_utc as start_utc,
        lead(cut_utc) over (partition by ent_id, shift_start_utc order by cut_utc) as end_utc
    from cuts

),

-- Distinct, so that a job whose runs overlap counts once.
job_slices as (

    select distinct
        slices.*,
        running.wo_id,
        running.oper_id,
        running.seq_no,
        coalesce(running.units_per_second, usual.units_per_second) as units_per_second
    from slices
    left join {{ ref('fct_job_run') }} as running
        on
            slices.ent_id = running.ent_id
            and slices.shift_start_utc = running.shift_start_utc
            and slices.start_utc >= running.start_utc
            and (running.end_utc is null or slices.start_utc < running.end_utc)
    left join usual_rates as usual
        on slices.ent_id = usual.ent_id and {{ is_valid_at('usual', 'slices.start_utc') }}

),

job_events as (

    select
        job_slices.*,
        events.is_runtime,
        events.is_downtime,
        {{ duration(
            later('events.start_utc', 'job_slices.start_utc'),
            earlier('events.end_utc', 'job_slices.end_utc')
        ) }} as seconds
    from job_slices
    inner join {{ ref('fct_utilization') }} as events
        on
            job_slices.ent_id = events.ent_id
            and job_slices.shift_start_utc = events.shift_start_utc

),

parts as (

    select
        ent_id,
        shift_start_utc,
        wo_id,
        oper_id,
        seq_no,
        is_runtime * seconds as runtime_seconds,
        is_downtime * seconds as downtime_seconds,
        case when units_per_second is null then is_runtime * seconds else 0 end as unrated_seconds,
        is_runtime * seconds * coalesce(units_per_second, 0) as expected_qty,
        0 as good_qty,
        0 as rejected_qty
    from job_events
    where seconds > 0

    union all

    select
        production.ent_id,
        production.shift_start_utc,
        production.wo_id,
        production.oper_id,
        production.seq_no,
        0 as runtime_seconds,
        0 as downtime_seconds,
        0 as unrated_seconds,
        0 as expected_qty,
        production.good_qty,
        production.rejected_qty
    from shifts
    inner join {{ ref('fct_production') }} as production
        on
            shifts.ent_id = production.ent_id
            and shifts.shift_start_utc = production.shift_start_utc

),

totals as (

    select
        ent_id,
        shift_start_utc,
        wo_id,
        oper_id,
        seq_no,
        sum(runtime_seconds) as runtime_seconds,
        sum(downtime_seconds) as downtime_seconds,
        sum(unrated_seconds) as unrated_seconds,
        sum(expected_qty) as expected_qty,
        sum(good_qty) as good_qty,
        sum(rejected_qty) as rejected_qty
    from parts
    group by ent_id, shift_start_utc, wo_id, oper_id, seq_no

)

select
    totals.*,
    {{ oee_ratios() }},
    days.shift_day
from totals
inner join {{ ref('dim_shift') }} as days
    on totals.ent_id = days.ent_id and totals.shift_start_utc = days.shift_start_utc
