select
    reasons.reas_cd,
    reasons.reas_desc,
    reasons.reas_grp_id,
    reason_groups.reas_grp_desc,
    reasons.item_grade_cd,
    grades.item_grade_desc
from {{ live('item_reas') }} as reasons
left join {{ live('item_reas_grp') }} as reason_groups
    on reasons.reas_grp_id = reason_groups.reas_grp_id
left join {{ live('item_grade') }} as grades on reasons.item_grade_cd = grades.item_grade_cd
