{#
    dbt calls this before it builds anything. It stands in for the on-run-start hook where that does
    not run: in `dbt clone`, and in a project that has lost the hook.
#}
{% macro list_schemas(database) %}
    {% if curator_settings is undefined %}{{ return(mes_curator.with_curator_macros('list_schemas', database)) }}{% endif %}
    {% if execute and not runner_request().by_runner and flags.WHICH in ('build', 'clone', 'run', 'seed', 'snapshot', 'test') %}
        {% set hooks = graph.nodes.values() | selectattr('resource_type', 'eq', 'operation') | selectattr('tags', 'eq', ['on-run-start']) %}
        {% if flags.WHICH == 'clone' or 'prepare_target' not in hooks | join(attribute='raw_code') %}
            {% do check_project() %}
            {% do refuse_any(overwrite_problems(read_records()) + clone_problems()) %}
        {% endif %}
    {% endif %}
    {% if execute and runner_request().in_cycle and database | replace('"', '') == target.database and builds_only_in(target.schema) %}
        {# dbt asks only to learn which schemas it has to create, and would open a connection for it. #}
        {{ return([[target.schema]]) }}
    {% endif %}
    {{ return(adapter.dispatch('list_schemas', 'dbt')(database)) }}
{% endmacro %}


{% macro builds_only_in(schema) %}
    {% for id in selected_resources if id in graph.nodes and graph.nodes[id].schema != schema %}{{ return(false) }}{% endfor %}
    {{ return(selected_resources | length > 0) }}
{% endmacro %}
