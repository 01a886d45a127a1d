{# live(), as it was at a time in UTC. #}
{% macro as_of(name, time) %}
    {% if curator_settings is undefined %}{{ return(mes_curator.with_curator_macros('as_of', name, time)) }}{% endif %}
    {% set relation = ref(name) %}
    {{ return(rows_as_of(name, relation, time) if execute else relation) }}
{% endmacro %}
