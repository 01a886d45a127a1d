{# Which rows of fct_oee_shift a change makes stale. docs/reference/marts.md explains these macros. #}

{% macro fct_oee_shift__rules() %}
    {{ return({'is_by_shift': true}) }}
{% endmacro %}
