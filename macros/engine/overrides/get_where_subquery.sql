{# In a cycle, a type's data tests see only the rows that its build has just written. #}
{% macro get_where_subquery(relation) %}
    {% set conditions = ['(' ~ config.get('where') ~ ')'] if config.get('where') else [] %}
    {% if execute and runner_request().test_just_written %}
        {% set of_type = ' from ' ~ state_table('staging_write_status') ~ ' where staging_type_id = '
            ~ text_literal(graph.nodes[model.attached_node].name) ~ ')' %}
        {% do conditions.append('curated_at_utc between (select build_began_at_utc' ~ of_type ~ ' and (select last_written_at_utc' ~ of_type) %}
    {% endif %}
    {% if conditions %}
        {{ return('(select * from ' ~ relation ~ ' where ' ~ conditions | join(' and ') ~ ') dbt_subquery') }}
    {% endif %}
    {{ return(relation) }}
{% endmacro %}
