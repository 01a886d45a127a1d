{#
    The four ratios, from sums. A zero denominator gives null, and so does a negative quantity, which
    comes of a correction that takes back more than was booked. Planned time with no runtime has an OEE
    of 0. Head office's project reads this file too, and `curator report` divides its own sums with it.
#}
{% macro oee_ratios() -%}
    {#- Bookings that cancel out, such as 0.3 - 0.1 - 0.2, can leave a trace of either sign. #}
    {%- set net = 'case when abs({0}) < 1e-9 then 0 else {0} end' %}
    {%- set good, rejected = net.format('good_qty'), net.format('rejected_qty') %}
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


{# A MES rate in units a second, or null when it is not a usable rate. #}
{% macro units_per_second(rate, unit, batch_size) -%}
    case when {{ rate }} > 0 and coalesce({{ batch_size }}, 1) > 0 then coalesce({{ batch_size }}, 1) * case {{ unit }}
        when 0 then 1 / (nullif({{ rate }}, 0) * 3600)
        when 1 then 1 / (nullif({{ rate }}, 0) * 60)
        when 2 then 1 / nullif({{ rate }}, 0)
        when 3 then {{ rate }} / 3600
        when 4 then {{ rate }} / 60
        when 5 then {{ rate }}
    end end
{%- endmacro %}
