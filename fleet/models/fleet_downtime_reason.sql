select
    reasons.plant_id,
    reasons.ent_id,
    entities.ent_name,
    reasons.month_start,
    reasons.reas_cd,
    reasons.reas_desc,
    reasons.reas_grp_desc,
    reasons.is_failure,
    reasons.stop_count,
    reasons.downtime_seconds,
    reasons.runtime_seconds,
    reasons.runtime_seconds / nullif(reasons.stop_count, 0) as mtbf_seconds,
    reasons.downtime_seconds / nullif(reasons.stop_count, 0) as mttr_seconds
from {{ source('lake', 'fct_downtime_reason') }} as reasons
left join {{ source('lake', 'dim_entity') }} as entities
    on reasons.plant_id = entities.plant_id and reasons.ent_id = entities.ent_id
