{# The ratios of one entity, from its sums. These are the plant's rules: a test holds the two equal. #}
{% macro oee_ratios() -%}
    {%- set good, rejected = net_quantity('good_qty'), net_quantity('rejected_qty') %}
    {%- set availability = 'runtime_seconds / nullif(runtime_seconds + downtime_seconds, 0)' %}
    {%- set made = '(' ~ good ~ ' + ' ~ rejected ~ ')' %}
    {%- set performance = 'case when ' ~ made ~ ' >= 0 then ' ~ made ~ ' / nullif(expected_qty, 0) end' %}
    {%- set quality = 'case when ' ~ good ~ ' >= 0 and ' ~ rejected ~ ' >= 0 then ' ~ good ~ ' / nullif(' ~ made ~ ', 0) end' -%}
    {{ availability }} as availability,
    {{ performance }} as performance,
    {{ quality }} as quality,
    case
        when runtime_seconds = 0 and downtime_seconds > 0 then 0
        else {{ availability }} * {{ performance }} * {{ quality }}
    end as oee
{%- endmacro %}


{# Bookings that cancel out, such as 0.3 - 0.1 - 0.2, can leave a trace of either sign. #}
{% macro net_quantity(sum) -%}
    case when abs({{ sum }}) < 1e-9 then 0 else {{ sum }} end
{%- endmacro %}


{#
    A ratio across entities, which may count in different units. An entity that has no such ratio is
    left out, with its time.
#}
{% macro by_planned_time(ratio) -%}
    sum({{ ratio }} * planned_seconds) / nullif(sum(case when {{ ratio }} is not null then planned_seconds end), 0)
{%- endmacro %}
