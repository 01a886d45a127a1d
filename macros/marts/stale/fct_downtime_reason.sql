{# Which rows of the view fct_downtime_reason a change sends to the lake. docs/how-to/lake.md explains these macros. #}

{% macro fct_downtime_reason__stale_after_dim_shift(changes) %}
    select ent_id, cast({{ dbt.date_trunc('month', 'shift_day') }} as date) as month_start from {{ changes }} as changes
{% endmacro %}


{% macro fct_downtime_reason__stale_after_fct_utilization(changes) %}
    {{ fct_downtime_reason__stale_after_dim_shift(changes) }}
{% endmacro %}
