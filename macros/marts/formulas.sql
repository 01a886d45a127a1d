{# The four ratios, from sums. A zero denominator gives null. #}
{% macro oee_ratios() -%}
    runtime_seconds / nullif(runtime_seconds + downtime_seconds, 0) as availability,
    (good_qty + rejected_qty) / nullif(expected_qty, 0) as performance,
    good_qty / nullif(good_qty + rejected_qty, 0) as quality,
    runtime_seconds / nullif(runtime_seconds + downtime_seconds, 0)
    * ((good_qty + rejected_qty) / nullif(expected_qty, 0))
    * (good_qty / nullif(good_qty + rejected_qty, 0)) as oee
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


{# The earlier of two ends, where null is an end that has not come. #}
{% macro earlier(one, other) -%}
    case when {{ one }} < {{ other }} then {{ one }} else coalesce({{ other }}, {{ one }}) end
{%- endmacro %}


{% macro later(one, other) -%}
    case when {{ one }} > {{ other }} then {{ one }} else {{ other }} end
{%- endmacro %}


{# An end that can be compared, and can bound an index scan, even when it has not come. #}
{% macro or_never(time) -%}
    coalesce({{ time }}, {{ timestamp_literal(modules.datetime.datetime(9999, 12, 31)) }})
{%- endmacro %}


{% macro duration(start, end) -%}
    cast({{ seconds_between(start, end) }} as {{ column_type('double') }})
{%- endmacro %}


{# The start of the entity's last shift that began by `time`, or `time` when there is none. #}
{% macro shift_start_by(ent_id, time) -%}
    coalesce((
        select max(begun.shift_start_utc) from {{ ref('dim_shift') }} as begun
        where begun.ent_id = {{ ent_id }} and begun.shift_start_utc <= {{ time }}
    ), {{ time }})
{%- endmacro %}
