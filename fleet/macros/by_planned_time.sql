{#
    A ratio across entities, which may count in different units. An entity that has no such ratio is
    left out, with its time.
#}
{% macro by_planned_time(ratio) -%}
    sum({{ ratio }} * planned_seconds) / nullif(sum(case when {{ ratio }} is not null then planned_seconds end), 0)
{%- endmacro %}
