with reasons as (

    select
        plant_id,
        reas_cd,
        max(reas_desc) as reas_desc
    from {{ ref('fleet_downtime_day') }}
    group by plant_id, reas_cd

)

{{ mapped('reasons', 'reas_cd', 'reas_desc', ref('reason_map'), 'reason') }}
