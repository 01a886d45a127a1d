select
    reasons.reas_cd,
    reasons.reas_desc,
    reasons.reas_grp_id,
    reason_groups.reas_grp_desc,
    reasons.state_cd,
    states.state_desc,
    reasons.runtime as is_runtime,
    reasons.downtime * (1 - reasons.runtime) as is_downtime,
    reasons.setuptime as is_setup,
    reasons.failure as is_failure
from {{ live('util_reas') }} as reasons
left join {{ live('util_reas_grp') }} as reason_groups
    on reasons.reas_grp_id = reason_groups.reas_grp_id
left join {{ live('util_state') }} as states on reasons.state_cd = states.state_cd
