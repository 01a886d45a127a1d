{# Fails the type when its deletes look like an accident: an emptied table, or a purge taken for deletes. #}
{% macro apply_brake(type, deleted) %}
    {% set cause = brake_cause(type, deleted) %}
    {% set way_out %}
        Nothing was marked. If the deletes are real, run once with --accept-deletes {{ type.name }}
        (plain dbt: --vars '{accept_deletes: [{{ type.name }}]}'). If they are a purge, correct purge_context or purge_age_days.
    {% endset %}
    {% if cause %}
        {% do refuse('Brake: ' ~ cause ~ ' ' ~ way_out.split() | join(' ')) %}
    {% endif %}
{% endmacro %}


{# Why the brake stops that many deletes, or none. #}
{% macro brake_cause(type, deleted) %}
    {% set chosen = type.settings %}
    {% set is_live = 'curated.is_deleted = ' ~ boolean_literal(false) %}
    {% set count_live = 'select count(*) as row_count from ' ~ type.table ~ ' as curated where ' ~ is_live %}

    {% if type.deletes == 'compare' %}
        {% set live = query_rows(count_live ~ ' and not exists (select 1 from ' ~ type.source ~ ')')[0][0] %}
        {% if live > chosen.brake_empty_rows %}
            {{ return('the MES table ' ~ type.source ~ ' is empty, and had ' ~ live ~ ' rows.') }}
        {% endif %}
    {% endif %}

    {% if deleted > chosen.brake_rows %}
        {% set compared = query_rows(count_live ~ (' and ' ~ is_young(type) if type.purge_age_days else ''))[0][0] | int %}
        {% if deleted > compared * chosen.brake_share %}
            {{ return('this run would delete ' ~ deleted ~ ' of ' ~ compared ~ ' rows of ' ~ type.name ~ '.') }}
        {% endif %}
    {% endif %}
    {{ return(none) }}
{% endmacro %}
