{# It is a literal because a planner cannot size a subquery, and would scan the table. #}
{% macro watermark() %}
    {% if curator_settings is undefined %}{{ return(mes_curator.with_curator_macros('watermark')) }}{% endif %}
    {% if not execute and is_used_as_package() %}
        {% do config(materialized='curate', incremental_strategy='curate') %}
    {% endif %}
    {% set build = this_build() %}
    {{ return(window_start(build.window) if build else 'null') }}
{% endmacro %}
