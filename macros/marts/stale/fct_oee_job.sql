{# Which rows of fct_oee_job a change makes stale. docs/reference/marts.md explains these macros. #}

{% macro fct_oee_job__rules() %}
    {{ return({
        'is_by_shift': true,
        'ignores': {'dim_shift': ['shift_desc']},
    }) }}
{% endmacro %}


{# The shifts that had not ended when a new version began to hold. #}
{% macro fct_oee_job__stale_after_oee_exec(changes) %}
    select shifts.ent_id, shifts.shift_start_utc
    from {{ over_time('oee_exec') }} as rates
    inner join {{ ref('dim_shift') }} as shifts
        on shifts.ent_id = rates.ent_id and (rates.valid_from_utc is null or {{ or_never('shifts.shift_end_utc') }} > rates.valid_from_utc)
    where rates.curated_at_utc > coalesce({{ read_through('oee_exec') }}, {{ earliest_time() }})
{% endmacro %}
